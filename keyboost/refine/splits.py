"""Splitting rows into folds, so that a model can be scored on rows that it has not seen."""

from collections.abc import Sequence

import numpy as np

from keyboost.base.arrays import Ints

FOLDS = 5


def split(texts: Sequence[str], labels: Ints, n_folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """For each fold that is not empty: the rows to train on, and the held-out rows.

    Each category is spread evenly, however few its rows, and copies of a text stay together.
    """
    first_row: dict[str, int] = {}
    originals = np.array([first_row.setdefault(text, row) for row, text in enumerate(texts)])
    shuffled = np.random.default_rng(seed).permutation(list(first_row.values()))
    by_label = shuffled[np.argsort(labels[shuffled], kind="stable")]
    fold_of = np.empty(len(texts), np.intp)
    fold_of[by_label] = np.arange(len(by_label)) % n_folds
    folds = fold_of[originals]
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]
