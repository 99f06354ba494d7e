"""Reading cells of predicted and gold labels as sets that are spelled alike and can be compared."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import TypeAlias, TypeVar

from keyboost.base.checks import check_whole
from keyboost.categories.tree import CategoryPath, CategoryTree, label_of
from keyboost.text.normalising import normalise_text

# The labels of one row, sorted. It is empty for a row of no category.
LabelSet: TypeAlias = tuple[str, ...]
Value = TypeVar("Value")

NONE_NAMES = ("none", "无")
LABEL_SEPARATOR = "|"  # between the labels of one row
# Enough to recognise the labels, and still a message of one line.
LABELS_LISTED, CHARACTERS_LISTED = 5, 40


def split_labels(cell: str, categories: Collection[str] = ()) -> tuple[str, ...]:
    """Read a cell such as `a|b` or `["a", "b"]` as its distinct labels, in order.

    `none`, `无` and `[]` mean "of no category" and give no label, as an empty cell does. A cell
    that is exactly the name of one of the `categories` is always that one label.

    >>> split_labels("price | service"), split_labels('["price"]'), split_labels("none")
    (('price', 'service'), ('price',), ())
    """
    cell = cell.strip()
    if cell in categories:
        return (cell,)
    labels = dict.fromkeys(filter(None, map(str.strip, _names_in(cell))))
    return tuple(
        label
        for label in labels
        if _spelling(label) not in NONE_NAMES or meanings([label], categories)[label]
    )


def meanings(typed: Iterable[str], categories: Iterable[str]) -> dict[str, list[str]]:
    """For each typed label, the categories with that label, or else those whose path ends with it.

    Letter case, character width and spaces around a slash do not matter.
    """
    whole: dict[str, list[str]] = defaultdict(list)
    ending_with: dict[str, list[str]] = defaultdict(list)
    tree = categories if isinstance(categories, CategoryTree) else CategoryTree()
    for category in sorted(categories):
        path = tree.path_of(category)
        whole[_spelling(category)].append(category)
        for start in range(1, len(path)):
            ending_with[_spelling(label_of(path[start:]))].append(category)
    return {label: whole[_spelling(label)] or ending_with[_spelling(label)] for label in typed}


class LabelReader:
    """Reads the cells of one result, and any gold labels for it, as comparable label sets.

    Args:
        predicted: The result's column `predicted`.
        paths: The model's categories, if they are known.
        level: Cut every label down to this many names.
        other: The label that the model gives to rows of no category, if it has one.

    >>> reader = LabelReader(["sport/tennis|money", ""])
    >>> reader.read_gold(["Tennis", "none", ""])
    [('sport/tennis',), (), None]
    """

    def __init__(
        self,
        predicted: Iterable[str],
        paths: Collection[CategoryPath] = (),
        level: int | None = None,
        other: str | None = None,
    ) -> None:
        if level is not None:
            check_whole("level", level, least=1)
        self.level, self.other = level, other
        self.tree = CategoryTree(paths)
        sets = list(map(self._split_predicted, set(predicted)))
        self.tree = self.tree.including(sorted(set[str]().union(*sets)))
        # A multi-label result may list a parent beside its child. Gold labels then imply it too.
        self._implied = {
            parent
            for labels in sets
            for label in labels
            for parent in self.tree.lineage(label)[:-1]
            if parent in labels
        }

    def read_predicted(self, cells: Sequence[str]) -> list[LabelSet]:
        return _map_distinct(lambda cell: self.as_set(self._split_predicted(cell)), cells)

    def read_gold(self, cells: Sequence[str], empty_is_none: bool = False) -> list[LabelSet | None]:
        """An empty cell gives None, which means "not known", unless `empty_is_none` is set."""
        categories = set(self.tree)
        typed = {cell: split_labels(cell, categories) for cell in set(cells)}
        found = meanings(
            {name for names in typed.values() for name in names} - categories, self.tree
        )
        meant = {name: labels[0] for name, labels in found.items() if len(labels) == 1}

        def read(cell: str) -> LabelSet | None:
            if not (cell.strip() or empty_is_none):
                return None
            return self.as_set([meant.get(name, name) for name in typed[cell]] or self.none)

        return _map_distinct(read, cells)

    @property
    def none(self) -> LabelSet:
        """The right answer for a row of no category."""
        return () if self.other is None else (self.other,)

    def as_set(self, labels: Iterable[str]) -> LabelSet:
        """The labels with the parents that they imply, cut down to the level."""
        given = set(labels)
        given |= self._implied.intersection(
            node for own in given for node in self.tree.lineage(own)
        )
        return tuple(sorted({self.tree.at_level(label, self.level) for label in given}))

    def _split_predicted(self, cell: str) -> list[str]:
        return [cell] if cell in self.tree else list(filter(None, cell.split(LABEL_SEPARATOR)))


def join_labels(labels: Iterable[str]) -> str:
    return LABEL_SEPARATOR.join(labels)


def list_labels(labels: Iterable[str]) -> str:
    """The first few labels, for a message."""
    ordered = sorted(labels)
    listed = ", ".join(repr(label[:CHARACTERS_LISTED]) for label in ordered[:LABELS_LISTED])
    rest = len(ordered) - LABELS_LISTED
    return f"{listed} and {rest:,} more" if rest > 0 else listed


def _names_in(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        # pandas writes a column of lists to CSV in Python's own notation: ['a', 'b'].
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return [str(item) for item in parse(cell) if item is not None]
    return re.split("[|｜]", cell)


def _spelling(label: str) -> str:
    """A slash may also be typed as in the keyword file, with a backslash before it."""
    return re.sub(r" ?\\?/ ?", "/", " ".join(normalise_text(label).split()))


def _map_distinct(function: Callable[[str], Value], cells: Sequence[str]) -> list[Value]:
    """A column has many rows but few distinct cells, so each of those is read only once."""
    value_of = {cell: function(cell) for cell in set(cells)}
    return list(map(value_of.__getitem__, cells))
