"""Scores (log-odds for each label) and how they become probabilities.

Each function takes one text as a vector or many as a matrix, with labels on the last axis.
A score of -inf rules a label out.
"""

import numpy as np

from keyboost.base.arrays import Floats, Sparse

# Naive Bayes is too sure of itself, and now and then wrong at any margin. Reported probabilities
# mix a firm and a doubtful reading of the same scores. Fitted on the tuning corpora.
FIRM_SHARPNESS = 1.7
DOUBTFUL_SHARPNESS = 0.2
# The doubtful reading's share, for each unit of disagreement between keywords and texts.
DOUBT_PER_DISAGREEMENT = 0.6
# Where some off-topic texts were found, others are likely to have been missed.
DOUBT_OF_BACKGROUND = 0.1
TINY = 1e-30
# Smaller shares become 0, before their products turn into subnormal numbers, which are very slow.
LEAST_SHARE = 1e-20


def softmax(scores: Floats) -> Floats:
    """Normalised exponentials; all zero where every label is ruled out."""
    return _exp_shares(_gaps(scores))


def normalise(weights: Floats) -> Floats:
    shares: Floats = weights / np.add.reduce(weights, -1, keepdims=True, initial=TINY)
    return shares


def calibrate(
    scores: Floats, keyword_scores: Floats, doubt: float | None, none_doubt: float = 0.0
) -> Floats:
    """Each label's probability, in the order of its scores. What is left is that of no category.

    Args:
        scores: For each component, from the text alone.
        keyword_scores: For each label, what the keywords add.
        doubt: The weight of the doubtful reading. With None, the result is the plain posterior.
        none_doubt: The same, for a text whose best score is a background component's.
    """
    n_labels = keyword_scores.shape[-1]
    total = scores[..., :n_labels] + keyword_scores
    weight: Floats | float = doubt or 0.0
    if scores.shape[-1] > n_labels:
        none = np.maximum.reduce(scores[..., n_labels:], -1, keepdims=True)
        weight = np.where(none > np.maximum.reduce(total, -1, keepdims=True), none_doubt, weight)
        total = np.concatenate([total, none], axis=-1)
    if doubt is None:
        return softmax(total)[..., :n_labels]
    gaps = _gaps(total)
    mixed = _exp_shares(gaps * FIRM_SHARPNESS, 1 - weight)
    gaps *= DOUBTFUL_SHARPNESS
    mixed += _exp_shares(gaps, weight)
    return mixed[..., :n_labels]


def _exp_shares(gaps: Floats, total: Floats | float = 1) -> Floats:
    """Exponentials that sum to `total`, in place."""
    np.exp(gaps, out=gaps)
    if gaps.dtype == np.float32:
        gaps *= gaps > LEAST_SHARE
    gaps *= total / np.add.reduce(gaps, -1, keepdims=True, initial=TINY)
    return gaps


def _gaps(scores: Floats) -> Floats:
    gaps: Floats = scores - np.maximum.reduce(scores, -1, keepdims=True, initial=-1 / TINY)
    return gaps


def damp(counts: Floats) -> Floats:
    """A repeated term is less than new evidence."""
    return 1 + np.log(counts)


def length_scale(lengths: Floats) -> Floats:
    """The terms of a text are not independent: evidence grows as the root of its length."""
    return lengths**-0.5


def damp_rows(counts: Sparse) -> Floats:
    """Apply `damp` and `length_scale` to a matrix, in place. Returns the damped lengths."""
    counts.data[:] = damp(counts.data)
    lengths: Floats = counts @ np.ones(counts.shape[1])
    counts.data *= np.repeat(
        length_scale(lengths + TINY).astype(np.float32), np.diff(counts.indptr)
    )
    return lengths
