"""A quick clustering of texts by topic: latent semantic analysis, then spherical k-means."""

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.bayes.scoring import TINY

POWER_ITERATIONS = 3
K_MEANS_ITERATIONS = 8


def embed(values: Sparse, dimensions: int) -> Floats:
    """Shape (texts, dimensions): the leading directions of the TF-IDF rows, at unit length.

    This is subspace iteration. Importing scikit-learn's would take longer than the whole of it.
    """
    n_texts = values.shape[0]
    frequencies = np.bincount(values.indices, minlength=values.shape[1])
    weighted = values.copy()
    weighted.data *= np.log((n_texts + 1) / (frequencies + 1)).astype("f4").take(values.indices)
    norms = np.sqrt(weighted.power(2) @ np.ones(values.shape[1], np.float32) + TINY)
    weighted.data /= np.repeat(norms, np.diff(weighted.indptr))

    basis = np.random.default_rng(0).standard_normal((n_texts, dimensions), np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = weighted @ (weighted.T @ (basis - basis.mean(axis=0)))
        basis -= basis.mean(axis=0)
        variances, axes = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        # A corpus of few topics leaves some directions with nothing but rounding errors.
        variances = np.maximum(variances, variances[-1] * 1e-5 + TINY)
        basis = basis @ (axes / np.sqrt(variances)).astype(np.float32)
    return _unit_rows(basis * (variances**0.125).astype(np.float32))


def cluster(vectors: Floats, n_clusters: int) -> Ints:
    """The cluster of each of the unit `vectors`. Some clusters may stay empty."""
    n_texts = len(vectors)
    centres = vectors[np.random.default_rng(0).choice(n_texts, n_clusters, replace=False)]
    ones, starts = np.ones(n_texts, np.float32), np.arange(n_texts + 1)
    for _ in range(K_MEANS_ITERATIONS):
        nearest: Ints = (vectors @ centres.T).argmax(axis=1)
        members = scipy.sparse.csc_array((ones, nearest, starts), shape=(n_clusters, n_texts))
        centres = _unit_rows(members @ vectors)
    return nearest


def _unit_rows(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + TINY)[:, np.newaxis]
    return unit
