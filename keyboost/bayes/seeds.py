"""Pre-labels from the similarity of each text's embedding to those of each label's keywords."""

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.bayes.problem import Given, Problem

# A keyword in the text is worth this many standard deviations of similarity.
KEYWORD_WORTH = 2.0
# A text is pre-labelled if one label leads the others by this much.
LEAST_LEAD = 0.5
# Similarities that vary less than this differ only by rounding.
LEAST_SPREAD = 1e-6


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


def seed_nearest(problem: Problem) -> Problem:
    """Pre-label each embedded text by its similarities and its keywords together."""
    weights, biases = keyword_similarity(problem)
    seeds = []
    for fold, vectors in zip(problem.folds, problem.vectors, strict=True):
        votes = fold.hits[: len(vectors)] @ problem.rules.ballots
        scores = vectors @ weights + biases + KEYWORD_WORTH * votes
        rivals = np.count_nonzero(scores > scores.max(axis=1, keepdims=True) - LEAST_LEAD, axis=1)
        rows = np.flatnonzero(vectors.any(axis=1) & (rivals == 1) & (scores.max(axis=1) > 0))
        seeds.append(Given(rows, scores[rows].argmax(axis=1)))
    return problem.seeded(seeds, n_background=0)
