"""A report as text for a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from keyboost.cli.score_table import format_scores
from keyboost.cli.tables import NO_LABEL, excerpt, format_table

if TYPE_CHECKING:
    from keyboost.insight.audit import Audit
    from keyboost.insight.comparison import Comparison
    from keyboost.insight.report import Report

MOVES_SHOWN, EXAMPLE_CHARACTERS = 15, 30


def format_report(report: Report) -> str:
    parts = [format_scores(report.scores) if report.scores else _format_sizes(report.sizes())]
    if report.comparison:
        parts += _format_comparison(report.comparison, report.result.corpus.texts)
    if report.audit:
        parts.append(_format_audit(report.audit))
    return "\n\n".join(parts)


def _format_sizes(sizes: dict[str, int]) -> str:
    total = sum(sizes.values())
    rows = [[label or NO_LABEL, f"{n:,}", f"{n / total:.1%}"] for label, n in sizes.items()]
    return format_table([["category", "rows", "share"], *rows, [], ["total", f"{total:,}", ""]])


def _format_comparison(comparison: Comparison, texts: Sequence[str]) -> list[str]:
    changed = comparison.changed
    summary = f"Labels changed: {changed:,} of {len(texts):,} ({changed / len(texts):.1%})"
    if not changed:
        return [summary]
    if gain := comparison.gain:
        summary += (
            f"\nAccuracy: {gain.accuracy_before:.1%} before, {gain.accuracy_after:.1%} after "
            f"({gain.fixed:,} fixed, {gain.broken:,} broken)"
        )
    sizes = [
        [label or NO_LABEL, f"{before:,}", f"{after:,}", f"{after - before:+,}"]
        for label, (before, after) in comparison.sizes.items()
    ]
    moves = [
        [old or NO_LABEL, new or NO_LABEL, f"{rows:,}", excerpt(texts[row - 1], EXAMPLE_CHARACTERS)]
        for old, new, rows, row in comparison.moves[:MOVES_SHOWN]
    ]
    if rest := comparison.moves[MOVES_SHOWN:]:
        moves.append([f"({len(rest):,} more)", "", f"{sum(move.rows for move in rest):,}", ""])
    return [
        summary,
        format_table([["category", "before", "after", "change"], *sizes]),
        format_table([["from", "to", "rows", "example"], *moves], left=(0, 1, 3)),
    ]


def _format_audit(audit: Audit) -> str:
    return (
        f"Audit: {audit.right:,} of {audit.rows:,} random rows are right\n"
        f"Accuracy: {audit.accuracy:.1%} (95% interval: {audit.low:.1%} to {audit.high:.1%})"
    )
