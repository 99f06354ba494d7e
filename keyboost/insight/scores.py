"""Precision, recall and F1, as scikit-learn defines them; importing it would cost a second."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import align, list_labels, with_ancestors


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
    confusion: dict[str, Counter[str]]  # rows by gold label, then by prediction; "" is no label
    without_gold: int  # rows that are left out
    unlabelled: int  # rows with a gold label and no prediction, which count as wrong
    never_predicted: list[str]  # gold labels that no row of the result has

    @property
    def rows(self) -> int:
        return self.macro.support


def score(gold: Sequence[str], predicted: Sequence[str], level: int | None = None) -> Scores:
    """Score the rows that have a gold label, by the first `level` names of each label."""
    gold, predicted = align(gold, predicted, level)
    pairs = Counter(zip(gold, predicted, strict=True))
    confusion: dict[str, Counter[str]] = {}
    given: Counter[str] = Counter()
    for (truth, label), rows in sorted(pairs.items()):
        if truth:
            confusion.setdefault(truth, Counter())[label] = rows
            given[label] += rows
    support = Counter({truth: labels.total() for truth, labels in confusion.items()})
    unlabelled = given.pop("", 0)
    used = {label for _, label in pairs if label}
    _check_comparable(set(support), used)

    measures = {
        label: _measure(pairs[label, label], given[label], support[label])
        for label in sorted(support | given)
    }
    return Scores(
        measures,
        accuracy=sum(pairs[label, label] for label in support) / support.total(),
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
    if categories and gold.isdisjoint(categories):
        remedy = "give the categories the gold labels' names, or check --gold-column"
        if shared := with_ancestors(gold) & with_ancestors(categories):
            depth = max(label.count("/") for label in shared) + 1
            remedy = f"they are of different depths, so give --level {depth}"
        raise KeyboostError(
            f"no gold label ({list_labels(gold)}) is a label of the result "
            f"({list_labels(categories)}); {remedy}"
        )
