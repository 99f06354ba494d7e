"""Each category's count and share, in the whole result or in each group of its rows."""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.base.frames import make_frame
from keyboost.categories.labels import LabelSet
from keyboost.files import Table
from keyboost.insight.audit import AuditedRow
from keyboost.insight.dates import DATE_ORDERS, PERIODS, choose_period, period_of, read_dates
from keyboost.insight.intervals import Estimate, Tally, estimate_share

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)

# A column with more values holds identifiers or free text. Ten years of days still fit.
MOST_GROUPS = 5_000


class Grouping(NamedTuple):
    column: str
    period: str | None  # for a column of dates
    names: list[str]  # each row's group; "" for an empty cell, or one that is not a date
    positions: dict[str, int]  # each group's place in order; periods without rows leave gaps


@dataclass(frozen=True)
class Group:
    name: str
    position: int
    rows: int
    counts: dict[str, int]  # rows by predicted label; "" is no label
    audited: int  # rows of the audit that fall in this group
    corrected: dict[str, Estimate]  # each label's true share; empty without audited rows

    def share(self, label: str) -> float:
        return self.counts.get(label, 0) / self.rows


@dataclass(frozen=True)
class Shares:
    """A row with several labels counts for each, so a group's shares may sum to more than 1."""

    column: str | None  # None for the whole result, which is then the only group
    period: str | None
    labels: list[str]  # the largest first; "" is no label
    groups: list[Group]

    @property
    def is_corrected(self) -> bool:
        return any(group.corrected for group in self.groups)

    def main_groups(self, most: int) -> list[Group]:
        """The latest periods, or the largest groups, in their usual order."""
        if self.period:
            return self.groups[-most:]
        largest = sorted(self.groups, key=lambda group: -group.rows)[:most]
        return sorted(largest, key=lambda group: group.position)

    def to_table(self) -> tuple[list[str], list[list[object]]]:
        """A header, and one row for each group and category."""
        header = ["category", "rows", "share"]
        header += ["corrected_share", "low", "high"] * self.is_corrected
        rows: list[list[object]] = []
        for group in self.groups:
            for label in self.labels:
                cells = [label, group.counts.get(label, 0), group.share(label)]
                cells += group.corrected.get(label) or [None] * (len(header) - len(cells))
                rows.append(cells if self.column is None else [group.name, *cells])
        if self.column is not None:
            header.insert(0, f"input_{self.column}" if self.column in header else self.column)
        return header, rows

    def to_frame(self) -> DataFrame:
        """The rows of `to_table` as a pandas DataFrame."""
        header, rows = self.to_table()
        return make_frame(rows, header)


def group_rows(
    table: Table, column: str | int, period: str | None = None, date_order: str | None = None
) -> Grouping:
    """Group rows by the value of a column or, if it holds dates, by their period."""
    for name, value, choices in (
        ("period", period, PERIODS),
        ("date_order", date_order, DATE_ORDERS),
    ):
        if value is not None and value not in choices:
            raise KeyboostError(f"{name} is {value!r}; expected one of {', '.join(choices)}")
    name, cells = table.header[table.index(column)], list(map(str.strip, table.column(column)))
    dates = read_dates(cells, name, date_order, required=bool(period or date_order))
    if dates is None:
        positions = {value: n for n, value in enumerate(sorted(set(cells), key=_natural_order))}
    else:
        period = period or choose_period(set(dates.values()))
        if others := [cell for cell in cells if cell and cell not in dates]:
            logger.warning(
                f"the column {name!r} holds no date in {len(others):,} rows, such as "
                f"{others[0][:40]!r}; they are grouped with the empty cells"
            )
        periods = {day: period_of(day, period) for day in set(dates.values())}
        cells = [periods[dates[cell]][0] if cell in dates else "" for cell in cells]
        positions = dict(periods.values())
        if "" in cells:
            positions[""] = max(positions.values()) + 1
    if len(positions) > MOST_GROUPS:
        raise KeyboostError(
            f"the column {name!r} gives {len(positions):,} groups, and the limit is "
            f"{MOST_GROUPS:,}; give --by a column with fewer values, or a longer --period"
        )
    return Grouping(name, period, cells, positions)


def count_shares(
    predicted: Sequence[LabelSet],
    texts: Sequence[str],
    audited: Sequence[AuditedRow] = (),
    grouping: Grouping | None = None,
) -> Shares:
    """Count the predictions in each group, and correct the shares by the audit if there is one.

    >>> count_shares([("a",), ("a", "b"), ()], ["x", "y", "z"]).groups[0].counts
    {'a': 2, '': 1, 'b': 1}
    """
    names = grouping.names if grouping else [""] * len(predicted)
    positions = grouping.positions if grouping else {"": 0}
    counts, sizes = _count(names, predicted), Counter(names)
    totals = Counter[str]()
    for own in counts.values():
        totals.update(own)
    totals.update({label: 0 for row in audited for label in row.gold or [""]})
    labels = sorted(totals, key=lambda label: (-totals[label], label))

    # An audit is drawn from the rows that have text. The others are of no category for certain.
    is_blank = [not text.strip() for text in texts] if audited else []
    blank_names = list(compress(names, is_blank))
    blank_counts = _count(blank_names, list(compress(predicted, is_blank)))
    blank_sizes = Counter(blank_names)
    audited_in: dict[str, list[AuditedRow]] = defaultdict(list)
    for row in audited:
        audited_in[names[row.row]].append(row)

    def correct(name: str, label: str) -> Estimate:
        outcomes: dict[bool, list[tuple[bool, float]]] = {True: [], False: []}
        for row, gold, weight in audited_in[name]:
            outcomes[label in (predicted[row] or [""])].append((label in (gold or [""]), weight))
        given = counts[name][label] - blank_counts[name][label]
        others = sizes[name] - blank_sizes[name] - given
        estimate = estimate_share(
            given / sizes[name],
            Tally.of(outcomes[True]),
            others / sizes[name],
            Tally.of(outcomes[False]),
        )
        certain = 0 if label else blank_sizes[name] / sizes[name]
        return Estimate(*(min(end + certain, 1.0) for end in estimate))

    groups = [
        Group(
            name,
            positions[name],
            sizes[name],
            {label: counts[name][label] for label in labels if counts[name][label]},
            len(audited_in[name]),
            {label: correct(name, label) for label in labels} if audited_in[name] else {},
        )
        for name in sorted(positions, key=positions.__getitem__)
    ]
    column, period = (grouping.column, grouping.period) if grouping else (None, None)
    return Shares(column, period, labels, groups)


def _count(names: Sequence[str], predicted: Sequence[LabelSet]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, labels), rows in Counter(zip(names, predicted, strict=True)).items():
        for label in labels or [""]:
            counts[name][label] += rows
    return counts


def _natural_order(value: str) -> tuple[bool, str, str]:
    """Sort "store 2" before "store 10", and the empty value last."""
    return not value, re.sub(r"\d+", lambda number: number[0].zfill(20), value.casefold()), value
