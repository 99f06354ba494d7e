"""keyboost report"""

from __future__ import annotations

import json
import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from keyboost.cli import arguments
from keyboost.cli.report_text import format_report
from keyboost.insight.dates import DATE_ORDERS, PERIODS

if TYPE_CHECKING:
    from keyboost.insight.report import Report

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", nargs="?", help="default: that of the latest training run")
    add("--model", metavar="MODEL", help="the model that made RESULT; default: the latest run's")
    add("--level", type=int, metavar="N", help="cut every label down to its first N names")

    add = parser.add_argument_group("shares").add_argument
    add("--by", metavar="COLUMN", help="show each category's share for each value of this column")
    add("--period", choices=PERIODS, help="how to group dates; default: chosen from their span")
    add("--date-order", choices=DATE_ORDERS, help="how to read a date such as 1/2/2024")

    add = parser.add_argument_group("scores").add_argument
    add("--gold", metavar="FILE", help="the true labels, one line or cell for each row")
    add(
        "--empty-gold",
        choices=("unknown", "none"),
        help="what an empty gold cell means; default: show both if there are many",
    )
    add("--audit", metavar="SHEET", help="estimate scores and true shares from a review sheet")
    add("--against", metavar="OTHER_RESULT", help="show which labels changed since that result")

    add = parser.add_argument_group("outputs").add_argument
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--shares", metavar="FILE", help="write the counts and shares to a table")
    add("--errors", metavar="FILE", help="write each wrong row to a table")
    add("--html", metavar="FILE", help="write one page with charts, words and examples")
    arguments.add_force(parser)
    arguments.add_reading(parser)


def run(args: Namespace) -> None:
    from keyboost import files
    from keyboost.cli.latest import find_run, open_model
    from keyboost.insight.audit import read_audit
    from keyboost.insight.report import build_report

    given = arguments.read_options(args)
    # With --gold, the gold column and the encoding are that file's.
    of_result = replace(given, gold_column=None, encoding=None) if args.gold else given
    source = find_run(args.result, args.model, of_result)
    outputs = [args.shares, args.errors, args.html]
    files.check_paths([source.result, source.model, args.gold, args.audit, args.against], outputs)
    kinds = [
        files.table_kind("a table of shares", ("category", "rows", "share")),
        files.table_kind("a table of errors", ("row", "text", "gold", "predicted")),
        files.PAGE,
    ]
    for path, kind in zip(outputs, kinds, strict=True):
        files.check_replaceable(path, kind, args.force)
    logger.info("Result: %s", source.result)

    result = files.read_result(source.result, source.reading)
    lacks_confidence = bool(args.errors or args.html) and result.confidence is None
    classifier, summary = open_model(source, result, bool(args.model), lacks_confidence)
    report = build_report(
        result,
        files.read_labels(args.gold, given) if args.gold else None,
        args.level,
        files.read_result(args.against, source.reading) if args.against else None,
        read_audit(args.audit) if args.audit else None,
        model=summary,
        by=args.by,
        period=args.period,
        date_order=args.date_order,
        empty_gold=args.empty_gold,
    )
    report = replace(report, classifier=classifier)

    if args.errors:
        _write_errors(args.errors, report)
    if args.shares:
        files.write_table(args.shares, *(report.by or report.shares).to_table())
        logger.info("Shares: %s", args.shares)
    if args.html:
        _write_page(args.html, report)
    if "-" not in outputs:
        _print(report, args.json)
    _log_remarks(report)
    if lacks_confidence and not classifier:
        logger.warning("confidence is left out, since a text result has none; give --model")


def _log_remarks(report: Report) -> None:
    from keyboost.categories.labels import list_labels

    for notice in report.summary.notices:
        logger.warning("in training, %s", notice.message)
    if report.scores and report.scores.never_predicted:
        missed = list_labels(report.scores.never_predicted)
        logger.warning("no row got the gold label %s; check the names and --level", missed)
    if not (report.scores or report.audit):
        logger.info("For scores, give --gold-column, --gold or --audit")
    elif report.summary.taxonomy is None:
        logger.info("To compare with the keywords alone, give --model a model from keyboost train")


def _write_errors(path: str, report: Report) -> None:
    from keyboost.files import write_table
    from keyboost.insight.report import Mistake

    mistakes = report.mistakes()
    write_table(path, Mistake._fields, mistakes)
    logger.info("Errors: %s (%s rows)", path, f"{len(mistakes):,}")


def _write_page(path: str, report: Report) -> None:
    from keyboost.files import write_text
    from keyboost.insight.page import render_page

    write_text(path, render_page(report) + "\n")
    logger.info("Page: %s", path)


def _print(report: Report, as_json: bool) -> None:
    from keyboost.files import write_text

    if as_json:  # JSON is UTF-8, whatever the console's encoding.
        write_text("-", json.dumps(report.to_data(), indent=2, ensure_ascii=False) + "\n")
    else:
        print(format_report(report))
