"""Pre-labels from the similarity of each text's embedding to those of each label's keywords."""

import numpy as np

from keyboost.bayes.problem import Given, Problem
from keyboost.bayes.similarity import keyword_similarity

# A keyword in the text is worth this many standard deviations of similarity.
KEYWORD_WORTH = 2.0
# A text is pre-labelled if one label leads the others by this much.
LEAST_LEAD = 0.5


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
