"""keyboost review"""

import logging
from argparse import ArgumentParser, Namespace

from keyboost.cli import arguments
from keyboost.settings import DEFAULT_AUDIT_ROWS, DEFAULT_REVIEW_ROWS

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="a result of keyboost train or keyboost predict")
    add("sheet", metavar="SHEET", help="the sheet to write: .xlsx (with a drop-down) or .csv")
    for name, default, what in (
        ("--rows", DEFAULT_REVIEW_ROWS, "rows that are most worth labelling"),
        ("--audit", DEFAULT_AUDIT_ROWS, "random rows, for keyboost report --audit"),
        ("--seed", 0, "the seed of the random choice"),
    ):
        add(name, type=int, default=default, metavar="N", help=f"{what}; default: {default}")
    add("--model", metavar="MODEL", help="needed for a text result; default: the latest run's")
    arguments.add_force(parser)
    arguments.add_reading(parser)


def run(args: Namespace) -> None:
    from keyboost import files
    from keyboost.categories.sheets import AUDIT
    from keyboost.cli.latest import find_run, open_model
    from keyboost.insight.review import SHEET, choose_rows, label_choices, write_sheet

    source = find_run(args.result, args.model, arguments.read_options(args))
    files.check_paths([source.result, source.model], [args.sheet])
    files.check_replaceable(args.sheet, SHEET, args.force)
    result = files.read_result(source.result, source.reading)
    classifier, summary = open_model(source, result, bool(args.model), result.confidence is None)

    rows = choose_rows(result, classifier, args.rows, args.audit, args.seed, summary.other)
    write_sheet(args.sheet, rows, label_choices(result, summary), args.force)
    audited = sum(row.purpose == AUDIT for row in rows)
    several = "several labels as a|b, and " * summary.multi_label
    logger.info(
        f"Sheet: {args.sheet} ({len(rows) - audited:,} rows to review, {audited:,} to audit)\n"
        f"Fill in the column 'label', also where the prediction is right. Write {several}none for "
        "a row of no category.\nThen give the sheet to train --labels and report --audit"
    )
