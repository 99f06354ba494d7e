"""Dealing a corpus into folds by content, so that the order of its rows changes nothing."""

from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import NamedTuple
from zlib import crc32

import numpy as np

from keyboost.arrays import Ints

# Holding out a twelfth of the texts costs almost no accuracy; each further fold costs time.
FOLDS = 12
# Bounds on one fold, which is what a thread holds in memory.
MOST_TEXTS = 100_000
MOST_CELLS = 10_000_000  # texts × labels


class Deal(NamedTuple):
    folds: list[list[str]]
    positions: Ints  # for each row of the corpus, its place in the folds laid end to end


def deal(texts: Sequence[str], n_labels: int, distinct: bool) -> Deal:
    """Copies of a text share a fold, so that none vouches for another; `distinct` keeps one."""
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("surrogatepass"))
    hashes = np.fromiter(map(crc32, encoded), np.uint32, len(texts))
    order = np.argsort(hashes)
    hashes, rows = hashes[order], np.array(texts, dtype=object)[order]

    is_new = np.ones(len(texts), bool)
    tied = np.flatnonzero(hashes[1:] == hashes[:-1])
    # Different texts with one hash are rare; put them in the order of their content.
    for value in set(hashes[tied[rows[tied] != rows[tied + 1]]].tolist()):
        run = slice(np.searchsorted(hashes, value), np.searchsorted(hashes, value, "right"))
        by_content = np.argsort(rows[run])
        order[run], rows[run] = order[run][by_content], rows[run][by_content]
    if distinct:
        is_new[tied + 1] = rows[tied] != rows[tied + 1]
    positions = np.empty(len(texts), np.intp)
    positions[order] = np.cumsum(is_new) - 1
    hashes, rows = hashes[is_new], rows[is_new]

    n_folds = max(FOLDS, len(rows) // MOST_TEXTS + 1, len(rows) * n_labels // MOST_CELLS + 1)
    cuts = np.searchsorted(hashes, np.linspace(0, 2**32, n_folds + 1)).tolist()
    return Deal(
        [rows[start:end].tolist() for start, end in pairwise(cuts) if start < end], positions
    )
