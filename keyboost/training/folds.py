"""Splitting a corpus into folds by content, so that the order of its rows changes nothing."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Bools, Ints
from keyboost.text.fingerprints import fingerprints

# Holding out a sixth of the texts costs almost no accuracy; each further fold costs time.
FOLDS = 6
# Bounds on one fold, which is what a thread holds in memory.
MOST_TEXTS = 100_000
MOST_CELLS = 12_000_000  # texts × labels
# A text with this many copies may be a placeholder, so it is always among those learnt from.
MANY_COPIES = 10


class Split(NamedTuple):
    """The distinct texts of a corpus, each as the number of a row that has it."""

    folds: list[Ints]
    rest: Ints  # the texts that are left out of training
    positions: Ints  # for each row of the corpus, its place in the folds and the rest, end to end


def split(
    texts: Sequence[str],
    n_labels: int,
    distinct: bool = True,
    most: int | None = None,
    required: Bools | None = None,
) -> Split:
    """Duplicates share a fold, so that held-out scores do not leak.

    Args:
        texts: The corpus.
        n_labels: The number of categories. Many categories need smaller folds.
        distinct: Whether to keep only one copy of each text.
        most: How many texts to put in folds, apart from the `required` and the much repeated.
        required: For each row, whether it must be in a fold.
    """
    order, hashes, is_new = _sorted_by_content(texts)
    is_new |= not distinct
    firsts, hashes = order[is_new], hashes[is_new]
    numbers = np.cumsum(is_new, dtype=np.int32) - 1  # of the distinct text of each row in `order`

    # The lowest hashes are a random sample, and so is the start of every fold.
    is_used = np.arange(len(firsts)) < (most or len(firsts))
    is_used |= np.bincount(numbers) >= MANY_COPIES
    if required is not None:
        is_used[numbers[required[order]]] = True
    size = int(np.count_nonzero(is_used))
    n_folds = max(FOLDS, size // MOST_TEXTS + 1, size * n_labels // MOST_CELLS + 1)
    fold_of = np.where(is_used, hashes % n_folds, n_folds).astype(np.uint16)

    by_fold = np.argsort(fold_of, kind="stable")
    # The rest stay in the order of the corpus, in which they are quickest to fetch.
    by_fold[size:] = by_fold[size:][np.argsort(firsts[by_fold[size:]])]
    places = np.empty(len(firsts), np.int32)
    places[by_fold] = np.arange(len(firsts))
    positions = np.empty(len(texts), np.int32)
    positions[order] = places[numbers]
    cuts = np.searchsorted(fold_of[by_fold], np.arange(n_folds + 1)).tolist()
    rows = firsts[by_fold]
    folds = [rows[start:end] for start, end in pairwise(cuts) if start < end]
    return Split(folds, rows[size:], positions)


def _sorted_by_content(texts: Sequence[str]) -> tuple[Ints, Ints, Bools]:
    """The order of the rows, their hashes in that order, and which differ from the one before."""
    hashes = fingerprints(texts)
    order = np.argsort(hashes).astype(np.int32)
    hashes = hashes[order]
    tied = np.flatnonzero(hashes[1:] == hashes[:-1])

    def differing() -> Bools:
        pairs = zip(order[tied].tolist(), order[tied + 1].tolist(), strict=True)
        return np.array([texts[one].strip() != texts[other].strip() for one, other in pairs], bool)

    differs = differing()
    for value in np.unique(hashes[tied[differs]]):
        run = slice(np.searchsorted(hashes, value), np.searchsorted(hashes, value, "right"))
        order[run] = sorted(order[run].tolist(), key=lambda row: texts[row].strip())
    is_new = np.ones(len(texts), bool)
    is_new[tied + 1] = differing() if differs.any() else False
    return order, hashes, is_new
