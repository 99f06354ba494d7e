"""A report as one HTML page that needs no network and runs no script."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import jinja2

from keyboost.insight.overview import survey
from keyboost.insight.report import Report
from keyboost.insight.scores import Scores
from keyboost.models.classifier import Classifier

# Beyond this, a matrix is wider than the page and takes a browser seconds to lay out.
MOST_IN_MATRIX = 70
PAIRS_SHOWN = 12
TEXT_CHARACTERS_SHOWN = 200


class Pair(NamedTuple):
    """Rows that have one label here and another there, with the text of one."""

    source: str
    target: str
    rows: int
    example: str


def render_page(report: Report, classifier: Classifier | None = None) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("keyboost.insight"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, percent="{:.1%}".format, excerpt=_excerpt)
    return environment.get_template("page.html").render(
        title=Path(report.source).name,
        report=report,
        overview=survey(report, classifier),
        has_model=classifier is not None,
        matrix_labels=_matrix_labels(report.scores) if report.scores else [],
        confusions=_confusions(report),
        moves=_moves(report),
    )


def _excerpt(text: str) -> str:
    return text[:TEXT_CHARACTERS_SHOWN] + "…" * (len(text) > TEXT_CHARACTERS_SHOWN)


def _matrix_labels(scores: Scores) -> list[str]:
    """All the labels or, of very many, those that take part in the most errors."""
    errors = Counter(dict.fromkeys(scores.categories, 0))
    for truth, labels in scores.confusion.items():
        for label, rows in labels.items():
            if label not in ("", truth):
                errors.update({truth: rows, label: rows})
    return sorted(label for label, _ in errors.most_common(MOST_IN_MATRIX))


def _confusions(report: Report) -> list[Pair]:
    if report.gold is None:
        return []
    rows = report.wrong_rows()
    pairs = [(report.gold[row], report.predicted[row]) for row in rows]
    texts = report.result.corpus.texts
    return [
        Pair(*pair, count, texts[rows[pairs.index(pair)]])
        for pair, count in Counter(pairs).most_common(PAIRS_SHOWN)
    ]


def _moves(report: Report) -> list[Pair]:
    moves = report.comparison.moves[:PAIRS_SHOWN] if report.comparison else []
    texts = report.result.corpus.texts
    return [Pair(move.before, move.after, move.rows, texts[move.first_row - 1]) for move in moves]
