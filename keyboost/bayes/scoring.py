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
TINY = 1e-30


def softmax(scores: Floats) -> Floats:
    """Normalised exponentials; all zero where every label is ruled out."""
    return _exp_shares(_gaps(scores))


def normalise(weights: Floats) -> Floats:
    shares: Floats = weights / np.add.reduce(weights, -1, keepdims=True, initial=TINY)
    return shares


def calibrate(scores: Floats, doubt: float | None) -> Floats:
    """Probabilities in the order of the scores. With no `doubt`, they are the plain posteriors."""
    if doubt is None:
        return softmax(scores)
    gaps = _gaps(scores)
    mixed = _exp_shares(gaps * FIRM_SHARPNESS, 1 - doubt)
    gaps *= DOUBTFUL_SHARPNESS
    mixed += _exp_shares(gaps, doubt)
    return mixed


def _exp_shares(gaps: Floats, total: float = 1) -> Floats:
    """Exponentials that sum to `total`, in place."""
    np.exp(gaps, out=gaps)
    gaps /= np.add.reduce(gaps, -1, keepdims=True, initial=TINY) / total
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
