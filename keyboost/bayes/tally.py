"""The M-step's soft counts: of the whole corpus, and of the corpus without one fold."""

from collections.abc import Callable

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Sparse
from keyboost.base.threads import map_threads
from keyboost.bayes.problem import Problem
from keyboost.bayes.shrinkage import Counts

# With more components than this, a text counts only for those in which it has this much weight.
# Its counts are then sparse, and cost little time or memory.
MOST_DENSE_COMPONENTS, LEAST_WEIGHT = 100, 0.01


class Tally:
    def __init__(
        self,
        problem: Problem,
        membership_of: Callable[[int], Floats],
        keyword_count: float,
        jobs: int | None,
    ) -> None:
        """`membership_of(k)` says how much each text of fold `k` counts for each component."""
        self._problem, self._membership_of = problem, membership_of
        self._own = list(map_threads(self._count, range(len(problem.folds)), jobs))

        by_label = np.zeros((problem.n_terms, problem.n_components), np.float32)
        if keyword_count:
            votes = problem.rules.votes
            shares = votes * (keyword_count / np.maximum(votes.sum(axis=0), 1))
            terms = np.unique(problem.keyword_terms.nonzero()[0])
            by_label[terms, : problem.n_labels] = problem.keyword_terms[terms] @ shares
        for fold, own in zip(problem.folds, self._own, strict=True):
            if isinstance(own, np.ndarray):
                sums = by_label.take(fold.terms, axis=0)
                sums += own
                # This is `by_label[fold.terms] = sums`, with each row moved as a single item.
                row_type = f"V{by_label.strides[0]}"
                by_label.view(row_type).put(fold.terms, sums.view(row_type))
            else:
                by_label[fold.terms[own.row], own.col] += own.data
        self.whole = Counts(np.arange(problem.n_terms), by_label, _column_sums(by_label))

    def of_terms(self, k: int, hold_out: bool) -> Counts:
        """A fresh copy of the counts of the terms of fold `k`, maybe without the fold's own."""
        terms, totals, own = self._problem.folds[k].terms, self.whole.totals, self._own[k]
        by_label = self.whole.by_label.take(terms, axis=0)
        if not hold_out:
            return Counts(terms, by_label, totals)
        # Rounding may leave less than nothing.
        if isinstance(own, np.ndarray):
            by_label -= own
            np.maximum(by_label, 0, out=by_label)
            own_totals = _column_sums(own)
        else:
            by_label[own.coords] = np.maximum(by_label[own.coords] - own.data, 0)
            own_totals = own.sum(axis=0, dtype=np.float64)
        return Counts(terms, by_label, np.maximum(totals - own_totals, 0))

    def _count(self, k: int) -> Floats | Sparse:
        """Shape (the fold's terms, components): what fold `k` adds to the counts."""
        membership, values = self._membership_of(k), self._problem.folds[k].values
        if membership.shape[1] <= MOST_DENSE_COMPONENTS:
            counts: Floats = values.T @ np.multiply(
                membership, self._problem.count_scale, order="C"
            )
            return counts
        components, texts = np.nonzero(membership.T >= LEAST_WEIGHT)
        weights = membership[texts, components] * np.float32(self._problem.count_scale)
        kept = scipy.sparse.csr_array((weights, (components, texts)), membership.shape[::-1])
        return (kept @ values).T.tocsr().tocoo()  # In the order of the terms, for the cache.


def _column_sums(counts: Floats) -> Floats:
    sums: Floats = np.einsum("ij->j", counts, dtype=np.float64)
    return sums
