"""Texts grouped by their terms: k-means on a few latent dimensions, refined on the terms."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.insight.corpus_sample import Sample

NO_CLUSTER = -1
SEED = 0
# A term in more texts than this is grammar, unless the clusters are so few that one is as large.
COMMON_SHARE = 0.1
# Dimensions beyond one for each cluster, since the first ones also hold style and length.
SPARE_DIMENSIONS = 10
POWER_ITERATIONS = 3
# The latent dimensions miss rare terms, such as names; these rounds bring them in.
REFINING_ROUNDS = 8


def cluster(sample: Sample, most_clusters: int) -> tuple[Ints, Floats]:
    """For each text: its cluster, and how typical of it the text is."""
    vectors = _vectors(sample, most_clusters)
    clusters, typicality = np.full(len(sample.texts), NO_CLUSTER), np.zeros(len(sample.texts))
    rows = np.flatnonzero(np.diff(vectors.indptr))
    if not len(rows):
        return clusters, typicality
    vectors, count = normalize(vectors[rows]), min(most_clusters, len(rows))

    assigned = _latent_k_means(vectors, count)
    for _ in range(REFINING_ROUNDS):
        # The root keeps a cluster from forming around one frequent word.
        centres = np.sqrt(vectors.T @ np.eye(count, dtype=np.float32)[assigned])
        similarities = vectors @ normalize(centres, axis=0)
        assigned = similarities.argmax(axis=1)
    clusters[rows], typicality[rows] = assigned, similarities.max(axis=1)
    return clusters, typicality


def _vectors(sample: Sample, clusters: int) -> Sparse:
    """Shape (texts, some terms): the inverse document frequency of each term that a text has."""
    shares = sample.frequencies / len(sample.texts)
    kept = (sample.frequencies > 1) & (shares < min(max(COMMON_SHARE, 2 / clusters), 1))
    return (sample.presence[kept].T * -np.log(shares[kept], dtype=np.float32)).tocsr()


def _latent_k_means(vectors: Sparse, count: int) -> Ints:
    dimensions = count + SPARE_DIMENSIONS
    left, scales, _ = randomized_svd(
        vectors, dimensions, n_iter=POWER_ITERATIONS, random_state=SEED
    )
    with warnings.catch_warnings():
        # A tiny corpus may have fewer distinct points than clusters, which leaves some empty.
        warnings.simplefilter("ignore", ConvergenceWarning)
        assigned: Ints = KMeans(count, random_state=SEED).fit_predict(normalize(left * scales))
    return assigned
