"""Pre-labels from the keywords and the embeddings together."""

import numpy as np

from keyboost.bayes.problem import Given, Problem
from keyboost.bayes.similarity import keyword_similarity

# A keyword in the text is worth this many standard deviations of similarity.
KEYWORD_WORTH = 3.0
# A label should start with this many texts, or in a small corpus with this share of an even split.
# Beyond that, keyword matches are the better guide, and they also show which labels are large.
ENOUGH_TEXTS, ENOUGH_SHARE = 40, 0.5


def seed_nearest(problem: Problem) -> Problem:
    """Pre-label texts by their similarities and their keywords.

    This covers the embedded texts that hold a keyword and, for a label that has few of those, the
    other texts that are most similar to its keywords.
    """
    weights, biases = keyword_similarity(problem)
    blocks = []
    for fold, vectors in zip(problem.folds, problem.vectors, strict=True):
        ballots = fold.hits @ problem.rules.ballots  # A veto is minus infinity.
        scores = KEYWORD_WORTH * ballots
        scores[: len(vectors)] += (vectors @ weights + biases) * vectors.any(axis=1, keepdims=True)
        blocks.append((scores.argmax(axis=1), scores.max(axis=1), (ballots > 0).any(axis=1)))
    nearest, best, is_seed = map(np.concatenate, zip(*blocks, strict=True))

    enough = min(ENOUGH_TEXTS, int(np.ceil(ENOUGH_SHARE * problem.size / problem.n_labels)))
    lacking = enough - np.bincount(nearest[is_seed], minlength=problem.n_labels)
    for label in np.flatnonzero(lacking > 0):
        rows = np.flatnonzero((nearest == label) & ~is_seed)
        is_seed[rows[np.argsort(-best[rows], kind="stable")[: lacking[label]]]] = True
    by_fold = zip(problem.split(is_seed & (best > 0)), problem.split(nearest), strict=True)
    seeds = [Given(np.flatnonzero(chosen), labels[chosen]) for chosen, labels in by_fold]
    return problem.seeded(seeds, n_background=0)
