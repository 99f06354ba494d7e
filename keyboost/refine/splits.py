"""Parting rows into folds, for scores that come from rows a model has not seen."""

from collections.abc import Sequence

import numpy as np

from keyboost.base.arrays import Ints

FOLDS = 5


def split(texts: Sequence[str], labels: Ints, n_folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """For each fold that has rows: the rows outside it, and its own.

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
