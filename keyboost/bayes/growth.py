"""Keeping each category's size to what its keyword matches imply.

In a corpus that is mostly off topic, EM would grow a small category into the topics around it.
"""

from collections.abc import Iterable

import numpy as np

from keyboost.base.arrays import Floats


def growth_penalties(folds: Iterable[tuple[Floats, Floats]], recall: Floats) -> Floats:
    """Shape (labels,): what to take off the scores of the texts without a category's keywords.

    If `recall` of a category's texts match, it may have (1 - recall) / recall unmatched texts for
    each matched one. The penalty leaves it the best-scored of them.

    Args:
        folds: For each fold, its scores (texts, components) and its matches (texts, labels).
        recall: The share of each category's texts that hold one of its keywords.
    """
    n_labels, by_fold = len(recall), []
    for scores, matches in folds:
        rows, best = np.arange(len(scores)), scores[:, :n_labels].argmax(axis=1)
        margins = scores[rows, best] - scores[:, n_labels:].max(axis=1)
        by_fold.append([own[margins > 0] for own in (best, margins, matches[rows, best] > 0)])
    labels, margins, is_matched = map(np.concatenate, zip(*by_fold, strict=True))
    matched = np.bincount(labels[is_matched], minlength=n_labels)
    allowed = ((matched + 1) * (1 - recall) / recall).astype(np.intp)

    penalties = np.zeros(n_labels, np.float32)
    for label in np.flatnonzero(np.bincount(labels[~is_matched], minlength=n_labels) > allowed):
        own = margins[~is_matched & (labels == label)]
        penalties[label] = np.sort(own)[-1 - allowed[label]]
    return penalties
