"""The topics of a corpus, and those that its keywords miss."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.categories.tree import label_of
from keyboost.insight.clusters import NO_CLUSTER, cluster
from keyboost.insight.corpus_sample import Sample, TrainedSample
from keyboost.insight.typed_words import is_near_copy

WORDS, EXAMPLES = 8, 3
# A word's texts in the topic count by its purity to this power, which sinks the general words.
PURITY_POWER = 2
# Clusters beyond one for each category, so that a missing category can have its own.
SPARE_CLUSTERS = 12
# More would take longer than training.
MOST_CLUSTERS = 200
# In a smaller cluster, keywords may be absent by chance.
TEXTS_PER_CLUSTER = 20
# Keywords miss a topic if they back the labels of its texts this much less than usual.
LEAST_BACKING = 0.4
# The model keeps a real subject together. A cluster that it scatters shares only a style.
LEAST_COHESION = 0.35


class Topic(NamedTuple):
    words: list[str]  # the most telling first
    share: float  # of the corpus
    examples: list[str]  # the most typical texts


class MissedTopic(NamedTuple):
    topic: Topic
    reach: float  # the share of its texts whose label a keyword backs
    label: str  # the label that most of them get for now
    label_share: float


def find_topics(sample: Sample, count: int) -> list[Topic]:
    """At most `count` topics, the largest first."""
    topics = (_describe(sample, rows) for rows in _clusters(sample, count))
    return [topic for topic in topics if topic.words]


def find_missed_topics(sample: TrainedSample) -> list[MissedTopic]:
    """Topics that need a category of their own, or keywords in one; the least reached first.

    The model's confidence cannot find them, since EM files a stray topic firmly under some label.
    """
    paths, backing = sample.model.paths, _backing(sample)
    count = min(len(paths) + SPARE_CLUSTERS, len(backing) // TEXTS_PER_CLUSTER, MOST_CLUSTERS)
    missed = []
    for rows in _clusters(sample, max(count, 1)):
        labels = sample.labels[rows]
        shares = np.bincount(labels[labels >= 0], minlength=len(paths)) / len(rows)
        cohesion = float(shares.max())
        if backing[rows].mean() < LEAST_BACKING * backing.mean() and cohesion >= LEAST_COHESION:
            reach, label = float(np.mean(backing[rows] > 0)), label_of(paths[shares.argmax()])
            missed.append(MissedTopic(_describe(sample, rows), reach, label, cohesion))
    return sorted((found for found in missed if found.topic.words), key=lambda found: found.reach)


def _backing(sample: TrainedSample) -> Floats:
    """Shape (texts,): the keyword vote for each text's own label."""
    votes = sample.hits @ sample.model.featurizer.rule_table.votes
    return np.where(sample.labels >= 0, votes[np.arange(len(votes)), sample.labels], 0)


def _clusters(sample: Sample, count: int) -> Iterator[Ints]:
    """The rows of each cluster, the largest cluster and the most typical row first."""
    clusters, typicality = cluster(sample, count)
    order = np.argsort(-typicality, kind="stable")
    numbers, sizes = np.unique(clusters[clusters != NO_CLUSTER], return_counts=True)
    for number in numbers[np.argsort(-sizes, kind="stable")]:
        yield order[clusters[order] == number]


def _describe(sample: Sample, rows: Ints) -> Topic:
    inside = np.bincount(sample.values[rows].indices, minlength=len(sample.terms))
    purity = inside / np.maximum(sample.frequencies, 1)
    # One text makes no topic, and a word that is as common outside says nothing of it.
    share = len(rows) / len(sample.texts)
    telling = np.flatnonzero(sample.typable & (inside > 1) & (purity >= share))
    worth = inside[telling] * purity[telling] ** PURITY_POWER

    words: list[str] = []
    for term in telling[np.argsort(-worth, kind="stable")]:
        if not is_near_copy(word := sample.word(term), words):
            words.append(word)
        if len(words) == WORDS:
            break
    return Topic(words, share, [sample.texts[row] for row in rows[:EXAMPLES]])
