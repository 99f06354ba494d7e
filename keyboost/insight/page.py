"""A report as one HTML page that needs no network and runs no script."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import jinja2

from keyboost.categories.labels import join_labels
from keyboost.insight import pairs
from keyboost.insight.certainty import UNSURE
from keyboost.insight.figures import interval, percent
from keyboost.insight.model_check import check_model
from keyboost.insight.overview import survey
from keyboost.insight.report import Report
from keyboost.insight.trends import trends
from keyboost.models.classifier import Classifier
from keyboost.models.summary import ModelSummary

TEXT_CHARACTERS_SHOWN = 200
MOST_TRENDS = 35


def render_page(report: Report, classifier: Classifier | None = None) -> str:
    """Write a report as HTML.

    Args:
        report: What `build_report` returns.
        classifier: The model that made the result, if `build_report` was not given it. It adds
            the keywords, the categories that got no row, and the confidence of a text result.

    >>> from keyboost.files import Corpus, Result, Table
    >>> from keyboost.insight.report import build_report
    >>> result = Result(Corpus(Table("result.csv", ["text"], [["cold tea"]])), ["food"])
    >>> "cold tea" in render_page(build_report(result))
    True
    """
    if classifier is not None:
        check_model(report.result, classifier)
        report = replace(report, classifier=classifier, summary=ModelSummary.of(classifier))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("keyboost.insight"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format, percent=percent, excerpt=_excerpt, join_labels=join_labels
    )
    environment.globals.update(interval=interval, unsure_below=UNSURE)
    together = pairs.co_occurrences(report)
    return environment.get_template("page.html").render(
        title=Path(report.source).name,
        report=report,
        overview=survey(report),
        trends=trends(report.by, MOST_TRENDS) if report.by else [],
        confusions=pairs.confusions(report),
        moves=pairs.moves(report),
        together=together,
        together_matrix=_symmetric(together),
        with_several=sum(len(labels) > 1 for labels in report.predicted),
    )


def _excerpt(text: str) -> str:
    return text[:TEXT_CHARACTERS_SHOWN] + "…" * (len(text) > TEXT_CHARACTERS_SHOWN)


def _symmetric(counted: list[pairs.Pair]) -> dict[str, Counter[str]]:
    matrix: dict[str, Counter[str]] = defaultdict(Counter)
    for first, second, rows, _ in counted:
        matrix[first][second] = matrix[second][first] = rows
    return matrix
