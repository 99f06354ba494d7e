"""The probability of each label on its own, for texts that may have several.

The scores are those of the single-label mixture. Each label's are put on a scale of likeness, from
0 at the mean of the corpus to about 1 at the mean of the texts that hold its keywords. One logistic
function of the likeness decides whether a keyword match stands, and another whether a label applies
without one. Their weights were fitted on public multi-label corpora, and on joined texts.
"""

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.bayes.scoring import TINY

# Added to a label's separation, so that where it is small no text looks typical by chance.
LEAST_SEPARATION = 0.5
# With this many matches, a label's scores count half.
HALF_TRUST_MATCHES = 10

# The log-odds of a match: a constant, the label's single-label probability, its share of the text's
# keywords, and how far its likeness falls short, which counts more for a well separated label.
MATCHED, PER_PROBABILITY, PER_SHARE = 0.5, 1.15, 1.25
PER_SHORTFALL, FULL_LIKENESS, MOST_SEPARATION = 0.4, 1.25, 5.0
# The log-odds without a match: a constant, the likeness, and whether the text has no keyword.
UNMATCHED, PER_LIKENESS, MOST_LIKENESS, WITHOUT_KEYWORDS = -5.25, 3.0, 1.5, 2.0


def fit_scales(scores: list[Floats], matches: list[Floats]) -> Floats:
    """Shape (4, labels), from each fold's held-out scores and keyword matches.

    The rows are the mean score, the unit of likeness, the separation (how many standard deviations
    the matched texts lie above the mean), and the trust in all three.
    """
    size = sum(map(len, scores))
    mean = sum(own.sum(axis=0, dtype=np.float64) for own in scores) / size
    variance, lead, matched = np.zeros((3, scores[0].shape[1]))
    for own, match in zip(scores, matches, strict=True):
        centred = own - np.float32(mean)
        variance += np.einsum("ij,ij->j", centred, centred) / size
        lead += np.einsum("ij,ij->j", centred, match)
        matched += match.sum(axis=0)
    deviation = np.sqrt(variance) + 1e-6
    separation = np.maximum(lead / (matched + TINY) / deviation, 0)
    unit = (separation + LEAST_SEPARATION) * deviation
    return np.array([mean, unit, separation, matched / (matched + HALF_TRUST_MATCHES)], np.float32)


def label_probabilities(
    scores: Floats, scales: Floats, matches: Floats, shares: Floats, single_label: Floats
) -> Floats:
    """Shape (texts, labels), as are all the arguments but `scales`.

    Args:
        scores: From the text alone, without the evidence of its keywords.
        scales: From `fit_scales`.
        matches: 1 where a keyword of the label occurs, or else its trust.
        shares: The label's share of the text's keyword vote.
        single_label: The label's probability if the text had only one.
    """
    mean, unit, separation, trust = scales
    likeness = (scores - mean) / unit
    log_odds = np.minimum(likeness, MOST_LIKENESS) * _slope(separation, trust)
    log_odds += UNMATCHED + WITHOUT_KEYWORDS * ~matches.any(axis=1, keepdims=True)

    hits = np.nonzero(matches)
    weights = (PER_SHORTFALL * trust * np.minimum(separation, MOST_SEPARATION))[hits[1]]
    matched = MATCHED + PER_PROBABILITY * single_label[hits] + PER_SHARE * shares[hits]
    matched -= weights * (FULL_LIKENESS - likeness[hits])
    log_odds[hits] += matches[hits] * (matched - log_odds[hits])
    probabilities: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return probabilities


def label_weights(scale: Floats, score: float) -> tuple[float, float]:
    """What a unit of score adds to one label's log-odds, and about what its only keyword does."""
    _, unit, separation, trust = scale
    both = np.array([[0.0], [1.0]])
    chances = label_probabilities(np.full((2, 1), score), scale[:, np.newaxis], both, both, both)
    without, with_match = np.arctanh(np.clip(2 * chances[:, 0] - 1, -0.9999, 0.9999)) * 2
    return float(_slope(separation, trust) / unit), float(with_match - without)


def _slope(separation: Floats, trust: Floats) -> Floats:
    """The log-odds for each unit of likeness, of a label whose keywords a text lacks."""
    slope: Floats = PER_LIKENESS * trust * np.minimum(separation / LEAST_SEPARATION, 1)
    return slope
