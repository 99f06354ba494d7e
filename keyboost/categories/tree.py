"""Categories as paths from the root, parent first."""

from collections.abc import Iterable
from typing import TypeAlias

CategoryPath: TypeAlias = tuple[str, ...]


def label_of(path: CategoryPath) -> str:
    return "/".join(path)


def is_under(path: CategoryPath, ancestor: CategoryPath) -> bool:
    """Whether `path` is `ancestor` itself or lies below it."""
    return path[: len(ancestor)] == ancestor


def parents_of(paths: Iterable[CategoryPath]) -> set[CategoryPath]:
    """Every ancestor of any of the paths."""
    return {path[:depth] for path in paths for depth in range(1, len(path))}


def ancestor_table(paths: list[CategoryPath]) -> list[list[int]]:
    """For each depth and each label, a number for its ancestor there, or -1 if it has none.

    A label that is also a parent stands as one more leaf under itself.
    """
    parents = sorted(parents_of(paths))
    numbers = {parent: number for number, parent in enumerate(parents)}
    return [
        [numbers.get(path[:depth], -1) if depth <= len(path) else -1 for path in paths]
        for depth in range(1, max(map(len, paths)))
    ]
