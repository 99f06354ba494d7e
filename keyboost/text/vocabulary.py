"""The terms that a model knows, each with its column."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat

import numpy as np

from keyboost.arrays import Ints, Sparse
from keyboost.text.counting import TermCounts


class Vocabulary:
    def __init__(self, terms: list[str]) -> None:
        self.terms = terms
        self.column_of = dict(zip(terms, count()))

    def __len__(self) -> int:
        return len(self.terms)

    @classmethod
    def learn(cls, parts: Sequence[TermCounts], min_df: float, max_df: float) -> "Vocabulary":
        """Keep the terms that enough texts have, and not too many.

        A `min_df` under 1, or a `max_df` up to 1, is a share of the texts; above, it is a number.
        """
        number_of: dict[str, int] = defaultdict(count().__next__)
        numbers = [np.fromiter(map(number_of.__getitem__, part.terms), np.intp) for part in parts]
        frequencies = np.zeros(len(number_of), np.int64)
        for part, terms in zip(parts, numbers, strict=True):
            frequencies[terms] += np.bincount(part.counts.indices, minlength=len(terms))
        texts = sum(part.counts.shape[0] for part in parts)
        least = min_df * texts if min_df < 1 else min_df
        most = max_df * texts if max_df <= 1 else max_df
        kept = np.flatnonzero((frequencies >= max(least, 1)) & (frequencies <= most))
        return cls(list(map(list(number_of).__getitem__, kept.tolist())))

    def select(self, part: TermCounts) -> tuple[Ints, Sparse]:
        """The columns of the known terms of `part`, and its counts of those terms alone."""
        columns = np.fromiter(map(self.column_of.get, part.terms, repeat(-1)), np.intp)
        known = np.flatnonzero(columns >= 0)
        return columns[known], part.counts[:, known]

    def to_data(self) -> str:
        """One string, which loads far faster than a list. No term holds a space."""
        return " ".join(self.terms)

    @classmethod
    def from_data(cls, data: str) -> "Vocabulary":
        return cls(data.split())
