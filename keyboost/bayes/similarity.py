"""How similar the texts' embeddings are to each label's keywords, and to one another."""

import numpy as np

from keyboost.base.arrays import Bools, Floats
from keyboost.bayes.problem import Problem
from keyboost.bayes.scoring import TINY

# Similarities that vary less than this differ only by rounding.
LEAST_SPREAD = 1e-6
# A cluster is on topic if it has this share of the similarity of a label's matched texts.
ON_TOPIC_SHARE = 0.6
# The similarity of those texts is steadied by this many at the mean of all labels' matches.
STEADYING_MATCHES = 5
# In clustering, the length of a text's embedding beside the unit vector of its terms.
CLUSTERING_LENGTH = 0.6


def keyword_similarity(problem: Problem) -> tuple[Floats, Floats]:
    """Weights (dimensions, labels) and biases that give an embedding's similarity to each label.

    Some keywords are near to every text, so each label's similarity is standardised: over the
    corpus it has mean 0 and variance 1. It is always 0 for a label without keywords.
    """
    assert problem.keyword_offsets is not None
    raw = np.concatenate([vectors @ problem.keyword_offsets for vectors in problem.vectors])
    spread = raw.std(axis=0, dtype=np.float64)
    spread[spread < LEAST_SPREAD] = np.inf
    return problem.keyword_offsets / spread, -raw.mean(axis=0, dtype=np.float64) / spread


def resembles_a_label(problem: Problem, sample: Problem, shares: Floats) -> Bools:
    """Which clusters mean what some label's keywords mean, though they may not use those words.

    Args:
        problem: The corpus. Without embeddings, no cluster resembles a label.
        sample: The first texts of each of its folds.
        shares: Shape (texts of the sample, clusters), each text's membership.
    """
    if not problem.is_embedded:
        return np.zeros(shares.shape[1], bool)
    weights, biases = keyword_similarity(problem)
    rows = _embedded_rows(sample)
    similarities = np.concatenate(sample.vectors) @ weights + biases
    matches = np.concatenate(list(map(sample.evidence, sample.folds)))[rows]
    sums, counts = (similarities * matches).sum(axis=0), matches.sum(axis=0)
    overall = sums.sum() / (counts.sum() + TINY)
    typical = np.maximum((sums + STEADYING_MATCHES * overall) / (counts + STEADYING_MATCHES), 1)
    means = shares[rows].T @ similarities / (shares[rows].sum(axis=0)[:, np.newaxis] + 1)
    resembles: Bools = (means / typical).max(axis=1) >= ON_TOPIC_SHARE
    return resembles


def with_embeddings(topics: Floats, sample: Problem) -> Floats:
    """Append any embeddings to the texts' unit vectors of topics, for clustering."""
    if not any(map(len, sample.vectors)):
        return topics
    vectors = np.concatenate(sample.vectors)
    vectors -= vectors.mean(axis=0)
    vectors *= CLUSTERING_LENGTH / (np.linalg.norm(vectors, axis=1, keepdims=True) + LEAST_SPREAD)
    both = np.pad(topics, [(0, 0), (0, vectors.shape[1])])
    both[_embedded_rows(sample), topics.shape[1] :] = vectors
    both /= np.linalg.norm(both, axis=1, keepdims=True) + LEAST_SPREAD
    return both


def _embedded_rows(problem: Problem) -> Bools:
    pairs = zip(problem.folds, problem.vectors, strict=True)
    return np.concatenate([np.arange(fold.size) < len(vectors) for fold, vectors in pairs])
