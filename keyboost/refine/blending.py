"""Turning the scores of estimators into calibrated log-odds.

These are logistic regressions that scikit-learn cannot express: they share weights among the
labels, or start from given scores.
"""

from collections.abc import Callable

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Floats
from keyboost.refine.examples import Examples

# It is above 0, so that a few rows can make a model unsure but cannot reverse its answers.
LEAST_SHARE = 1e-6
# The inverse of scikit-learn's C, for features of unit variance.
CORRECTION_PENALTY = 100.0
# How strongly a label's own sigmoid is pulled toward the one that all labels share.
SIGMOID_PENALTY = 4.0
MOST_STEPS = 200


def fit_blend(scores: Floats, examples: Examples) -> Floats:
    """From held-out scores (texts, labels, estimators), one share for each estimator."""

    def loss(shares: Floats) -> tuple[float, Floats]:
        value, slopes = _cross_entropy(scores @ shares, examples)
        excess = shares - 1  # This penalty matters only for a tiny corpus.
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


def fit_sigmoids(scores: Floats, truth: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """Platt scaling: each label's slope and offset, from held-out scores (texts, labels).

    A label with few rows stays near the mean of all labels.
    """
    n_labels = scores.shape[1]
    start = np.repeat([1.0, 0.0], n_labels)

    def loss(flat: Floats) -> tuple[float, Floats]:
        own = flat.reshape(2, n_labels)
        log_odds = scores * own[0] + own[1]
        value = weights @ (np.logaddexp(0, log_odds) - truth * log_odds).sum(axis=1)
        errors = scipy.special.expit(log_odds) - truth
        spread, drift = (own - own.mean(axis=1, keepdims=True)).ravel(), flat - start
        value += (SIGMOID_PENALTY * spread @ spread + drift @ drift / n_labels) / 2
        gradient = np.concatenate([weights @ (errors * scores), weights @ errors])
        return float(value), gradient + SIGMOID_PENALTY * spread + drift / n_labels

    slopes, offsets = np.split(
        _minimise(loss, start, np.repeat([LEAST_SHARE, -np.inf], n_labels)), 2
    )
    return slopes, offsets


def _cross_entropy(scores: Floats, examples: Examples) -> tuple[float, Floats]:
    """The weighted loss, and its gradient in the scores."""
    log_probabilities = scipy.special.log_softmax(scores, axis=1)
    truth = np.arange(len(examples)), examples.labels
    errors = np.exp(log_probabilities)
    errors[truth] -= 1
    return -examples.weights @ log_probabilities[truth], errors * examples.weights[:, np.newaxis]


def _minimise(
    loss: Callable[[Floats], tuple[float, Floats]], start: Floats, least: Floats | float = -np.inf
) -> Floats:
    bounds, options = scipy.optimize.Bounds(least), {"maxiter": MOST_STEPS}
    best: Floats = scipy.optimize.minimize(
        loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options
    ).x
    return best
