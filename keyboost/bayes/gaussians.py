"""A second view of each text: its embedding, scored by one Gaussian for each component.

The Gaussians share the corpus's covariance, so the scores are linear in the embedding. So is the
similarity to each label's keywords, which is added in every round. Without it, EM drifts to the
corpus's strongest clusters, which in reviews are the products and not the tone.
"""

from collections.abc import Callable

import numpy as np

from keyboost.base.arrays import Bools, Floats
from keyboost.bayes.distillation import TermRegression
from keyboost.bayes.problem import Parameters, Problem
from keyboost.bayes.similarity import keyword_similarity

# The view's weight beside the terms, at a relative size of 1. Terms gain more from a larger corpus.
WEIGHT, WEIGHT_POWER = 0.17, -0.6
# Added to each variance, as a multiple of their mean. Weak directions hold mostly noise.
RIDGE = 8.0
# A label's keywords count as this many of its texts.
KEYWORD_TEXTS = 2.0
# The score for each standard deviation of similarity to a label's keywords, and a part that the
# labels share. A few broad labels leave EM more ways to drift than many narrow ones do.
SIMILARITY_WEIGHT, SHARED_SIMILARITY_WEIGHT = 0.1, 2.8
# A background component has no keywords. It scores as if its similarity were always this.
BACKGROUND_SIMILARITY = 1.0


class Gaussians:
    """Call `fit` in each M-step, and `held_out_scores` in each E-step.

    If only a sample has embeddings, a regression on the terms scores the other texts, and the
    final parameters need no embeddings.
    """

    def __init__(self, problem: Problem) -> None:
        assert problem.keyword_offsets is not None
        self._folds, self._vectors = problem.folds, problem.vectors
        size = sum(map(len, self._vectors))
        self._regression = TermRegression(problem) if size < problem.size else None
        self._centre = sum(v.sum(axis=0, dtype=np.float64) for v in self._vectors) / size
        covariance = np.cov(np.concatenate(self._vectors).T, ddof=0)
        ridge = RIDGE * max(covariance.diagonal().mean(), 1e-9)
        trust = size / (size + len(covariance))  # Few texts say little of the covariance.
        precision = np.linalg.inv(trust * covariance + ridge * np.eye(len(covariance)))
        self._precision = precision * WEIGHT * problem.relative_size**WEIGHT_POWER
        self._noise = float((self._precision * covariance).sum())

        background = (0, problem.n_background)
        self._keyword_sums = KEYWORD_TEXTS * np.pad(problem.keyword_offsets, [(0, 0), background])
        weights, biases = keyword_similarity(problem)
        factor = SIMILARITY_WEIGHT + SHARED_SIMILARITY_WEIGHT / max(problem.n_labels, 2)
        self._fixed_weights = factor * np.pad(weights, [(0, 0), background])
        self._fixed_biases = factor * np.pad(biases - BACKGROUND_SIMILARITY, background)

    def fit(self, membership_of: Callable[[int], Floats]) -> None:
        """`membership_of(k)` has the weight of each text of fold `k` in each component."""
        sums, sizes = [], []
        for k, vectors in enumerate(self._vectors):
            membership = membership_of(k)[: len(vectors)]
            sizes.append(membership.sum(axis=0, dtype=np.float64))
            sums.append(vectors.T @ membership - np.outer(self._centre, sizes[-1]))
        self._sums, self._sizes = np.array(sums), np.array(sizes)  # by fold
        self._weights, self._biases = self._discriminant(np.ones(len(self._vectors), bool))
        if self._regression:
            scores = np.concatenate([vectors @ self._weights for vectors in self._vectors])
            self._weights, self._biases = self._regression.fit(scores + self._biases)

    def held_out_scores(self, k: int) -> Floats:
        """Shape (texts, components): the scores of fold `k`, from the other folds' Gaussians."""
        weights, biases = self._discriminant(np.arange(len(self._vectors)) != k)
        scores: Floats = self._vectors[k] @ weights + biases
        if self._regression:
            fold = self._folds[k]
            rest = fold.values[len(scores) :] @ self._weights[fold.terms] + self._biases
            scores = np.concatenate([scores, rest])
        return scores

    def added_to(self, parameters: Parameters) -> Parameters:
        parameters = parameters._replace(prior_scores=parameters.prior_scores + self._biases)
        if self._regression:
            return parameters._replace(term_scores=parameters.term_scores + self._weights)
        return parameters._replace(vector_scores=self._weights)

    def _discriminant(self, folds: Bools) -> tuple[Floats, Floats]:
        """From the texts of these folds: weights (dimensions, components) and their biases."""
        sizes = self._sizes[folds].sum(axis=0) + KEYWORD_TEXTS
        means = (self._sums[folds].sum(axis=0) + self._keyword_sums) / sizes
        weights = self._precision @ means
        biases = -self._centre @ weights
        # A mean of few texts is longer by chance alone, which would count against a small label.
        by_chance = self._noise * (sizes - KEYWORD_TEXTS) / sizes**2
        biases -= ((means * weights).sum(axis=0) - by_chance) / 2
        weights, biases = weights + self._fixed_weights, biases + self._fixed_biases
        return weights.astype(np.float32), biases.astype(np.float32)
