"""A view of a labelled corpus: its texts, its categories, and how sure their labels are."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_low
from typing import NamedTuple

from keyboost.categories.labels import LabelSet
from keyboost.categories.taxonomy import Keyword
from keyboost.categories.tree import CategoryPath, label_of, parents_of
from keyboost.insight.certainty import Band, Certainty, Example, RowFacts
from keyboost.insight.characteristic_words import characteristic_words
from keyboost.insight.corpus_sample import count_sample
from keyboost.insight.pairs import Pair
from keyboost.insight.report import Report
from keyboost.insight.topics import TEXTS_PER_CLUSTER, Topic, find_topics
from keyboost.settings import Options
from keyboost.text.normalising import normalise_text

# Words, and the confidence of a text result, come from a sample of about this size.
SAMPLE_CHARACTERS = 1_500_000
LEAST_SAMPLED = 20  # of each label, however many labels there are
MOST_TOPICS, MOST_TOPIC_TEXTS = 10, 4_000


class Statistics(NamedTuple):
    rows: int
    unlabelled: int
    empty: int
    repeated: int  # rows whose text an earlier row has
    median_length: int  # in characters
    longest: int


@dataclass
class Category:
    """Every figure and example covers the rows of the category's children too."""

    label: str
    path: CategoryPath
    rows: int
    own_rows: int  # rows with this very label
    keywords: Sequence[Keyword]
    words: dict[str, bool]  # its characteristic words, and whether each is one of its keywords
    certainty: Certainty | None
    typical: list[Example]
    unsure: list[Example]  # the least sure first
    children: list["Category"] = field(default_factory=list)  # the largest first


class Remainder(NamedTuple):
    """The rows of no category."""

    rows: int
    topics: list[Topic]
    typical: list[Example]
    unsure: list[Example]


@dataclass(frozen=True)
class Overview:
    statistics: Statistics
    tree: list[Category]  # the top level, the largest first
    categories: list[Category]  # those that the model chooses from, without their ancestors
    remainder: Remainder | None
    bands: list[Band]  # empty without confidence
    rivals: list[Pair]  # a label and its runner-up, by the number of unsure rows
    sampled: int  # the rows that words, and confidence from a model, are based on


def survey(report: Report) -> Overview:
    """Describe the whole tree of categories, whatever the report's level."""
    result, summary, texts = report.result, report.summary, report.result.corpus.texts
    reader = summary.reader(result.predicted)
    rows_of: dict[LabelSet, list[int]] = defaultdict(list)
    for row, labels in enumerate(reader.read_predicted(result.predicted)):
        rows_of[labels].append(row)
    samples = _sample(rows_of, texts)
    facts = RowFacts(report, rows_of, samples)

    # For each category, the sets of labels that hold it or one of its descendants.
    sets_of: dict[str, list[LabelSet]] = {label: [] for label in reader.tree}
    for labels in rows_of:
        for node in {node for label in labels for node in reader.tree.lineage(label)}:
            sets_of[node].append(labels)
    sampled = {node: [row for s in sets for row in samples[s]] for node, sets in sets_of.items()}
    words = characteristic_words(texts, {**sampled, "": samples.get((), [])}, summary.text)
    keywords = summary.keywords()
    branch_keywords: dict[str, list[Keyword]] = defaultdict(list)
    for label, own in keywords.items():
        for node in reader.tree.lineage(label):
            branch_keywords[node] += own

    def describe(label: str) -> Category:
        sets = sets_of[label]
        return Category(
            label,
            reader.tree.path_of(label),
            sum(len(rows_of[labels]) for labels in sets),
            sum(len(rows_of[labels]) for labels in sets if label in labels),
            keywords.get(label, ()),
            _mark_keywords(words[label], branch_keywords[label]),
            facts.certainty(sets),
            *facts.examples(sets),
        )

    nodes = list(map(describe, sets_of))
    paths = {node.path for node in nodes}
    choices = set(summary.paths) or paths - parents_of(paths)
    off_topic = [labels for labels in dict.fromkeys([(), reader.none]) if labels in rows_of]
    rest = [texts[row] for labels in off_topic for row in rows_of[labels]]
    return Overview(
        _statistics(texts, unlabelled=len(rows_of.get((), ()))),
        _nest(nodes),
        [node for node in nodes if node.path in choices],
        Remainder(len(rest), _topics(rest), *facts.examples(off_topic)) if rest else None,
        facts.bands(),
        facts.rivals(reader.tree),
        sum(map(len, samples.values())),
    )


def _sample(rows_of: dict[LabelSet, list[int]], texts: Sequence[str]) -> dict[LabelSet, list[int]]:
    """Take as many rows of a small label as of a large one, so that each has words to show."""
    affordable = _affordable(texts)
    most = len(texts) if affordable >= len(texts) else affordable // len(rows_of)
    draw = random.Random(0).sample
    # Combinations of labels can be almost as many as the rows, so they get no minimum but one.
    return {
        labels: draw(rows, min(len(rows), max(most, 1 if len(labels) > 1 else LEAST_SAMPLED)))
        for labels, rows in rows_of.items()
    }


def _affordable(texts: Sequence[str]) -> int:
    return SAMPLE_CHARACTERS * len(texts) // (sum(map(len, texts)) + len(texts))


def _topics(texts: list[str]) -> list[Topic]:
    size = min(len(texts), MOST_TOPIC_TEXTS, _affordable(texts))
    if size < TEXTS_PER_CLUSTER:
        return []
    # Few texts in many clusters give topics that mean nothing.
    count = min(round(math.sqrt(size / TEXTS_PER_CLUSTER)), MOST_TOPICS)
    return find_topics(count_sample(random.Random(0).sample(texts, size), Options()), count)


def _mark_keywords(words: list[str], keywords: list[Keyword]) -> dict[str, bool]:
    wanted = [keyword for keyword in keywords if not keyword.veto]
    whole = {normalise_text(keyword.text) for keyword in wanted}
    starts = tuple(normalise_text(keyword.text) for keyword in wanted if keyword.prefix)
    return {word: word in whole or word.startswith(starts) for word in words}


def _statistics(texts: Sequence[str], unlabelled: int) -> Statistics:
    lengths = list(map(len, texts))
    filled = list(filter(str.strip, texts))
    empty, repeated = len(texts) - len(filled), len(filled) - len(set(filled))
    return Statistics(len(texts), unlabelled, empty, repeated, median_low(lengths), max(lengths))


def _nest(categories: list[Category]) -> list[Category]:
    top: list[Category] = []
    children_of = {category.label: category.children for category in categories}
    for category in sorted(categories, key=lambda category: (-category.rows, category.label)):
        children_of.get(label_of(category.path[:-1]), top).append(category)
    return top
