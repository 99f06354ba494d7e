"""Which labelled rows to learn from, and how much each counts."""

from collections.abc import Sequence

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.errors import KeyboostError
from keyboost.categories.taxonomy import MOST_CATEGORIES
from keyboost.categories.tree import CategoryPath, CategoryTree, label_of
from keyboost.models.ranking import NO_LABEL
from keyboost.refine.examples import Examples
from keyboost.training.given import GivenLabels

# Of each category, so that a hard one is not lost. Dropping more costs small corpora dearly.
SUREST_SHARE = 0.85
# A kept row counts by its confidence to this power.
CONFIDENCE_POWER = 2.0
# Among bootstrapped labels, a user's own counts as this many sure rows.
GIVEN_WEIGHT = 3.0
# With more labels than this, and fewer than two rows for each, the column holds no categories.
MANY_LABELS = 100


def categories(labels: Sequence[str], known: Sequence[CategoryPath] = ()) -> list[CategoryPath]:
    """The teacher's categories and any others, less the ancestors that it backed off to."""
    taken = {label_of(path[:depth]) for path in known for depth in range(1, len(path) + 1)}
    others = set(labels) - taken - {""}
    if len(others) > min(MOST_CATEGORIES, max(MANY_LABELS, len(labels) // 2)):
        raise KeyboostError(
            f"there are {len(others):,} different labels in {len(labels):,} rows; "
            "expected a few categories, so check --gold-column"
        )
    return sorted([*known, *map(CategoryTree(known).path_of, others)])


def weigh(labels: Ints, confidence: Floats) -> Floats:
    """A weight for each bootstrapped label, and 0 for one that is too unsure to learn from."""
    weights = confidence**CONFIDENCE_POWER
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        least = np.quantile(confidence[rows], 1 - SUREST_SHARE, method="lower")
        weights[rows[confidence[rows] < least]] = 0
    return weights


def candidates(
    texts: list[str],
    labels: Sequence[str],
    confidence: Sequence[float] | None,
    paths: list[CategoryPath],
    given: GivenLabels,
) -> Examples:
    """Every row, then the user's texts that are none of them. `usable` picks from these."""
    number_of = {label_of(path): number for number, path in enumerate(paths)}
    numbers = np.array([number_of.get(label, NO_LABEL) for label in labels], np.intp)
    weights = np.ones(len(texts)) if confidence is None else weigh(numbers, np.array(confidence))

    more = given.missing_from(texts)
    texts = [*texts, *more]
    numbers, weights = np.pad(numbers, (0, len(more))), np.pad(weights, (0, len(more)))
    rows, given_labels = given.among(texts)
    numbers[rows], weights[rows] = given_labels, 1 if confidence is None else GIVEN_WEIGHT
    is_blank = np.array([not text.strip() for text in texts], bool)
    return Examples(texts, numbers, np.where(is_blank | (numbers == NO_LABEL), 0, weights), paths)


def usable(rows: Examples) -> Examples:
    return rows.take(np.flatnonzero(rows.weights))
