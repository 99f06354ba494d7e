"""Which labels moved where between two results for one corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keyboost.categories.labels import LabelSet, join_labels


class Move(NamedTuple):
    before: str  # "" is no label, and several labels are joined by |
    after: str
    rows: int
    first_row: int  # from 1


class Gain(NamedTuple):
    """The change in accuracy, over the rows whose gold labels are known."""

    accuracy_before: float
    accuracy_after: float
    fixed: int  # wrong before, right after
    broken: int


@dataclass(frozen=True)
class Comparison:
    changed: int
    moves: list[Move]  # the largest first
    sizes: dict[str, tuple[int, int]]  # before and after, for each label whose rows changed
    gain: Gain | None


def compare(
    before: Sequence[LabelSet],
    after: Sequence[LabelSet],
    gold: Sequence[LabelSet | None] | None = None,
) -> Comparison:
    """Compare two results row by row. A `LabelReader` gives their labels in this form."""
    rows_of: dict[tuple[LabelSet, LabelSet], list[int]] = {}
    for row, (old, new) in enumerate(zip(before, after, strict=True), 1):
        if old != new:
            rows_of.setdefault((old, new), []).append(row)
    moves = [
        Move(join_labels(old), join_labels(new), len(rows), rows[0])
        for (old, new), rows in rows_of.items()
    ]
    old_sizes, new_sizes = (
        Counter(label for labels in result for label in labels or [""])
        for result in (before, after)
    )
    touched = {label for old, new in rows_of for label in set(old or [""]) ^ set(new or [""])}
    return Comparison(
        changed=sum(move.rows for move in moves),
        moves=sorted(moves, key=lambda move: -move.rows),
        sizes={label: (old_sizes[label], new_sizes[label]) for label in sorted(touched)},
        gain=_gain(before, after, gold) if gold else None,
    )


def _gain(
    before: Sequence[LabelSet], after: Sequence[LabelSet], gold: Sequence[LabelSet | None]
) -> Gain:
    rows = zip(before, after, gold, strict=True)
    outcomes = Counter(
        (old == truth, new == truth) for old, new, truth in rows if truth is not None
    )
    kept, fixed, broken = outcomes[True, True], outcomes[False, True], outcomes[True, False]
    return Gain(
        (kept + broken) / outcomes.total(), (kept + fixed) / outcomes.total(), fixed, broken
    )
