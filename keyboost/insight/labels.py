"""Bringing the user's gold labels and a result's labels to one spelling and one level."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from keyboost.checks import check_whole
from keyboost.errors import KeyboostError

# Enough to recognise the labels, and still a message of one line.
LABELS_LISTED, CHARACTERS_LISTED = 5, 40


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


def spell_out(gold: Sequence[str], categories: Iterable[str]) -> list[str]:
    """Give each gold label the whole path of the one category that ends with it, if one does."""
    known = with_ancestors(categories)
    ending_with: dict[str, list[str]] = defaultdict(list)
    for category in known:
        names = category.casefold().split("/")
        for start in range(len(names)):
            ending_with["/".join(names[start:])].append(category)

    def whole_path(label: str) -> str:
        matches = ending_with[label.casefold()]
        return matches[0] if label not in known and len(matches) == 1 else label

    path_of = {label: whole_path(label) for label in set(gold)}
    return list(map(path_of.__getitem__, gold))


def align(
    gold: Sequence[str],
    predicted: Sequence[str],
    level: int | None = None,
    categories: Iterable[str] = (),
) -> tuple[Sequence[str], Sequence[str]]:
    """Both lists, such that a row is right where they are equal.

    `categories` may name more of the tree than the predictions do.
    """
    if len(gold) != len(predicted):
        raise KeyboostError(
            f"there are {len(gold):,} gold labels for {len(predicted):,} rows; "
            "expected one for each row, in order, and an empty one where it is not known"
        )
    return at_level(spell_out(gold, {*predicted, *categories}), level), at_level(predicted, level)


def list_labels(labels: Iterable[str]) -> str:
    """The first few, for a message."""
    ordered = sorted(labels)
    listed = ", ".join(repr(label[:CHARACTERS_LISTED]) for label in ordered[:LABELS_LISTED])
    rest = len(ordered) - LABELS_LISTED
    return f"{listed} and {rest:,} more" if rest > 0 else listed
