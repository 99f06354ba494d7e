"""Hierarchical shrinkage (McCallum and Nigam, 1999), and the term scores that come from it.

P(term | label) mixes one estimate for each level: the leaf, its ancestors, the root, and uniform.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Ints, Sparse, along_longer_side
from keyboost.bayes.scoring import TINY
from keyboost.settings import Method

# Terms × labels worked on at once: small enough for the processor's cache, at any corpus size.
CHUNK_CELLS = 1 << 17
# The leaf's weight grows as this power of the mean count of a term in a component, over this count.
DENSITY_POWER, REFERENCE_DENSITY = 0.1, 4.0


class Counts(NamedTuple):
    """Soft counts of some of the terms under each label."""

    terms: Ints  # (n,), columns of the vocabulary
    by_label: Floats  # (n, labels)
    totals: Floats  # (labels,), over the whole vocabulary

    def chunks(self) -> Iterator[tuple[slice, "Counts"]]:
        step = max(1, CHUNK_CELLS // len(self.totals))
        for start in range(0, len(self.terms), step):
            rows = slice(start, start + step)
            yield (
                rows,
                Counts(self.terms[rows], along_longer_side(self.by_label[rows]), self.totals),
            )


class Shrinkage:
    def __init__(self, ancestors: Ints, corpus_counts: Floats, method: Method) -> None:
        """`ancestors` (depths, labels) numbers each label's ancestors, with -1 for none.

        `corpus_counts` has shape (terms,).
        """
        self.method = method
        self.n_terms = len(corpus_counts)
        # A term may be known from the texts of another language alone.
        root = (
            np.where(corpus_counts, corpus_counts, not method.smoothing) + method.smoothing
        ) ** method.root_power
        self.root = (root / root.sum()).astype(np.float32)
        self._nodes = [np.unique(level, return_inverse=True)[1] for level in ancestors]
        self._members = list(map(_members_of, self._nodes))

        leaf, branch, root_weight, uniform = method.start_weights
        if method.size_power:
            density = corpus_counts.sum() / max(np.count_nonzero(corpus_counts), 1)
            leaf *= (density / ancestors.shape[1] / REFERENCE_DENSITY + TINY) ** DENSITY_POWER
        everyone = np.ones((1, ancestors.shape[1]))
        levels = [leaf * everyone, branch * (ancestors >= 0), root_weight * everyone]
        weights = np.concatenate([*levels, uniform * everyone])
        self.weights: Floats = weights / weights.sum(axis=0)  # (levels, labels)

    def estimates(self, counts: Counts) -> Iterator[Floats]:
        """P(term | node) at each level, in shapes that broadcast to (terms, labels)."""
        yield self._estimate(counts.by_label, counts.totals)
        for nodes, members in zip(self._nodes, self._members, strict=True):
            by_node = self._estimate((members @ counts.by_label.T).T, members @ counts.totals)
            is_by_column = counts.by_label.flags.f_contiguous
            yield by_node.T.take(nodes, axis=0).T if is_by_column else by_node.take(nodes, axis=1)
        yield self.root[counts.terms, np.newaxis]
        yield np.full((1, 1), 1 / max(self.n_terms, 1), np.float32)

    def mixture(self, counts: Counts, weights: Floats) -> Floats:
        """P(term | label), shape (terms, labels)."""
        levels = zip(weights.astype(np.float32), self.estimates(counts), strict=True)
        leaf_weight, mixed = next(levels)
        mixed *= leaf_weight
        for weight, estimate in levels:
            if weight.any():
                mixed += np.multiply(weight, estimate, out=np.empty_like(mixed))
        return np.maximum(mixed, TINY, out=mixed)

    def credit(self, counts: Counts, observed: Floats) -> Floats:
        """Shape (levels, labels): how many of the `observed` counts each level explains."""
        credit = np.zeros_like(self.weights)
        for rows, chunk in counts.chunks():
            surprise = np.asfortranarray(observed[rows]) / self.mixture(chunk, self.weights)
            for level, estimate in enumerate(self.estimates(chunk)):
                credit[level] += (estimate * surprise).sum(axis=0)
        return credit * self.weights

    def learn(self, credit: Floats) -> None:
        """Take the credit as the new weights, except where a label has no counts."""
        total = credit.sum(axis=0)
        self.weights = np.where(total > 0, credit / np.maximum(total, TINY), self.weights)

    def term_scores(self, counts: Counts, out: Floats | None = None) -> Floats:
        """Shape (terms, labels): what one occurrence of a term adds to each label's score."""
        weights = self._by_size(counts.totals)
        scores = np.empty_like(counts.by_label) if out is None else out
        for rows, chunk in counts.chunks():
            # Dividing by the root changes no posterior, and makes 0 mean "says nothing".
            lift = self.mixture(chunk, weights)
            lift *= 1 / self.root[chunk.terms, np.newaxis]
            np.log(lift, out=lift)
            if self.method.weigh_terms:
                lift *= term_weights(chunk)
            scores[rows] = lift
        return scores

    def _estimate(self, counts: Floats, totals: Floats) -> Floats:
        smoothing = self.method.smoothing
        scale = (1 / np.maximum(totals + smoothing * self.n_terms, 1)).astype(np.float32)
        estimate: Floats = (counts + smoothing if smoothing else counts) * scale
        return estimate

    def _by_size(self, totals: Floats) -> Floats:
        """The weights, with less on the leaf of a small component and more on a large one's."""
        weights = self.weights.copy()
        weights[0] *= ((totals + 1) / (totals.mean() + 1)) ** self.method.size_power
        shares: Floats = weights / weights.sum(axis=0)
        return shares


def _members_of(nodes: Ints) -> Sparse:
    """From each label's node, a (nodes, labels) matrix that sums the labels of a node."""
    return scipy.sparse.csr_array((np.ones(len(nodes), np.float32), (nodes, np.arange(len(nodes)))))


def term_weights(counts: Counts) -> Floats:
    """Shape (terms, 1): the root of the divergence of P(label | term) from uniform.

    Labels are evened out in size first, and one count is spread over them.
    """
    n_labels = len(counts.totals)
    evened = counts.by_label * (counts.totals.mean() / np.maximum(counts.totals, 1)).astype("f4")
    evened += 1 / n_labels
    total = evened.sum(axis=1, keepdims=True)
    divergence = (evened * np.log(evened)).sum(axis=1, keepdims=True) / total
    weight: Floats = np.sqrt(np.maximum(divergence - np.log(total / n_labels), 0))
    return weight
