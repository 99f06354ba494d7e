"""A report as text for a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from keyboost.cli.score_table import format_scores
from keyboost.cli.share_table import format_groups, format_shares
from keyboost.cli.tables import NO_LABEL, excerpt, format_table
from keyboost.insight.figures import interval, percent

if TYPE_CHECKING:
    from keyboost.insight.audit import Audit
    from keyboost.insight.comparison import Comparison
    from keyboost.insight.evaluation import Evaluation
    from keyboost.insight.report import Report

MOVES_SHOWN, EXAMPLE_CHARACTERS = 15, 30


def format_report(report: Report) -> str:
    parts = _format_evaluations(report.evaluations)
    shows_shares = report.audit or not (report.scores or report.by)
    if shows_shares:
        parts.append(format_shares(report.shares))
    if report.by:
        parts += format_groups(report.by)
    if (shows_shares or report.by) and not report.audit:
        parts.append(
            "These are counts of predictions, so errors bias them. --audit corrects the shares."
        )
    if report.comparison:
        parts += _format_comparison(report.comparison, report.result.corpus.texts)
    if report.audit:
        parts += _format_audit(report.audit, report.keyword_audit)
    return "\n\n".join(parts)


def _format_evaluations(evaluations: Sequence[Evaluation]) -> list[str]:
    tables = [format_scores(each.scores, each.keyword_scores) for each in evaluations]
    if len(evaluations) < 2:
        return tables
    rows = [["an empty cell means", "labels from", "accuracy", "precision", "recall", "macro F1"]]
    for each in evaluations:
        for name, scores in (("the result", each.scores), ("keywords alone", each.keyword_scores)):
            if scores:
                ratios = (scores.accuracy, *scores.micro[:2])
                rows.append(
                    [each.empty_gold, name, *map(percent, ratios), f"{scores.macro.f1:.4f}"]
                )
    first = evaluations[0].scores
    return [
        f"The gold cell is empty in {first.without_gold:,} of {len(evaluations[0].gold):,} rows. "
        "The scores depend on what that means:",
        format_table(rows, left=(0, 1)),
        "If it means that the label is not known (--empty-gold unknown):",
        tables[0],
        "If it means that the row is of no category (--empty-gold none):",
        tables[1],
    ]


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


def _format_audit(audit: Audit, keyword_audit: Audit | None) -> list[str]:
    precisions = [["category", "audited", "right", "precision", "95% interval"]]
    for label, (rows, right, (value, low, high)) in audit.categories.items():
        precisions.append([label, f"{rows:,}", f"{right:,}", percent(value), interval(low, high)])
    overall = [["labels from", "accuracy", "precision", "recall", "micro F1"]]
    for name, each in (("the result", audit), ("keywords alone", keyword_audit)):
        if each:
            ratios = (each.accuracy, each.precision, each.recall)
            overall.append([name, *map(percent, ratios), f"{each.f1:.4f}"])
    return [
        format_table(precisions),
        format_table(overall),
        f"Audit: {audit.right:,} of {audit.rows:,} random rows are right\n"
        f"Accuracy: {percent(audit.accuracy)} (95% interval: {interval(audit.low, audit.high)}), "
        "estimated for the whole result",
    ]
