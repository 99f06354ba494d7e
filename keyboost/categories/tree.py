"""A category is a path of names, parent first. Its label is that path written with slashes."""

from collections.abc import Collection, Iterable, Iterator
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

    A label that is also a parent counts as one more leaf under itself.
    """
    parents = sorted(parents_of(paths))
    numbers = {parent: number for number, parent in enumerate(parents)}
    return [
        [numbers.get(path[:depth], -1) if depth <= len(path) else -1 for path in paths]
        for depth in range(1, max(map(len, paths)))
    ]


class CategoryTree:
    """Turns labels back into paths. This is the only place where a label is parsed.

    A label alone is ambiguous, since a category's own name may hold a slash, so the known
    `paths` come first. Any other label is split at each slash.

    >>> tree = CategoryTree([("networks", "TCP/IP")])
    >>> tree.path_of("networks/TCP/IP"), tree.path_of("sport/tennis")
    (('networks', 'TCP/IP'), ('sport', 'tennis'))
    """

    def __init__(self, paths: Collection[CategoryPath] = ()) -> None:
        self._known = {label_of(path): path for path in [*sorted(parents_of(paths)), *paths]}

    def __contains__(self, label: str) -> bool:
        return label in self._known

    def __iter__(self) -> Iterator[str]:
        """The labels of the known categories and of their ancestors."""
        return iter(self._known)

    def path_of(self, label: str) -> CategoryPath:
        return self._known.get(label) or (tuple(label.split("/")) if label else ())

    def including(self, labels: Iterable[str]) -> "CategoryTree":
        """A tree that also knows these labels."""
        return CategoryTree([*map(self.path_of, filter(None, labels)), *self._known.values()])

    def at_level(self, label: str, level: int | None) -> str:
        """The label cut down to its first `level` names. None leaves it whole."""
        return label_of(self.path_of(label)[:level])

    def lineage(self, label: str) -> list[str]:
        """The label's ancestors from the top level down, and then the label itself."""
        path = self.path_of(label)
        return [label_of(path[:depth]) for depth in range(1, len(path) + 1)]
