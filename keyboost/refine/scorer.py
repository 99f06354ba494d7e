"""What a scikit-learn estimator has learnt, as plain arrays that predict without it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Sparse


class Scorer(NamedTuple):
    """A linear model, or with more than one layer a network of ReLUs."""

    weights: Sequence[Floats]  # (inputs, outputs) for each layer
    biases: Sequence[Floats]
    presence_only: bool = False  # It reads a feature as 0 or 1.

    def scores(self, features: Floats | Sparse) -> Floats:
        """Shape (texts, labels)."""
        values = (features > 0).astype(np.float64) if self.presence_only else features
        for depth, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = _product(np.maximum(values, 0) if depth else values, weights) + bias
        scores: Floats = values
        return scores


def _product(values: Floats | Sparse, weights: Floats) -> Floats:
    if scipy.sparse.issparse(values):
        rows: Sparse = values
        if rows.nnz < len(weights):  # Otherwise SciPy would copy all the weights to float64.
            cells = (rows.data, np.arange(rows.nnz), rows.indptr)
            values = scipy.sparse.csr_array(cells, (rows.shape[0], rows.nnz))
            weights = weights[rows.indices]
    return values @ weights
