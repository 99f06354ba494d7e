"""Imitating the embeddings' scores with the terms, so that most texts need no embedding."""

import numpy as np
import scipy

from keyboost.base.arrays import Floats, widen
from keyboost.bayes.problem import Problem
from keyboost.bayes.scoring import TINY

# The ridge penalty, as a multiple of the mean squared length of a text's TF-IDF row.
PENALTY = 0.5
STEPS = 12


class TermRegression:
    """Ridge regression on the TF-IDF rows of the texts that have embeddings."""

    def __init__(self, problem: Problem) -> None:
        pairs = zip(problem.folds, problem.vectors, strict=True)
        blocks = [widen(f.terms, f.values[: len(vectors)], problem.n_terms) for f, vectors in pairs]
        frequencies = problem.document_frequencies() + 1
        self._idf = np.log((problem.size + 1) / frequencies).astype(np.float32)
        self._rows = scipy.sparse.vstack(blocks, format="csr")
        self._rows.data *= self._idf[self._rows.indices]
        self._penalty = PENALTY * float(self._rows.data @ self._rows.data) / self._rows.shape[0]

    def fit(self, scores: Floats) -> tuple[Floats, Floats]:
        """Weights (terms, columns) and biases that turn the texts' term values into `scores`."""
        means = scores.mean(axis=0)
        weights = self._rows.T @ self._solve(scores - means)
        biases = means - (self._rows @ weights).mean(axis=0)
        return weights * self._idf[:, np.newaxis], biases

    def _solve(self, targets: Floats) -> Floats:
        """The dual weights, by conjugate gradients. SciPy's solver takes one column at a time."""
        solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
        error = (residual**2).sum(axis=0)
        for _ in range(STEPS):
            image = self._rows @ (self._rows.T @ direction) + (self._penalty + 1e-6) * direction
            step = error / ((direction * image).sum(axis=0) + TINY)
            solution += step * direction
            residual -= step * image
            last_error, error = error, (residual**2).sum(axis=0)
            direction = residual + error / (last_error + TINY) * direction
        return solution
