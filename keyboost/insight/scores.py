"""Precision, recall and F1, as scikit-learn defines them. Importing it would cost a second."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.base.frames import make_frame
from keyboost.categories.labels import LabelReader, LabelSet, list_labels
from keyboost.categories.tree import CategoryPath, CategoryTree

if TYPE_CHECKING:
    from pandas import DataFrame


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int  # rows with this gold label


@dataclass(frozen=True)
class Scores:
    """How well predicted labels match gold labels.

    "No label" is an answer that can be right. It counts in `accuracy`, but it is not one of the
    `categories`, so that a large share of off-topic rows cannot raise the averages.
    """

    categories: dict[str, Measures]  # each gold or predicted label, sorted
    accuracy: float  # the share of rows whose whole set of labels is right (exact match)
    micro: Measures  # without the label that --other gives to rows of no category
    macro: Measures
    weighted: Measures
    confusion: dict[str, Counter[str]]  # rows by gold label, then by prediction; "" is no label
    rows: int  # rows that are scored
    without_gold: int  # rows that are left out
    unlabelled: int  # rows that have a gold label and no prediction
    of_no_category: int  # rows whose gold label is none
    multi_label: bool  # whether any row has several gold or predicted labels
    never_predicted: list[str]  # gold labels that no row of the result has

    def to_frame(self) -> DataFrame:
        """Precision, recall, F1 and support as a pandas DataFrame, indexed by category."""
        rows = [(label, *measures) for label, measures in self.categories.items()]
        return make_frame(rows, ["category", *Measures._fields]).set_index("category")


def score(
    gold: Sequence[str],
    predicted: Sequence[str],
    level: int | None = None,
    *,
    empty_is_none: bool = False,
    paths: Collection[CategoryPath] = (),
    other: str | None = None,
) -> Scores:
    """Score predicted labels against gold labels.

    Args:
        gold: One cell for each row: a label, several as `a|b` or a JSON list, or `none`.
        predicted: One cell for each row: a label, several as `a|b`, or "" for no label.
        level: Compare only the first `level` names of each label.
        empty_is_none: Read an empty gold cell as `none`. By default its row is left out.
        paths: The model's categories. They are needed only if a name holds `/` or `|`.
        other: The label that the model gives to rows of no category, if it has one.

    >>> score(["stock", "sport", "none"], ["finance/stock", "", ""]).macro.f1
    0.5
    """
    check_one_for_each_row(gold, predicted)
    reader = LabelReader(predicted, paths, level, other)
    gold_sets, sets = reader.read_gold(gold, empty_is_none), reader.read_predicted(predicted)
    check_comparable(gold_sets, sets, reader.tree)
    return score_sets(gold_sets, sets, other)


def score_sets(
    gold: Sequence[LabelSet | None], predicted: Sequence[LabelSet], other: str | None = None
) -> Scores:
    """Score the rows whose gold labels are known. There must be at least one."""
    every_pair = Counter(zip(gold, predicted, strict=True))
    pairs = {(truth, labels): n for (truth, labels), n in every_pair.items() if truth is not None}
    right, given, support = Counter[str](), Counter[str](), Counter[str]()
    for (truth, labels), rows in pairs.items():
        right.update(dict.fromkeys(set(truth) & set(labels), rows))
        given.update(dict.fromkeys(labels, rows))
        support.update(dict.fromkeys(truth, rows))
    measures = {
        label: _measure(right[label], given[label], support[label])
        for label in sorted(support | given)
    }
    scored = sum(pairs.values())
    return Scores(
        measures,
        accuracy=sum(rows for (truth, labels), rows in pairs.items() if truth == labels) / scored,
        micro=_measure(
            *(
                sum(n for label, n in counts.items() if label != other)
                for counts in (right, given, support)
            )
        ),
        macro=_average(measures.values(), [1] * len(measures)),
        weighted=_average(measures.values(), [support[label] for label in measures]),
        confusion=_confusion(pairs),
        rows=scored,
        without_gold=len(gold) - scored,
        unlabelled=sum(rows for (truth, labels), rows in pairs.items() if truth and not labels),
        of_no_category=sum(rows for (truth, _), rows in pairs.items() if truth in ((), (other,))),
        multi_label=any(len(labels) > 1 for pair in pairs for labels in pair),
        never_predicted=sorted(set(support).difference(*(labels for _, labels in every_pair))),
    )


def confused_labels(truth: LabelSet, labels: LabelSet) -> list[tuple[str, str]]:
    """Pair each gold label that a row missed with each label that it wrongly got, or with "".

    >>> confused_labels(("food", "price"), ("food", "service"))
    [('price', 'service')]
    """
    missed, extra = sorted(set(truth) - set(labels)), sorted(set(labels) - set(truth))
    return list(product(missed or [""], extra or [""])) if missed or extra else []


def check_one_for_each_row(gold: Sequence[str], predicted: Sequence[str]) -> None:
    if len(gold) != len(predicted):
        raise KeyboostError(
            f"there are {len(gold):,} gold labels for {len(predicted):,} rows; "
            "expected one for each row, in order, and an empty one where it is not known"
        )


def check_comparable(
    gold: Iterable[LabelSet | None], predicted: Iterable[LabelSet], tree: CategoryTree
) -> None:
    """Refuse labels with other names or at another level, since every score would read zero."""
    known = [truth for truth in set(gold) if truth is not None]
    if not known:
        raise KeyboostError("no row has a gold label; check the column or the file that holds them")
    truths, labels = set[str]().union(*known), set[str]().union(*set(predicted))
    if truths and labels and truths.isdisjoint(labels):
        above_truths, above_labels = (
            {node for label in side for node in tree.lineage(label)} for side in (truths, labels)
        )
        remedy = "give the categories the gold labels' names, or check --gold-column"
        if shared := above_truths & above_labels:
            depth = max(len(tree.path_of(label)) for label in shared)
            remedy = f"they are of different depths, so give --level {depth}"
        raise KeyboostError(
            f"no gold label ({list_labels(truths)}) is a label of the result "
            f"({list_labels(labels)}); {remedy}"
        )


def _confusion(pairs: Mapping[tuple[LabelSet, LabelSet], int]) -> dict[str, Counter[str]]:
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for (truth, labels), rows in sorted(pairs.items()):
        agreed = [(label, label) for label in truth or [""] if label in (labels or [""])]
        for gold_label, label in agreed + confused_labels(truth, labels):
            confusion[gold_label][label] += rows
    return dict(sorted(confusion.items()))


def _measure(right: int, given: int, support: int) -> Measures:
    if not right:
        return Measures(0.0, 0.0, 0.0, support)
    return Measures(right / given, right / support, 2 * right / (given + support), support)


def _average(measures: Collection[Measures], weights: list[int]) -> Measures:
    if not sum(weights):
        return Measures(0.0, 0.0, 0.0, 0)
    *columns, supports = zip(*measures, strict=True)
    precision, recall, f1 = (
        sum(value * weight for value, weight in zip(column, weights, strict=True)) / sum(weights)
        for column in columns
    )
    return Measures(precision, recall, f1, sum(supports))
