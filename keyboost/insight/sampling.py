"""Stratified choices of rows, so that a small category is not lost among the large ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keyboost.base.arrays import Floats, Ints

# A stratum's part of a sample grows with its size to this power. At 1 it would be proportional,
# which is best for overall figures; at 0 it would be equal, which is best for each category's.
ALLOCATION_POWER = 0.5
# Most rows at a border are off topic, so it gets at most this part of an average category's turns.
BORDER_TURNS = 0.4


def draw_audit(
    rows: Ints, labels: NDArray[np.object_], count: int, random: np.random.Generator
) -> dict[int, float]:
    """Draw a systematic sample in which a row of a small category has a greater chance.

    Args:
        rows: The rows to draw from. Within a category, the sample is spread evenly over this order.
        labels: One label for each row of the corpus.
        count: How many rows to draw, at most `len(rows)`.
        random: The source of the sample's random start.

    Returns:
        The weight of each row that was drawn, which is the inverse of its chance.
    """
    if not count:
        return {}
    strata = _numbered(labels[rows].tolist())
    order = np.argsort(strata, kind="stable")
    relative = np.bincount(strata)[strata[order]] ** (ALLOCATION_POWER - 1)
    # A category that is too small for its part is taken whole, and the others share the rest.
    chances, is_certain = np.ones(len(rows)), np.zeros(len(rows), bool)
    while not is_certain.all():
        scale = (count - is_certain.sum()) / relative[~is_certain].sum()
        chances = np.where(is_certain, 1, relative * scale)
        if chances.max() <= 1:
            break
        is_certain = chances >= 1
    # Shuffle within each step, or two rows that are one step apart would always come together.
    ends = np.cumsum(chances)
    order = order[np.lexsort((random.random(len(rows)), np.floor(ends), strata[order]))]
    points = random.random() + np.arange(count)
    drawn = np.searchsorted(ends, points).clip(max=len(rows) - 1)
    return dict(zip(rows[order[drawn]].tolist(), (1 / chances[drawn]).tolist(), strict=True))


def review_order(
    rows: Ints, labels: NDArray[np.object_], runners_up: Sequence[str], confidence: Floats
) -> Ints:
    """Reorder `rows`, which come least sure first, so that the strata take turns.

    Each category is a stratum. So is its border: the rows without a label whose runner-up it is.
    A stratum gets more turns the more errors it is expected to hold, but a border gets fewer
    than the average category, however many off-topic rows lie behind it.
    """
    is_border = labels[rows] == ""
    names = np.where(is_border, np.array(runners_up, object)[rows], labels[rows])
    strata = 2 * _numbered(names.tolist()) + is_border
    turns = (np.bincount(strata, 1 - confidence[rows]) + 1) ** ALLOCATION_POWER
    if not is_border.all():
        turns[1::2] = turns[1::2].clip(
            max=BORDER_TURNS * turns[np.unique(strata[~is_border])].mean()
        )

    order = np.argsort(strata, kind="stable")
    ranks = np.empty(len(rows))
    ranks[order] = np.arange(len(rows)) - np.searchsorted(strata[order], strata[order])
    return rows[np.argsort((ranks + 0.5) / turns[strata], kind="stable")]


def _numbered(names: list[str]) -> Ints:
    number_of = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.fromiter(map(number_of.__getitem__, names), np.intp, len(names))
