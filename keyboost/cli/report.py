"""keyboost report"""

from __future__ import annotations

import json
import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from keyboost.cli import arguments
from keyboost.cli.report_text import format_report

if TYPE_CHECKING:
    from keyboost.insight.report import Report
    from keyboost.models.classifier import Classifier

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", nargs="?", help="default: that of the latest training run")
    add("--gold", metavar="FILE", help="the true labels, one for each row")
    add("--level", type=int, metavar="N", help="cut every label down to its first N names")
    add("--audit", metavar="SHEET", help="estimate accuracy from a review sheet's random rows")
    add("--against", metavar="OTHER_RESULT", help="show which labels moved since that result")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--errors", metavar="FILE", help="write each wrong row to a table")
    add("--html", metavar="FILE", help="write one page with charts, words and examples")
    add("--model", metavar="MODEL", help="for --html and --errors; default: the latest run's")
    arguments.add_force(parser)
    arguments.add_reading(parser)


def run(args: Namespace) -> None:
    from keyboost import files
    from keyboost.categories.labels import list_labels
    from keyboost.cli.latest import find_run
    from keyboost.insight.audit import read_audit
    from keyboost.insight.report import build_report

    given = arguments.read_options(args)
    # With --gold, the gold column and the encoding are that file's.
    of_result = replace(given, gold_column=None, encoding=None) if args.gold else given
    path, model, reading = find_run(args.result, args.model, of_result)
    outputs = [args.errors, args.html]
    files.check_paths([path, model, args.gold, args.audit, args.against], outputs)
    errors_table = files.table_kind("a table of errors", ("row", "text", "gold", "predicted"))
    files.check_replaceable(args.errors, errors_table, args.force)
    files.check_replaceable(args.html, files.PAGE, args.force)
    logger.info("Result: %s", path)

    report = build_report(
        files.read_result(path, reading),
        files.read_labels(args.gold, given) if args.gold else None,
        args.level,
        files.read_result(args.against, reading) if args.against else None,
        read_audit(args.audit) if args.audit else None,
    )
    if report.scores and report.scores.never_predicted:
        missed = list_labels(report.scores.never_predicted)
        logger.warning("no row got the gold label %s; check the names and --level", missed)

    classifier = _open_model(model) if any(outputs) else None
    if args.errors:
        _write_errors(args.errors, report, classifier)
    if args.html:
        _write_page(args.html, report, classifier)
    if "-" not in outputs:
        _print(report, args.json)
    if not (report.scores or report.audit):
        logger.info("For scores, give --gold-column, --gold or --audit")
    if any(outputs) and not classifier and report.result.confidence is None:
        logger.warning("confidence is left out, since a text result has none; give --model")


def _open_model(path: str | None) -> Classifier | None:
    from keyboost.models.classifier import Classifier

    return Classifier(path) if path else None


def _write_errors(path: str, report: Report, classifier: Classifier | None) -> None:
    from keyboost.files import write_table
    from keyboost.insight.report import Mistake

    mistakes = report.mistakes(classifier)
    write_table(path, Mistake._fields, mistakes)
    logger.info("Errors: %s (%s rows)", path, f"{len(mistakes):,}")


def _write_page(path: str, report: Report, classifier: Classifier | None) -> None:
    from keyboost.files import write_text
    from keyboost.insight.page import render_page

    write_text(path, render_page(report, classifier) + "\n")
    logger.info("Page: %s", path)


def _print(report: Report, as_json: bool) -> None:
    from keyboost.files import write_text

    if as_json:  # JSON is UTF-8, whatever the console's encoding.
        write_text("-", json.dumps(report.to_data(), indent=2, ensure_ascii=False) + "\n")
    else:
        print(format_report(report))
