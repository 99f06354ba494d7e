"""The first-layer estimators: trained by scikit-learn, kept as Scorers."""

import warnings
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.refine.examples import Examples
from keyboost.refine.scorer import Scorer


class Estimator(NamedTuple):
    """It is given by name, since importing scikit-learn is slow and prediction does not need it."""

    module: str
    name: str
    parameters: dict[str, Any]
    scale: float = 1.0  # the usual factor from its scores to log-odds in a blend


# Loose tolerances are several times faster, and as accurate.
SVM = Estimator("svm", "LinearSVC", {"dual": True, "tol": 0.3}, scale=3.0)
# With this many bootstrapped labels, more passes of the SVM take most of the time and gain nothing.
MANY_ROWS, PASSES_OVER_MANY_ROWS = 75_000, 2
LOGISTIC = Estimator(
    "linear_model", "SGDClassifier", {"loss": "log_loss", "max_iter": 10, "tol": None}
)
# The logistic regression's alpha is this over the total weight of the rows. LogisticRegression is
# not used, since scikit-learn is changing how its penalty is given.
LOGISTIC_PENALTY = 0.05
# Add-one smoothing would drown TF-IDF values, which are far under 1.
MULTINOMIAL = Estimator("naive_bayes", "MultinomialNB", {"alpha": 0.02}, scale=0.4)
BERNOULLI = Estimator("naive_bayes", "BernoulliNB", {"alpha": 0.05}, scale=0.02)
NETWORK = Estimator(
    "neural_network",
    "MLPClassifier",
    {"hidden_layer_sizes": (100,), "alpha": 0.1, "learning_rate_init": 0.003, "max_iter": 20},
)


def train(estimator: Estimator, features: Floats | Sparse, examples: Examples, seed: int) -> Scorer:
    """Each text's scores sum to 0, and a category with no rows scores 0."""
    n_labels = len(examples.paths)
    if len(np.unique(examples.labels)) < 2:  # A fold of a tiny corpus.
        return Scorer([np.zeros((features.shape[1], n_labels))], [np.zeros(n_labels)])

    library = import_module(f"sklearn.{estimator.module}")
    model = getattr(library, estimator.name)(**estimator.parameters)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    if estimator is LOGISTIC:
        model.set_params(alpha=LOGISTIC_PENALTY / examples.weights.sum())
    if estimator is SVM and examples.are_bootstrapped and len(examples) >= MANY_ROWS:
        model.set_params(max_iter=PASSES_OVER_MANY_ROWS)
    with warnings.catch_warnings():
        # We stop early on purpose, and a small corpus may well have a category for each two rows.
        warnings.simplefilter("ignore", UserWarning)
        model.fit(features, examples.labels, sample_weight=examples.weights)

    weights, biases = _layers(model)
    weights[-1] = _for_each_label(estimator.scale * weights[-1], model.classes_, n_labels)
    biases[-1] = _for_each_label(estimator.scale * biases[-1], model.classes_, n_labels)
    return Scorer(weights, biases, presence_only=estimator is BERNOULLI)


def _layers(model: Any) -> tuple[list[Floats], list[Floats]]:
    if hasattr(model, "coefs_"):
        return list(model.coefs_), list(model.intercepts_)
    if hasattr(model, "coef_"):
        return [model.coef_.T], [model.intercept_]
    log_present = model.feature_log_prob_.T
    if not hasattr(model, "binarize"):
        return [log_present], [model.class_log_prior_]
    log_absent = np.log1p(-np.exp(log_present))
    return [log_present - log_absent], [model.class_log_prior_ + log_absent.sum(axis=0)]


def _for_each_label(values: Floats, seen: Ints, n_labels: int) -> Floats:
    """Spread the last axis from the labels that the estimator saw over all of them."""
    if (
        values.shape[-1] == 1
    ):  # For two labels scikit-learn keeps only the difference of their scores.
        values = np.concatenate([np.zeros_like(values), values], axis=-1)
    centred: Floats = (values - values.mean(axis=-1, keepdims=True)).astype(np.float32, order="C")
    if len(seen) == n_labels:
        return centred
    spread = np.zeros((*values.shape[:-1], n_labels), np.float32)
    spread[..., seen] = centred
    return spread
