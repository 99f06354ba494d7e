"""The topics of a corpus, and those that its keywords miss."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Ints
from keyboost.categories.tree import label_of
from keyboost.insight.clusters import NO_CLUSTER, cluster
from keyboost.insight.corpus_sample import Sample, TrainedSample
from keyboost.insight.typed_words import is_near_copy

WORDS, EXAMPLES = 8, 3
# A word is ranked by its texts in the topic, times their share of all its texts to this power.
PURITY_POWER = 2
# The most clusters for the texts of no category. The labelled texts get this many more than
# there are categories, so that a missing category can have its own.
SPARE_CLUSTERS = 12
# More would take longer than training.
MOST_CLUSTERS = 200
# In a smaller cluster, keywords may be absent by chance.
TEXTS_PER_CLUSTER = 20
# Keywords miss a topic if their support for its texts' labels is under this multiple of the mean.
LEAST_SUPPORT = 0.4
# The model gives most of a real subject one label. A cluster with less shares only a style.
LEAST_LABEL_SHARE = 0.35


class Topic(NamedTuple):
    """A cluster of similar texts."""

    words: list[str]  # the most characteristic first
    share: float  # of the corpus
    examples: list[str]  # the most typical texts


class MissedTopic(NamedTuple):
    """A topic that needs a category of its own, or keywords in an existing one."""

    topic: Topic
    reach: float  # the share of its texts that have a keyword of their label
    label: str  # the label that most of them get, or "" for texts of no category
    label_share: float  # the share of its texts that get that label


def find_topics(sample: Sample, count: int) -> list[Topic]:
    """At most `count` topics, the largest first."""
    clusters = _clusters(sample, np.arange(len(sample.texts)), count)
    return [topic for rows in clusters if (topic := _describe(sample, rows)).words]


def find_missed_topics(sample: TrainedSample) -> list[MissedTopic]:
    """The topics of the texts without a label, then those that are labelled without keywords."""
    has_label = np.diff(sample.members.indptr) > 0
    unlabelled = np.flatnonzero(~has_label)
    count = min(SPARE_CLUSTERS, math.isqrt(len(unlabelled) // TEXTS_PER_CLUSTER))
    missed = [
        MissedTopic(_describe(sample, rows), 0.0, "", 1.0)
        for rows in _clusters(sample, unlabelled, count)
        if len(rows) >= TEXTS_PER_CLUSTER / 2
    ]
    missed += sorted(_unsupported(sample, np.flatnonzero(has_label)), key=lambda one: one.reach)
    return [one for one in missed if one.topic.words]


def _unsupported(sample: TrainedSample, labelled: Ints) -> Iterator[MissedTopic]:
    """Clusters whose label few keywords support.

    The model's confidence cannot find them, since EM is sure of a topic once it has absorbed it.
    """
    paths = sample.model.rules.paths
    votes = sample.hits @ scipy.sparse.csr_array(sample.model.featurizer.rule_table.votes)
    support = votes.multiply(sample.members).sum(axis=1)
    count = min(len(paths) + SPARE_CLUSTERS, len(labelled) // TEXTS_PER_CLUSTER, MOST_CLUSTERS)
    for rows in _clusters(sample, labelled, count):
        shares = sample.members[rows].sum(axis=0) / len(rows)
        is_missed = support[rows].mean() < LEAST_SUPPORT * support[labelled].mean()
        if is_missed and shares.max() >= LEAST_LABEL_SHARE:
            reach, label = float(np.mean(support[rows] > 0)), label_of(paths[shares.argmax()])
            yield MissedTopic(_describe(sample, rows), reach, label, float(shares.max()))


def _clusters(sample: Sample, rows: Ints, count: int) -> Iterator[Ints]:
    """Split `rows` into at most `count` clusters: the largest first, its most typical row first."""
    if not count:
        return
    clusters, typicality = cluster(sample.values[rows], count)
    order = np.argsort(-typicality, kind="stable")
    numbers, sizes = np.unique(clusters[clusters != NO_CLUSTER], return_counts=True)
    for number in numbers[np.argsort(-sizes, kind="stable")]:
        yield rows[order[clusters[order] == number]]


def _describe(sample: Sample, rows: Ints) -> Topic:
    inside = np.bincount(sample.values[rows].indices, minlength=len(sample.terms))
    purity = inside / np.maximum(sample.frequencies, 1)
    # A word must be in several of the texts, and at least as common among them as elsewhere.
    share = len(rows) / len(sample.texts)
    candidates = np.flatnonzero(sample.typable & (inside > 1) & (purity >= share))
    worth = inside[candidates] * purity[candidates] ** PURITY_POWER

    words: list[str] = []
    for term in candidates[np.argsort(-worth, kind="stable")]:
        if not is_near_copy(word := sample.word(term), words):
            words.append(word)
        if len(words) == WORDS:
            break
    return Topic(words, share, [sample.texts[row] for row in rows[:EXAMPLES]])
