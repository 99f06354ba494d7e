"""The M-step's soft counts: of the whole corpus, and of the corpus without one fold."""

from collections.abc import Callable

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.threads import map_threads
from keyboost.bayes.problem import Problem
from keyboost.bayes.shrinkage import Counts

# Above this many terms × labels over all folds, their counts are made twice rather than kept.
MOST_KEPT_CELLS = 50_000_000


class Tally:
    def __init__(
        self,
        problem: Problem,
        membership_of: Callable[[int], Floats],
        keyword_count: float,
        jobs: int | None,
    ) -> None:
        """`membership_of(k)` says how much each text of fold `k` counts for each label."""
        self._problem, self._membership_of = problem, membership_of
        self._kept: list[Floats] = []
        folds = problem.folds
        keeps = sum(len(fold.terms) for fold in folds) * problem.n_components < MOST_KEPT_CELLS

        by_label = np.zeros((problem.n_terms, problem.n_components), np.float32)
        if keyword_count:
            votes = problem.rules.votes
            shares = votes * (keyword_count / np.maximum(votes.sum(axis=0), 1))
            by_label[:, : problem.n_labels] = problem.keyword_terms @ shares
        for fold, own in zip(folds, map_threads(self._count, range(len(folds)), jobs), strict=True):
            _add_rows(by_label, fold.terms, own)
            if keeps:
                self._kept.append(own)
        self.whole = Counts(np.arange(problem.n_terms), by_label, _column_sums(by_label))

    def own(self, k: int) -> Floats:
        """Shape (the fold's terms, labels): what fold `k` adds to the counts."""
        return self._kept[k] if self._kept else self._count(k)

    def of_terms(self, k: int, less: Floats | None = None) -> Counts:
        """A fresh copy of the counts of the terms of fold `k`, maybe less its own."""
        terms, totals = self._problem.folds[k].terms, self.whole.totals
        by_label = self.whole.by_label.take(terms, axis=0)
        if less is not None:
            by_label -= less
            np.maximum(by_label, 0, out=by_label)  # Rounding may leave less than nothing.
            totals = np.maximum(totals - _column_sums(less), 0)
        return Counts(terms, by_label, totals)

    def _count(self, k: int) -> Floats:
        membership = np.multiply(self._membership_of(k), self._problem.count_scale, order="C")
        counts: Floats = self._problem.folds[k].values.T @ membership
        return counts


def _add_rows(counts: Floats, rows: Ints, more: Floats) -> None:
    """`counts[rows] += more`, several times faster for moving whole rows as single items."""
    row_type = f"V{counts.strides[0]}"
    sums = counts.take(rows, axis=0)
    sums += more
    counts.view(row_type).put(rows, sums.view(row_type))


def _column_sums(counts: Floats) -> Floats:
    sums: Floats = np.einsum("ij->j", counts, dtype=np.float64)
    return sums
