"""Weighing the scores of several estimators into log-probabilities.

Both fits are softmax regressions that scikit-learn cannot express: one shares each weight among
all the labels, and the other starts from given scores.
"""

from collections.abc import Callable

import numpy as np
import scipy

from keyboost.base.arrays import Floats
from keyboost.refine.examples import Examples

# Above 0, so that a handful of rows can make a model unsure but cannot turn it upside down.
LEAST_SHARE = 1e-6
# The inverse of scikit-learn's C, for features of unit variance.
CORRECTION_PENALTY = 100.0
MOST_STEPS = 200


def fit_blend(scores: Floats, examples: Examples) -> Floats:
    """From held-out scores (texts, labels, estimators), one share for each estimator."""

    def loss(shares: Floats) -> tuple[float, Floats]:
        value, slopes = _cross_entropy(scores @ shares, examples)
        excess = shares - 1  # A pull toward 1 that only a tiny corpus feels.
        return value + float(excess @ excess) / 2, np.tensordot(slopes, scores) + excess

    return _minimise(loss, np.ones(scores.shape[-1]), LEAST_SHARE)


def fit_correction(features: Floats, start: Floats, examples: Examples) -> Floats:
    """Weights (features, labels) for what to add to the scores `start`."""
    shape = (features.shape[1], start.shape[1])

    def loss(flat: Floats) -> tuple[float, Floats]:
        value, slopes = _cross_entropy(start + features @ flat.reshape(shape), examples)
        pull = CORRECTION_PENALTY * flat
        return value + float(pull @ flat) / 2, (features.T @ slopes).ravel() + pull

    return _minimise(loss, np.zeros(shape).ravel()).reshape(shape)


def _cross_entropy(scores: Floats, examples: Examples) -> tuple[float, Floats]:
    """The weighted loss, and its gradient in the scores."""
    log_probabilities = scipy.special.log_softmax(scores, axis=1)
    truth = np.arange(len(examples)), examples.labels
    errors = np.exp(log_probabilities)
    errors[truth] -= 1
    return -examples.weights @ log_probabilities[truth], errors * examples.weights[:, np.newaxis]


def _minimise(
    loss: Callable[[Floats], tuple[float, Floats]], start: Floats, least: float = -np.inf
) -> Floats:
    bounds, options = scipy.optimize.Bounds(least), {"maxiter": MOST_STEPS}
    best: Floats = scipy.optimize.minimize(
        loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options
    ).x
    return best
