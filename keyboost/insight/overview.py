"""A view of a labelled corpus: its texts, its categories, and how sure their labels are."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean, median_low
from typing import NamedTuple

from keyboost.categories.labels import with_ancestors
from keyboost.categories.tree import label_of
from keyboost.insight.confidence import confidence_in, rows_by_label
from keyboost.insight.report import Report
from keyboost.insight.telling_words import telling_words
from keyboost.models.bayes_model import BayesModel
from keyboost.models.classifier import Classifier
from keyboost.settings import TextSettings

# Words and confidence come from a sample of about this size, which takes a second at most.
SAMPLE_CHARACTERS = 1_500_000
LEAST_SAMPLED = 20  # of each label, however many labels there are
# From the surest row (0) to the least sure (1), so that examples show a category's edge too.
EXAMPLE_RANKS = (0.1, 0.5, 0.9)
CONFIDENCE_BANDS = 10


class Statistics(NamedTuple):
    rows: int
    unlabelled: int
    empty: int
    repeated: int  # rows whose text an earlier row has
    median_length: int  # in characters
    longest: int


class Example(NamedTuple):
    text: str
    confidence: float | None


class Band(NamedTuple):
    """The labelled rows in one stretch of confidence."""

    low: float
    high: float
    share: float
    accuracy: float | None  # if any of them has a gold label


@dataclass
class Category:
    label: str  # "" holds the rows without one
    rows: int  # with those of its children
    keywords: list[str]
    words: list[str]
    confidence: float | None  # the mean over its own rows
    examples: list[Example]  # of its own rows
    children: list["Category"] = field(default_factory=list)  # the largest first


@dataclass(frozen=True)
class Overview:
    statistics: Statistics
    tree: list[Category]  # the top level, the largest first; then the rows without a label
    labels: int
    bands: list[Band]  # empty without confidence
    sampled: int  # the rows that words, and confidence from a model, are based on


def survey(report: Report, classifier: Classifier | None = None) -> Overview:
    """The model adds keywords, the categories that got no row, and a text result's confidence."""
    result, texts = report.result, report.result.corpus.texts
    own_rows = rows_by_label(result.predicted, range(len(texts)))
    samples = _sample(own_rows, texts)
    judged = samples if result.confidence is None else own_rows
    confidence = confidence_in(result, chain(*judged.values()), classifier)
    keywords, text_settings = _settings_of(classifier)
    labels = {*own_rows, *(classifier.labels if classifier else ())}

    sizes: Counter[str] = Counter()
    branch_samples: dict[str, list[int]] = defaultdict(list)
    for label in labels:
        for node in with_ancestors([label]) or {""}:
            sizes[node] += len(own_rows.get(label, ()))
            branch_samples[node] += samples.get(label, ())
    words = telling_words(texts, branch_samples, text_settings)

    def describe(label: str) -> Category:
        chances = [confidence[row] for row in judged.get(label, ()) if row in confidence]
        mean = fmean(chances) if chances else None
        examples = _examples(samples.get(label, []), texts, confidence)
        return Category(label, sizes[label], keywords.get(label, []), words[label], mean, examples)

    # A sampled row stands for so many rows of its label.
    weights = {label: len(own_rows[label]) / len(rows) for label, rows in judged.items()}
    return Overview(
        _statistics(texts, unlabelled=sizes[""]),
        _nest(list(map(describe, branch_samples))),
        len(labels - {""}),
        _bands(report, confidence, weights),
        sum(map(len, samples.values())),
    )


def _sample(own_rows: dict[str, list[int]], texts: Sequence[str]) -> dict[str, list[int]]:
    """As many rows of a small label as of a large one, so that each has words to show."""
    affordable = SAMPLE_CHARACTERS * len(texts) // (sum(map(len, texts)) + len(texts))
    most = len(texts) if affordable >= len(texts) else affordable // len(own_rows)
    draw = random.Random(0).sample
    return {
        label: draw(rows, min(len(rows), max(most, LEAST_SAMPLED)))
        for label, rows in own_rows.items()
    }


def _settings_of(classifier: Classifier | None) -> tuple[dict[str, list[str]], TextSettings]:
    if not classifier or not isinstance(model := classifier.model, BayesModel):
        return {}, TextSettings()
    keywords = model.rules.taxonomy.keywords
    spelt = {label_of(path): list(map(str, own)) for path, own in keywords.items()}
    return spelt, model.featurizer.tokenizer.settings


def _statistics(texts: Sequence[str], unlabelled: int) -> Statistics:
    lengths = list(map(len, texts))
    filled = list(filter(str.strip, texts))
    empty, repeated = len(texts) - len(filled), len(filled) - len(set(filled))
    return Statistics(len(texts), unlabelled, empty, repeated, median_low(lengths), max(lengths))


def _examples(rows: list[int], texts: Sequence[str], confidence: dict[int, float]) -> list[Example]:
    distinct = {texts[row]: confidence.get(row) for row in rows if texts[row].strip()}
    ranked = sorted(map(Example._make, distinct.items()), key=lambda e: -(e.confidence or 0))
    positions = {int(rank * len(ranked)) for rank in EXAMPLE_RANKS}
    return [example for position, example in enumerate(ranked) if position in positions]


def _nest(categories: list[Category]) -> list[Category]:
    top: list[Category] = []
    children_of = {category.label: category.children for category in categories if category.label}
    for category in sorted(categories, key=lambda c: (not c.label, -c.rows, c.label)):
        children_of.get(category.label.rpartition("/")[0], top).append(category)
    return top


def _bands(report: Report, confidence: dict[int, float], weights: dict[str, float]) -> list[Band]:
    if not confidence:
        return []
    rows, with_gold, right = (defaultdict[int, float](float) for _ in range(3))
    for row, chance in confidence.items():
        band = min(int(chance * CONFIDENCE_BANDS), CONFIDENCE_BANDS - 1)
        weight = weights[report.result.predicted[row]]
        rows[band] += weight
        if report.gold and report.gold[row]:
            with_gold[band] += weight
            right[band] += weight * (report.gold[row] == report.predicted[row])
    total = sum(rows.values())
    return [
        Band(
            band / CONFIDENCE_BANDS,
            (band + 1) / CONFIDENCE_BANDS,
            rows[band] / total,
            right[band] / with_gold[band] if with_gold[band] else None,
        )
        for band in range(CONFIDENCE_BANDS)
    ]
