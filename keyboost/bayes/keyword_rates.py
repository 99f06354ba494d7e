"""Telling off-topic clusters from on-topic ones by how often they hold keywords.

A cluster is off topic if its keyword rate is a small multiple of the rate of the on-topic texts.
That depends in turn on which clusters are off topic, so the two are estimated in turns. They may
start from a corpus that is all on topic, or from one that is all off topic, and end differently.
"""

from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Bools, Floats
from keyboost.bayes.scoring import TINY

TURNS = 6
# The limits on that multiple. From the on-topic start, the first cluster must be under the lower
# one and further clusters under the higher, by this many standard errors.
FIRST_LIMIT, FURTHER_LIMIT, ERRORS_UNDER = 0.3, 0.42, 2.5
# From the off-topic start, a cluster returns if it is over the limit. The limit rises as the
# on-topic share falls, since rare categories' false matches give their neighbours a fair rate.
RETURN_LIMIT, RETURN_LIMIT_WHEN_RARE, ERRORS_OVER = 0.2, 0.016, 1.4
# It returns in any case at this multiple, with so many matches.
RICH, FEWEST_RICH_MATCHES = 0.6, 8
# The log-odds of the off-topic start, fitted on public corpora with some categories taken out.
INTERCEPT = 15.1
WEIGHTS = {"concentration": 7.7, "keywords": 3.0, "texts": -0.96}
# Under these log-odds, the on-topic start may still stand where this share of matches agrees.
CLEAR_LOG_ODDS, HIGH_AGREEMENT = 6.0, 0.78
MOST_KEYWORDS_COUNTED = 10
LEAST_CONCENTRATION = 0.17  # Beyond what chance gives.


class Groups(NamedTuple):
    """Soft counts for each cluster, and last for the texts that the categories themselves won.

    Each array has the shape (groups, labels).
    """

    texts: Floats  # by their nearest label
    agreeing: Floats  # those of them that hold a keyword of that label
    matches: Floats  # all the texts that hold a keyword of the label

    def expected(self, observed: Floats, reference: Bools) -> Floats:
        """How much of `observed` each group would have, at the rates of the `reference` groups."""
        found, texts = observed[reference].sum(axis=0), self.texts[reference].sum(axis=0)
        # One match more, at the overall rate, steadies the rate of a small category.
        rates = (found + 1) / (texts + (texts.sum() + 1) / (found.sum() + 1e-6))
        expected: Floats = self.texts @ rates
        return expected


def is_mostly_off_topic(groups: Groups, keywords_per_label: float) -> bool:
    """Whether the matches crowd into few groups, as they do when most texts have no category.

    Their concentration is a Kullback-Leibler divergence from an even spread. It means less where
    many texts measure it finely, and where short keyword lists cover a corner of each category.
    """
    if np.count_nonzero(groups.matches.any(axis=0)) < 2:
        return True  # There is no second category for the other texts to belong to.
    observed = groups.agreeing.sum(axis=1)
    expected = groups.expected(groups.agreeing, np.ones(len(observed), bool))
    divergence = observed @ np.log((observed + 0.3) / (expected + 0.3)) / (observed.sum() + TINY)
    by_chance = (len(observed) - 1) / (2 * observed.sum() + TINY)
    if divergence - by_chance < LEAST_CONCENTRATION:
        return False
    features = {
        "concentration": divergence,
        "keywords": np.clip(keywords_per_label, 1, MOST_KEYWORDS_COUNTED),
        "texts": groups.texts.sum(),
    }
    log_odds = INTERCEPT + sum(WEIGHTS[name] * np.log(value) for name, value in features.items())
    # Matches far from the categories' own texts that still agree with their nearest label show
    # broad categories. A few empty clusters then explain the concentration.
    is_broad = observed[:-1].sum() > HIGH_AGREEMENT * groups.matches[:-1].sum()
    if log_odds < CLEAR_LOG_ODDS and is_broad and on_topic_unless_scarce(groups).any():
        return False
    return bool(log_odds > 0)


def on_topic_unless_scarce(groups: Groups) -> Bools:
    """Which clusters are off topic, starting from none."""
    # A cluster of bland texts has no clear nearest label, so any keyword counts half for it.
    counts = (groups.agreeing + groups.matches) / 2
    observed = counts.sum(axis=1)
    at_most = observed + ERRORS_UNDER * np.sqrt(observed + 1)
    is_off = np.zeros(len(observed), bool)
    for _ in range(TURNS):
        limit = FURTHER_LIMIT if is_off.any() else FIRST_LIMIT
        is_off[:-1] = (at_most < limit * groups.expected(counts, ~is_off))[:-1]
    return is_off[:-1]


def off_topic_unless_common(groups: Groups) -> Bools:
    """Which clusters are off topic, starting from all."""
    observed, sizes = groups.agreeing.sum(axis=1), groups.texts.sum(axis=1)
    at_least = observed - ERRORS_OVER * np.sqrt(observed)
    is_off = np.arange(len(observed)) < len(observed) - 1
    for _ in range(TURNS):
        on_topic_share = sizes[~is_off].sum() / (sizes.sum() + TINY)
        limit = RETURN_LIMIT + RETURN_LIMIT_WHEN_RARE / (on_topic_share + 0.02)
        expected = groups.expected(groups.agreeing, ~is_off)
        is_rich = (observed > RICH * expected) & (observed >= FEWEST_RICH_MATCHES)
        is_off[:-1] = ((at_least < limit * expected) & ~is_rich)[:-1]
    return is_off[:-1]
