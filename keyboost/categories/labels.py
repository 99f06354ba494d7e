"""Bringing the user's gold labels and a result's labels to one spelling and one level."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from keyboost.base.checks import check_whole
from keyboost.base.errors import KeyboostError
from keyboost.categories.tree import CategoryPath
from keyboost.text.normalising import normalise_text

NONE_NAMES = ("none", "无")
LABEL_SEPARATOR = "|"  # between the labels of one row
# Enough to recognise the labels, and still a message of one line.
LABELS_LISTED, CHARACTERS_LISTED = 5, 40


def split_labels(cell: str, categories: Collection[str] = ()) -> tuple[str, ...]:
    """Read a cell such as `a|b` or `["a", "b"]` as its distinct labels, in order.

    `none`, `无` and `[]` mean "of no category" and give no label, as an empty cell does. A cell
    that is exactly the name of one of the `categories` is always that one label.
    """
    cell = cell.strip()
    if cell in categories:
        return (cell,)
    names = re.split("[|｜]", cell)
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            names = list(map(str, json.loads(cell)))
    labels = dict.fromkeys(filter(None, map(str.strip, names)))
    return tuple(
        label
        for label in labels
        if label.casefold() not in NONE_NAMES or meanings([label], categories)[label]
    )


def at_level(labels: Sequence[str], level: int | None) -> Sequence[str]:
    """Each label cut down to its first `level` names."""
    if level is None:
        return labels
    check_whole("level", level, least=1)
    cut = {label: "/".join(label.split("/")[:level]) for label in set(labels)}
    return list(map(cut.__getitem__, labels))


def with_ancestors(labels: Iterable[str]) -> set[str]:
    paths = [label.split("/") for label in set(labels) if label]
    return {"/".join(path[:depth]) for path in paths for depth in range(1, len(path) + 1)}


def spell_out(gold: Sequence[str], categories: Iterable[str]) -> Sequence[str]:
    """Give each gold label the whole path of the one category that ends with it, if one does."""
    known = with_ancestors(categories)
    inexact = set(gold) - known - {""}
    if not inexact:
        return gold
    found = meanings(inexact, known)
    path_of = {label: paths[0] for label, paths in found.items() if len(paths) == 1}
    return [path_of.get(label, label) for label in gold]


def meanings(typed: Iterable[str], categories: Iterable[str]) -> dict[str, list[str]]:
    """For each typed label, the categories spelled so, or else those whose path ends so."""
    ending_with: dict[CategoryPath, list[str]] = defaultdict(list)
    for category in sorted(categories):
        names = _normalised_names(category)
        for start in range(len(names)):
            ending_with[names[start:]].append(category)

    def meaning(names: CategoryPath) -> list[str]:
        whole = [
            category for category in ending_with[names] if _normalised_names(category) == names
        ]
        return whole or ending_with[names]

    return {label: meaning(_normalised_names(label)) for label in typed}


def align(
    gold: Sequence[str], predicted: Sequence[str], level: int | None = None
) -> tuple[Sequence[str], Sequence[str]]:
    """Both lists, such that a row is right where they are equal."""
    if len(gold) != len(predicted):
        raise KeyboostError(
            f"there are {len(gold):,} gold labels for {len(predicted):,} rows; "
            "expected one for each row, in order, and an empty one where it is not known"
        )
    return at_level(spell_out(gold, predicted), level), at_level(predicted, level)


def list_labels(labels: Iterable[str]) -> str:
    """The first few, for a message."""
    ordered = sorted(labels)
    listed = ", ".join(repr(label[:CHARACTERS_LISTED]) for label in ordered[:LABELS_LISTED])
    rest = len(ordered) - LABELS_LISTED
    return f"{listed} and {rest:,} more" if rest > 0 else listed


def _normalised_names(label: str) -> CategoryPath:
    return tuple(name.strip() for name in normalise_text(label).split("/"))
