"""Which bootstrapped labels to learn from, and how much each counts."""

from dataclasses import replace

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.refine.examples import Examples

# This share of each category is kept, so that a hard one is not lost. Dropping more costs small
# corpora much accuracy.
SUREST_SHARE = 0.85
# A kept row counts by its confidence to this power.
CONFIDENCE_POWER = 2.0
# Among bootstrapped labels, a user's own counts as this many sure rows.
GIVEN_WEIGHT = 3.0
# More rows would only repeat what the teacher knows.
MOST_ROWS = 100_000


def weigh(rows: Examples, confidence: Floats, given: Ints) -> Examples:
    """Weight bootstrapped labels by their confidence. A row that is left out gets the weight 0.

    Args:
        rows: Every row, with the weight 1 if it can be used.
        confidence: The teacher's confidence in each row.
        given: The rows that have the user's own label instead.
    """
    weights = rows.weights.copy()
    weights[given] = 0
    for own in _by_label(rows.labels, np.flatnonzero(weights)):
        # The confidence in a whole set falls with its size, so it would be a biased weight.
        if rows.sets is not None:
            weights[own] = confidence[own] > 0
            continue
        weights[own] = confidence[own] ** CONFIDENCE_POWER
        least = np.quantile(confidence[own], 1 - SUREST_SHARE, method="lower")
        weights[own[confidence[own] < least]] = 0
    if np.count_nonzero(weights) > MOST_ROWS:
        weights = _subsample(replace(rows, weights=weights))
    weights[given] = GIVEN_WEIGHT * rows.weights[given]
    return replace(rows, weights=weights, are_bootstrapped=True)


def usable(rows: Examples) -> Examples:
    """The rows that have a weight."""
    return rows.take(np.flatnonzero(rows.weights))


def _subsample(rows: Examples) -> Floats:
    """Weights for about MOST_ROWS rows. Small categories stay whole, and all keep their shares."""
    order = rows.content_order()
    groups = _by_label(rows.labels, order[rows.weights[order] > 0])
    sizes = np.sort(list(map(len, groups)))
    # The limit if the categories from each size on share what the smaller ones leave over.
    limits = (MOST_ROWS - np.cumsum(sizes) + sizes) / np.arange(len(sizes), 0, -1)
    most = int(np.ceil(limits.max()))
    weights = np.zeros(len(rows))
    for own in groups:
        kept = own[:most]
        weights[kept] = rows.weights[kept] * len(own) / len(kept) * MOST_ROWS / sizes.sum()
    return weights


def _by_label(labels: Ints, rows: Ints) -> list[Ints]:
    """Group `rows` by their label, keeping their order."""
    rows = rows[np.argsort(labels[rows], kind="stable")]
    _, starts = np.unique(labels[rows], return_index=True)
    return np.split(rows, starts)[1:]
