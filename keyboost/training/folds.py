"""Dealing a corpus into folds by content, so that the order of its rows changes nothing."""

from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import NamedTuple
from zlib import crc32

import numpy as np

from keyboost.base.arrays import Ints

# Holding out a twelfth of the texts costs almost no accuracy; each further fold costs time.
FOLDS = 12
# Bounds on one fold, which is what a thread holds in memory.
MOST_TEXTS = 100_000
MOST_CELLS = 10_000_000  # texts × labels
# Editors and exports change these, which must not move a text to another fold.
SPACING = b" \t\r\n"


class Deal(NamedTuple):
    folds: list[list[str]]
    positions: Ints  # for each row of the corpus, its place in the folds laid end to end


def deal(texts: Sequence[str], n_labels: int, distinct: bool) -> Deal:
    """Copies of a text share a fold, so that none vouches for another; `distinct` keeps one."""
    rows = np.fromiter(map(str.strip, texts), object, len(texts))
    encoded = map(str.encode, rows, repeat("utf-8"), repeat("surrogatepass"))
    unspaced = map(bytes.translate, encoded, repeat(None), repeat(SPACING))
    hashes = np.fromiter(map(crc32, unspaced), np.int64, len(texts))
    order = np.argsort(hashes)
    hashes = hashes[order]

    # Put the texts that share a hash in the order of their content.
    tied = np.flatnonzero(hashes[1:] == hashes[:-1])
    for value in set(hashes[tied[rows[order[tied]] != rows[order[tied + 1]]]].tolist()):
        run = slice(*np.searchsorted(hashes, [value, value + 1]))
        order[run] = sorted(order[run], key=rows.__getitem__)
    is_new = np.ones(len(texts), bool)
    if distinct:
        is_new[tied + 1] = rows[order[tied]] != rows[order[tied + 1]]
    positions = np.empty(len(texts), np.intp)
    positions[order] = np.cumsum(is_new) - 1
    hashes, order = hashes[is_new], order[is_new]

    n_folds = max(FOLDS, len(order) // MOST_TEXTS + 1, len(order) * n_labels // MOST_CELLS + 1)
    cuts = np.searchsorted(hashes, np.arange(n_folds + 1) * 2**32 // n_folds).tolist()
    folds = [rows[order[start:end]].tolist() for start, end in pairwise(cuts) if start < end]
    return Deal(folds, positions)
