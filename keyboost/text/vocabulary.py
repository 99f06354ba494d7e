"""The terms that a model knows, each with its column."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Ints, Sparse
from keyboost.text.counting import TermCounts
from keyboost.text.normalising import UNSPACED_RANGES, to_codes
from keyboost.text.words import merge_words, number_words


class Vocabulary:
    """Terms in the order of their columns.

    Args:
        spelled: The terms, each followed by a space. One string loads far faster than a list.

    >>> Vocabulary("goal bank ").column_of
    {'goal': 0, 'bank': 1}
    """

    def __init__(self, spelled: str) -> None:
        self._spelled = spelled
        self._size = spelled.count(" ")

    def __len__(self) -> int:
        return self._size

    @classmethod
    def learn(cls, parts: Sequence[TermCounts], min_df: float, max_df: float) -> "Vocabulary":
        """Keep the terms whose document frequency is between `min_df` and `max_df`.

        A `min_df` under 1, or a `max_df` up to 1, is a share of the texts; above, it is a number.
        """
        words, numbers = merge_words([part.words for part in parts])
        frequencies = np.zeros(len(words), np.int64)
        for part, terms in zip(parts, numbers, strict=True):
            frequencies[terms] += part.frequencies
        texts = sum(part.counts.shape[0] for part in parts)
        least = min_df * texts if min_df < 1 else min_df
        most = max_df * texts if max_df <= 1 else max_df
        kept = np.flatnonzero((frequencies >= least) & (frequencies <= most))
        return cls(words.subset(kept).spelled.decode())

    @cached_property
    def terms(self) -> list[str]:
        return self._spelled.split(" ")[:-1]

    @cached_property
    def column_of(self) -> dict[str, int]:
        return dict(zip(self.terms, count()))

    @cached_property
    def is_chinese(self) -> Bools:
        """Shape (terms,): which terms are in Chinese characters or kana."""
        codes = to_codes(" " + self._spelled)
        firsts = codes[1:][codes[:-1] == ord(" ")]
        is_chinese: Bools = (
            np.searchsorted(
                np.ravel(UNSPACED_RANGES) + [0, 1] * len(UNSPACED_RANGES), firsts, "right"
            )
            % 2
            == 1
        )
        return is_chinese

    def select(self, part: TermCounts, copy: bool = True) -> tuple[Ints, Sparse]:
        """The columns of the known terms of `part`, and its counts of those terms alone.

        With `copy=False` it modifies `part` in place, which saves memory.
        """
        keys, columns = self._columns_by_key
        places = np.searchsorted(keys, part.words.keys)
        is_known = places < len(keys)
        is_known[is_known] = keys[places[is_known]] == part.words.keys[is_known]
        counts = part.counts.copy() if copy else part.counts
        counts.data *= is_known.take(counts.indices)
        counts.eliminate_zeros()
        counts.indices[:] = (np.cumsum(is_known, dtype=np.int32) - 1).take(counts.indices)
        shape = (counts.shape[0], np.count_nonzero(is_known))
        cells = (counts.data, counts.indices, counts.indptr)
        return columns[places[is_known]], scipy.sparse.csr_array(cells, shape=shape)

    def to_data(self) -> str:
        return self._spelled

    @classmethod
    def from_data(cls, data: str) -> "Vocabulary":
        return cls(data)

    @cached_property
    def _columns_by_key(self) -> tuple[Ints, Ints]:
        words, numbers, _ = number_words(self._spelled.encode())
        return words.keys, np.argsort(numbers)
