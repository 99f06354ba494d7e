"""Which labels moved where between two results for one corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Move(NamedTuple):
    before: str  # "" is no label
    after: str
    rows: int
    first_row: int  # from 1


class Gain(NamedTuple):
    """Over the rows that have a gold label."""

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
    before: Sequence[str], after: Sequence[str], gold: Sequence[str] | None = None
) -> Comparison:
    """The labels are compared as they are spelt; see `labels.align`."""
    rows_of: dict[tuple[str, str], list[int]] = {}
    for row, (old, new) in enumerate(zip(before, after, strict=True), 1):
        if old != new:
            rows_of.setdefault((old, new), []).append(row)
    moves = [Move(*pair, len(rows), rows[0]) for pair, rows in rows_of.items()]
    old_sizes, new_sizes = Counter(before), Counter(after)
    touched = sorted({label for pair in rows_of for label in pair})
    return Comparison(
        changed=sum(move.rows for move in moves),
        moves=sorted(moves, key=lambda move: -move.rows),
        sizes={label: (old_sizes[label], new_sizes[label]) for label in touched},
        gain=_gain(before, after, gold) if gold and any(gold) else None,
    )


def _gain(before: Sequence[str], after: Sequence[str], gold: Sequence[str]) -> Gain:
    rows = zip(before, after, gold, strict=True)
    outcomes = Counter((old == truth, new == truth) for old, new, truth in rows if truth)
    kept, fixed, broken = outcomes[True, True], outcomes[False, True], outcomes[True, False]
    return Gain(
        (kept + broken) / outcomes.total(), (kept + fixed) / outcomes.total(), fixed, broken
    )
