"""A second view of each text: its embedding, from one Gaussian for each label.

The Gaussians share a covariance, so the scores are linear in the embedding.
"""

from collections.abc import Callable

import numpy as np

from keyboost.arrays import Floats
from keyboost.bayes.problem import Parameters, Problem
from keyboost.bayes.scoring import TINY

WEIGHT = 0.3
RIDGE = 2.0
KEYWORD_TEXTS = 5.0
NORM = 0
SIZE = 0
KC = 1


class Gaussians:
    def __init__(self, problem: Problem) -> None:
        self._vectors = [fold.vectors for fold in problem.folds if fold.vectors is not None]
        assert problem.keyword_vectors is not None
        self._centre = sum(v.sum(axis=0, dtype=np.float64) for v in self._vectors) / problem.size
        scatter = sum((v.T @ v).astype(np.float64) for v in self._vectors) / problem.size
        covariance = scatter - np.outer(self._centre, self._centre)
        ridge = RIDGE * covariance.diagonal().mean() + TINY
        self._precision = np.linalg.inv(covariance + ridge * np.eye(len(covariance)))

        ballots = np.maximum(problem.rules.ballots, 0).astype(np.float64)
        shares = ballots / np.maximum(ballots.sum(axis=0), 1) * KEYWORD_TEXTS
        keyword_centre = problem.keyword_vectors.mean(axis=0) if KC else self._centre
        self._keyword_sums = (problem.keyword_vectors - keyword_centre).T @ shares
        self._weight = WEIGHT * (problem.size / problem.n_labels / 1000) ** SIZE

    def fit(self, membership_of: Callable[[int], Floats]) -> None:
        self._sums, self._sizes = [], []
        for k, vectors in enumerate(self._vectors):
            membership = membership_of(k)
            self._sizes.append(membership.sum(axis=0))
            self._sums.append(vectors.T @ membership - np.outer(self._centre, self._sizes[-1]))
        self._sum = self._keyword_sums + sum(self._sums)
        self._size = KEYWORD_TEXTS + np.sum(self._sizes, axis=0)

    def held_out_scores(self, k: int) -> Floats:
        weights, bias = self._discriminant(self._sum - self._sums[k], self._size - self._sizes[k])
        scores: Floats = self._vectors[k] @ weights + bias
        return scores

    def added_to(self, parameters: Parameters) -> Parameters:
        weights, bias = self._discriminant(self._sum, self._size)
        return parameters._replace(
            vector_scores=weights, prior_scores=parameters.prior_scores + bias
        )

    def _discriminant(self, sums: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        """From sums (dimensions, labels) about the centre: weights of that shape, and biases."""
        means = sums / sizes
        weights = self._precision @ means
        squares = (means * weights).sum(axis=0) + TINY
        if NORM:
            f = (squares.mean() / squares) ** (NORM / 2)
            weights, squares = weights * f, squares * f * f
        bias = -self._centre @ weights - squares / 2
        return (self._weight * weights).astype("f4"), (self._weight * bias).astype("f4")
