"""A second view of each text: its embedding, from one Gaussian for each label.

The Gaussians share the corpus's covariance, so the scores are linear in the embedding.
"""

from collections.abc import Callable

import numpy as np

from keyboost.base.arrays import Bools, Floats
from keyboost.bayes.problem import Parameters, Problem
from keyboost.bayes.scoring import TINY

# The view's weight beside the terms, at a relative size of 1. Terms gain more from a larger corpus.
WEIGHT = 0.35
WEIGHT_POWER = -0.3
# The weight of the view's own prior. In a small corpus, the labels' sizes are mostly noise.
PRIOR_WEIGHT = 0.33
PRIOR_POWER = 0.5
# Added to each variance, as a multiple of their mean. Weak directions hold mostly noise.
RIDGE = 8.0
# A label's keywords count as this many of its texts.
KEYWORD_TEXTS = 2.0


class Gaussians:
    def __init__(self, problem: Problem) -> None:
        self._vectors = [fold.vectors for fold in problem.folds if fold.vectors is not None]
        assert problem.keyword_offsets is not None
        self._keyword_sums = KEYWORD_TEXTS * np.pad(
            problem.keyword_offsets, [(0, 0), (0, problem.n_background)]
        )
        self._centre = sum(v.sum(axis=0, dtype=np.float64) for v in self._vectors) / problem.size
        scatter = sum((v.T @ v).astype(np.float64) for v in self._vectors) / problem.size
        covariance = scatter - np.outer(self._centre, self._centre)
        ridge = RIDGE * max(covariance.diagonal().mean(), TINY)
        trust = problem.size / (problem.size + len(covariance))  # Few texts say little of it.
        precision = np.linalg.inv(trust * covariance + ridge * np.eye(len(covariance)))
        self._precision = precision * WEIGHT * problem.relative_size**WEIGHT_POWER
        self._noise = float((self._precision * covariance).sum())
        self._later_prior_weight = PRIOR_WEIGHT * problem.relative_size**PRIOR_POWER

    def fit(self, membership_of: Callable[[int], Floats], is_first: bool) -> None:
        # The first round's sizes show only how far each label's keywords reach.
        self._prior_weight = 0 if is_first else self._later_prior_weight
        sums, sizes = [], []
        for k, vectors in enumerate(self._vectors):
            membership = membership_of(k)
            sizes.append(membership.sum(axis=0))
            sums.append(vectors.T @ membership - np.outer(self._centre, sizes[-1]))
        self._sums, self._sizes = np.array(sums), np.array(sizes)  # by fold

    def held_out_scores(self, k: int) -> Floats:
        weights, biases = self._discriminant(np.arange(len(self._vectors)) != k)
        scores: Floats = self._vectors[k] @ weights + biases
        return scores

    def added_to(self, parameters: Parameters) -> Parameters:
        weights, biases = self._discriminant(np.ones(len(self._vectors), bool))
        prior_scores = parameters.prior_scores + biases
        return parameters._replace(vector_scores=weights, prior_scores=prior_scores)

    def _discriminant(self, folds: Bools) -> tuple[Floats, Floats]:
        """From the texts of these folds: weights (dimensions, labels) and biases (labels,)."""
        sizes = self._sizes[folds].sum(axis=0) + KEYWORD_TEXTS
        means = (self._sums[folds].sum(axis=0) + self._keyword_sums) / sizes
        weights = self._precision @ means
        biases = self._prior_weight * np.log(sizes / sizes.sum()) - self._centre @ weights
        # A mean of few texts is longer by chance alone, which would count against a small label.
        by_chance = self._noise * (sizes - KEYWORD_TEXTS) / sizes**2
        biases -= ((means * weights).sum(axis=0) - by_chance) / 2
        return weights.astype(np.float32), biases.astype(np.float32)
