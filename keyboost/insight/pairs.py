"""Pairs of labels: those that are confused, that changed, or that occur together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from keyboost.categories.tree import CategoryTree
from keyboost.insight.report import Report
from keyboost.insight.scores import confused_labels

Key = TypeVar("Key", bound=Hashable)


class Pair(NamedTuple):
    first: str  # "" is no label
    second: str
    rows: int
    example: str  # the text of one of those rows


def confusions(report: Report) -> list[Pair]:
    """Each gold label with each label that was given in its place, the commonest first."""
    gold = report.gold
    if gold is None:
        return []
    keys = ((row, (gold[row] or (), report.predicted[row])) for row in report.wrong_rows())
    return _count(keys, lambda key: confused_labels(*key), report.result.corpus.texts)


def co_occurrences(report: Report) -> list[Pair]:
    """The pairs of labels that were given to the same row, the commonest first."""
    keys = ((row, labels) for row, labels in enumerate(report.predicted) if len(labels) > 1)
    pairs = _count(keys, lambda labels: combinations(labels, 2), report.result.corpus.texts)
    # A parent always occurs with its child, which says nothing. It sorts before the child.
    tree = CategoryTree(report.summary.paths)
    return [pair for pair in pairs if pair.first not in tree.lineage(pair.second)]


def moves(report: Report) -> list[Pair]:
    """The labels before and after, for the rows that differ from the other result."""
    texts = report.result.corpus.texts
    found = report.comparison.moves if report.comparison else []
    return [Pair(move.before, move.after, move.rows, texts[move.first_row - 1]) for move in found]


def _count(
    keys: Iterable[tuple[int, Key]],
    pairs_of: Callable[[Key], Iterable[tuple[str, str]]],
    texts: Sequence[str],
) -> list[Pair]:
    rows_of: dict[Key, list[int]] = defaultdict(list)
    for row, key in keys:
        rows_of[key].append(row)
    counts: Counter[tuple[str, str]] = Counter()
    example_of: dict[tuple[str, str], int] = {}
    for key, rows in sorted(rows_of.items(), key=lambda item: -len(item[1])):
        for pair in pairs_of(key):
            counts[pair] += len(rows)
            example_of.setdefault(pair, rows[0])
    return [Pair(*pair, rows, texts[example_of[pair]]) for pair, rows in counts.most_common()]
