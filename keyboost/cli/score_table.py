"""Scores in the layout of scikit-learn's `classification_report`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from keyboost.cli.tables import format_table

if TYPE_CHECKING:
    from keyboost.insight.scores import Measures, Scores

# Two decimals, as in scikit-learn, would hide the gain from a better keyword or two.
DECIMALS = 4


def format_scores(scores: Scores, keyword_scores: Scores | None = None) -> str:
    """The table of scores. `keyword_scores` adds a column with the F1 of the keywords alone."""

    def row(name: str, measures: Measures, baseline: Measures | None) -> list[str]:
        *ratios, support = measures
        return [name, *map(_ratio, ratios), str(support), _ratio(baseline.f1 if baseline else 0)]

    other = keyword_scores or scores
    accuracy = "exact match" if scores.multi_label else "accuracy"
    shows_micro = scores.multi_label or scores.of_no_category
    rows = [
        ["", "precision", "recall", "f1-score", "support", "keywords alone"],
        [],
        *(row(label, own, other.categories.get(label)) for label, own in scores.categories.items()),
        [],
        [accuracy, "", "", _ratio(scores.accuracy), str(scores.rows), _ratio(other.accuracy)],
        *([row("micro avg", scores.micro, other.micro)] if shows_micro else []),
        row("macro avg", scores.macro, other.macro),
        row("weighted avg", scores.weighted, other.weighted),
    ]
    counts = {
        "Rows of some category that got no label, counted as wrong": scores.unlabelled,
        "Rows that are truly of no category": scores.of_no_category,
        "Rows with no gold label, left out": scores.without_gold,
    }
    remarks = "".join(f"\n{name}: {count:,}" for name, count in counts.items() if count)
    table = format_table(rows if keyword_scores else [cells[:-1] for cells in rows], left=())
    return table + (remarks and f"\n{remarks}")


def _ratio(value: float) -> str:
    return f"{value:.{DECIMALS}f}"
