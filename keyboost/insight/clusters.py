"""Grouping texts by topic: k-means on a few latent dimensions, refined on the terms themselves.

People read these clusters, so they are made with more care than those of `bayes.clusters`, which
must not import scikit-learn.
"""

import warnings

import numpy as np
import scipy
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from keyboost.base.arrays import Floats, Ints, Sparse

NO_CLUSTER = -1
# A term in more texts than this is grammar, unless the clusters are so few that one is as large.
COMMON_SHARE = 0.1
# The latent dimensions miss rare terms, such as names; these rounds bring them in.
REFINING_ROUNDS = 8
# There are some more dimensions than clusters, since the first ones hold style and length. Past the
# limit, they would take longer than training does.
SPARE_DIMENSIONS, MOST_DIMENSIONS = 10, 64
POWER_ITERATIONS = 3
SEED = 0


def cluster(values: Sparse, most_clusters: int) -> tuple[Ints, Floats]:
    """For each row of a document-term matrix: its cluster, and how typical of it the row is."""
    vectors = _vectors(values, most_clusters)
    clusters, typicality = np.full(values.shape[0], NO_CLUSTER), np.zeros(values.shape[0])
    rows = np.flatnonzero(np.diff(vectors.indptr))
    if not len(rows):
        return clusters, typicality
    vectors, count = normalize(vectors[rows]), min(most_clusters, len(rows))

    assigned = _latent_k_means(vectors, count)
    for _ in range(REFINING_ROUNDS):
        cells = np.ones(len(rows), np.float32), (assigned, np.arange(len(rows)))
        sums = scipy.sparse.csr_array(cells, shape=(count, len(rows))) @ vectors
        # The square root keeps a cluster from forming around one frequent word.
        similarities = vectors @ normalize(sums.sqrt()).T.toarray(order="C")
        assigned = similarities.argmax(axis=1)
    clusters[rows], typicality[rows] = assigned, similarities.max(axis=1)
    return clusters, typicality


def _vectors(values: Sparse, n_clusters: int) -> Sparse:
    """The inverse document frequency of each term of a text, unless it is unique or common."""
    frequencies = np.bincount(values.indices, minlength=values.shape[1])
    shares = frequencies / max(values.shape[0], 1)
    kept = np.flatnonzero((frequencies > 1) & (shares < np.clip(2 / n_clusters, COMMON_SHARE, 1)))
    return (values[:, kept] != 0).multiply(-np.log(shares[kept], dtype=np.float32)).tocsr()


def _latent_k_means(vectors: Sparse, count: int) -> Ints:
    dimensions = min(count + SPARE_DIMENSIONS, MOST_DIMENSIONS)
    left, scales, _ = randomized_svd(
        vectors, dimensions, n_iter=POWER_ITERATIONS, random_state=SEED
    )
    with warnings.catch_warnings():
        # A tiny corpus may have fewer distinct points than clusters, which leaves some empty.
        warnings.simplefilter("ignore", ConvergenceWarning)
        assigned: Ints = KMeans(count, random_state=SEED).fit_predict(normalize(left * scales))
    return assigned
