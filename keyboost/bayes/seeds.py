"""Pre-labels for texts that no keyword matches."""

from dataclasses import replace

import numpy as np

from keyboost.base.arrays import Ints
from keyboost.bayes.problem import Fold, Given, Problem
from keyboost.bayes.scoring import TINY

# Of the texts without a keyword that lie nearest to one label's keywords, the share that seeds it.
# That is at a relative size of 1; a small corpus has few keyword matches, and needs more seeds.
NEAREST_SHARE, NEAREST_POWER = 0.1, -0.4


def seed_nearest(problem: Problem) -> Problem:
    """Give each label the texts whose embeddings are most clearly like those of its keywords."""
    assert problem.keyword_offsets is not None
    directions = problem.keyword_offsets / (np.linalg.norm(problem.keyword_offsets, axis=0) + TINY)
    vectors = [fold.vectors for fold in problem.folds if fold.vectors is not None]
    centre = sum(own.sum(axis=0) for own in vectors) / problem.size

    rows = [_unlabelled(fold, problem) for fold in problem.folds]
    rows = [part[own[part].any(axis=1)] for own, part in zip(vectors, rows, strict=True)]
    likeness = np.concatenate(
        [(own[part] - centre) @ directions for own, part in zip(vectors, rows, strict=True)]
    )
    nearest, best = likeness.argmax(axis=1), likeness.max(axis=1)
    share = min(NEAREST_SHARE * problem.relative_size**NEAREST_POWER, 1)
    is_seed = np.zeros(len(best), bool)
    for label in set(nearest[best > 0].tolist()):
        own = nearest == label
        is_seed[own] = best[own] >= np.quantile(best[own], 1 - share)

    by_fold = np.split(np.where(is_seed, nearest, -1), np.cumsum([len(part) for part in rows])[:-1])
    folds = [
        _seeded(fold, part[labels >= 0], labels[labels >= 0])
        for fold, part, labels in zip(problem.folds, rows, by_fold, strict=True)
    ]
    return replace(problem, folds=folds)


def _unlabelled(fold: Fold, problem: Problem) -> Ints:
    return np.setdiff1d(np.flatnonzero(fold.hits @ ~problem.rules.is_veto == 0), fold.seeds.rows)


def _seeded(fold: Fold, rows: Ints, labels: Ints) -> Fold:
    return fold._replace(seeds=Given(*map(np.append, fold.seeds, (rows, labels))))
