"""Scores in the table that scikit-learn's `classification_report` has made familiar."""

from __future__ import annotations

from typing import TYPE_CHECKING

from keyboost.cli.tables import format_table

if TYPE_CHECKING:
    from keyboost.insight.scores import Measures, Scores

# Two, as in scikit-learn, would hide the gain from a better keyword or two.
DECIMALS = 4


def format_scores(scores: Scores) -> str:
    rows = [
        ["", "precision", "recall", "f1-score", "support"],
        [],
        *(_row(label, measures) for label, measures in scores.categories.items()),
        [],
        ["accuracy", "", "", f"{scores.accuracy:.{DECIMALS}f}", str(scores.rows)],
        _row("macro avg", scores.macro),
        _row("weighted avg", scores.weighted),
    ]
    counts = {
        "Rows with no label, counted as wrong": scores.unlabelled,
        "Rows with no gold label, left out": scores.without_gold,
    }
    remarks = "".join(f"\n{name}: {count:,}" for name, count in counts.items() if count)
    return format_table(rows, left=()) + (remarks and f"\n{remarks}")


def _row(name: str, measures: Measures) -> list[str]:
    *ratios, support = measures
    return [name, *(f"{ratio:.{DECIMALS}f}" for ratio in ratios), str(support)]
