"""A linear model for label sets: one SVM for each label, calibrated on held-out rows."""

from dataclasses import replace

import numpy as np

from keyboost.base.arrays import Floats, Sparse
from keyboost.base.progress import track
from keyboost.refine.blending import fit_sigmoids
from keyboost.refine.estimators import SVM, train
from keyboost.refine.examples import Examples
from keyboost.refine.options import RefineOptions
from keyboost.refine.splits import FOLDS, split

# Folds are held out until this many rows have a held-out score.
CALIBRATION_ROWS = 2_000


def fit_label_sets(
    rows: Sparse, examples: Examples, options: RefineOptions
) -> tuple[Floats, Floats]:
    """The weights (features, labels) and the biases that give each label's log-odds."""
    assert examples.sets is not None
    truth = examples.sets[examples.labels]
    folds = split(examples.texts, examples.labels, FOLDS, options.seed)
    folds = folds[: -(-CALIBRATION_ROWS * FOLDS // len(examples))]
    scores = []
    for seen, held_out in track(folds, "Calibrating", len(folds), options.progress):
        weights, bias = _one_against_rest(rows[seen], examples.take(seen), options.seed)
        scores.append(rows[held_out] @ weights + bias)
    held_out = np.concatenate([own for _, own in folds])
    slopes, offsets = fit_sigmoids(np.vstack(scores), truth[held_out], examples.weights[held_out])

    weights, bias = _one_against_rest(rows, examples, options.seed)
    weights *= slopes
    return weights, np.where(truth.any(axis=0), bias * slopes + offsets, -np.inf)


def _one_against_rest(rows: Sparse, examples: Examples, seed: int) -> tuple[Floats, Floats]:
    assert examples.sets is not None
    weights = np.zeros((rows.shape[1], len(examples.paths)), np.float32)
    bias = np.zeros(len(examples.paths))
    for label, in_set in enumerate(examples.sets.T):
        has_label = in_set[examples.labels].astype(np.intp)
        if has_label.all() or not has_label.any():
            bias[label] = SVM.scale if has_label.any() else -SVM.scale  # on the SVM's margin
            continue
        binary = replace(examples, labels=has_label, paths=[("no",), ("yes",)], sets=None)
        (own,), (own_bias,), _ = train(SVM, rows, binary, seed)
        weights[:, label], bias[label] = own[:, 1] - own[:, 0], own_bias[1] - own_bias[0]
    return weights, bias
