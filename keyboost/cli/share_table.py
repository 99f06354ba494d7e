"""Each category's share as tables for a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from keyboost.cli.tables import NO_LABEL, display_width, excerpt, format_table
from keyboost.insight.figures import interval, percent

if TYPE_CHECKING:
    from keyboost.insight.shares import Group, Shares

LINE_WIDTH, NAME_CHARACTERS = 120, 30
GROUPS_SHOWN = 60


def format_shares(shares: Shares) -> str:
    """The shares in the whole result."""
    (whole,) = shares.groups
    rows = [["category", "rows", "share", "corrected", "95% interval"]]
    for label in shares.labels:
        rows.append(
            [label or NO_LABEL, f"{whole.counts.get(label, 0):,}", percent(whole.share(label))]
        )
        if estimate := whole.corrected.get(label):
            rows[-1] += [percent(estimate.value), interval(estimate.low, estimate.high)]
    rows += [[], ["total", f"{whole.rows:,}", "", "", ""]]
    return format_table([cells[: 5 if whole.corrected else 3] for cells in rows])


def format_groups(shares: Shares) -> list[str]:
    """The shares in each group, with the groups as columns."""
    groups = shares.main_groups(GROUPS_SHOWN)

    def counted(group: Group, label: str) -> str:
        return f"{group.counts.get(label, 0):,} {percent(group.share(label)):>6}"

    def corrected(group: Group, label: str) -> str:
        estimate = group.corrected.get(label)
        return f"{percent(estimate.value)} ({interval(*estimate[1:])})" if estimate else "-"

    by = f"{shares.column!r}" + (f", by {shares.period}" if shares.period else "")
    parts = [f"Rows and shares for each value of {by}"]
    parts += _tables(shares.labels, groups, counted, "total", lambda group: f"{group.rows:,}{'':7}")
    if shares.is_corrected:
        parts.append("The same shares, corrected by each group's audit rows, with 95% intervals")
        parts += _tables(shares.labels, groups, corrected, "audited", lambda g: f"{g.audited:,}")
    if len(groups) < len(shares.groups):
        parts.append(
            f"These are the {'latest' if shares.period else 'largest'} {len(groups)} of "
            f"{len(shares.groups):,} groups. --shares FILE writes them all."
        )
    return parts


def _tables(
    labels: Sequence[str],
    groups: Sequence[Group],
    cell: Callable[[Group, str], str],
    footer: str,
    footer_cell: Callable[[Group], str],
) -> Iterator[str]:
    """As many tables as it takes to keep each within the width of a line."""
    names = ["category", *(label or NO_LABEL for label in labels), footer]
    blocks = [[names]]
    for group in groups:
        name = excerpt(group.name, NAME_CHARACTERS) or "(empty)"
        column = [name, *(cell(group, label) for label in labels), footer_cell(group)]
        width = sum(max(map(display_width, cells)) + 2 for cells in [*blocks[-1], column])
        if width > LINE_WIDTH and len(blocks[-1]) > 1:
            blocks.append([names])
        blocks[-1].append(column)
    return (format_table(list(zip(*columns, strict=True))) for columns in blocks)
