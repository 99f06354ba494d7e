"""The probability of each label on its own, for texts that may have several.

The scores are those of the single-label mixture. Each label's are put on a scale from 0, the mean
of the corpus, to about 1, the mean of the texts that hold its keywords. A logistic function of that
likeness, of the keyword match and of the single-label probability gives the label's probability.
"""

from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.bayes.scoring import TINY

# Where the matched texts are hardly unlike the rest, this share of the spread bounds the likeness.
SPREAD_IN_UNIT = 0.5


class Weights(NamedTuple):
    """The log-odds of a label."""

    intercept: float
    likeness: float
    main_label: float  # for its single-label probability
    only_label: float  # for the same, in a text that has no keyword of any label


# Fitted on public multi-label corpora, and on texts joined from single-label ones.
MATCHED = Weights(0.5, 1.0, 1.0, 0.0)
UNMATCHED = Weights(-4.0, 2.0, 1.0, 2.0)


def fit_scales(scores: list[Floats], matches: list[Floats]) -> Floats:
    """Shape (2, labels): each label's centre and unit, from each fold's held-out scores."""
    size = sum(map(len, scores))
    centre = sum(own.sum(axis=0, dtype=np.float64) for own in scores) / size
    variance, lead, matched = np.zeros((3, scores[0].shape[1]))
    for own, match in zip(scores, matches, strict=True):
        centred = own - centre
        variance += (centred**2).sum(axis=0) / size
        lead += (centred * match).sum(axis=0)
        matched += match.sum(axis=0)
    unit = np.abs(lead) / (matched + TINY) + SPREAD_IN_UNIT * np.sqrt(variance)
    # A label that no text matches has no scale, and only its keywords can give it.
    return np.array([centre, np.where((matched > 0) & (unit > 0), unit, np.inf)], np.float32)


def label_probabilities(scores: Floats, scales: Floats, matches: Floats, main: Floats) -> Floats:
    """All arrays but `scales` have the shape (texts, labels). `scores` leave the keywords out."""
    likeness = (scores - scales[0]) / scales[1]
    only = main * ~matches.any(axis=1, keepdims=True)
    matched, unmatched = (
        w.intercept + w.likeness * likeness + w.main_label * main + w.only_label * only
        for w in (MATCHED, UNMATCHED)
    )
    log_odds = matches * matched + (1 - matches) * unmatched
    probabilities: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return probabilities
