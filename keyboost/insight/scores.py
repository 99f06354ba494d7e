"""Precision, recall and F1, as scikit-learn defines them; importing it would cost a second."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keyboost.errors import KeyboostError
from keyboost.insight.labels import align, list_labels, with_ancestors


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int  # rows with this gold label


@dataclass(frozen=True)
class Scores:
    categories: dict[str, Measures]  # each gold or predicted label, sorted
    accuracy: float
    macro: Measures
    weighted: Measures
    confusion: Counter[tuple[str, str]]  # rows by (gold, predicted); "" is no label
    without_gold: int  # rows that are left out
    unlabelled: int  # rows with a gold label and no prediction, which count as wrong
    never_predicted: list[str]  # gold labels that no row of the result has

    @property
    def rows(self) -> int:
        return self.macro.support


def score(
    gold: Sequence[str],
    predicted: Sequence[str],
    level: int | None = None,
    categories: Iterable[str] = (),
) -> Scores:
    """Score the rows that have a gold label. The arguments are those of `labels.align`."""
    gold, predicted = align(gold, predicted, level, categories)
    pairs = Counter(zip(gold, predicted, strict=True))
    confusion = Counter({pair: rows for pair, rows in pairs.items() if pair[0]})
    support: Counter[str] = Counter()
    given: Counter[str] = Counter()
    for (truth, label), rows in confusion.items():
        support[truth] += rows
        given[label] += rows
    unlabelled = given.pop("", 0)
    used = {label for _, label in pairs if label}
    _check_comparable(set(support), used | set(categories))

    measures = {
        label: _measure(confusion[label, label], given[label], support[label])
        for label in sorted(support | given)
    }
    return Scores(
        measures,
        accuracy=sum(confusion[label, label] for label in support) / support.total(),
        macro=_average(measures.values(), [1] * len(measures)),
        weighted=_average(measures.values(), [support[label] for label in measures]),
        confusion=confusion,
        without_gold=len(gold) - support.total(),
        unlabelled=unlabelled,
        never_predicted=sorted(set(support) - used),
    )


def _measure(right: int, given: int, support: int) -> Measures:
    if not right:
        return Measures(0.0, 0.0, 0.0, support)
    return Measures(right / given, right / support, 2 * right / (given + support), support)


def _average(measures: Iterable[Measures], weights: list[int]) -> Measures:
    *columns, supports = zip(*measures, strict=True)
    precision, recall, f1 = (
        sum(value * weight for value, weight in zip(column, weights, strict=True)) / sum(weights)
        for column in columns
    )
    return Measures(precision, recall, f1, sum(supports))


def _check_comparable(gold: set[str], categories: set[str]) -> None:
    """A table of zeros would blame the model for a mistake in the labels' names or level."""
    if not gold:
        raise KeyboostError("no row has a gold label; check the column or the file that holds them")
    if not categories or gold & categories:
        return
    if with_ancestors(gold) & with_ancestors(categories):
        return
    raise KeyboostError(
        f"no gold label ({list_labels(gold)}) is a category of the result "
        f"({list_labels(categories)}); give the categories the gold labels' names, "
        "or check --gold-column"
    )
