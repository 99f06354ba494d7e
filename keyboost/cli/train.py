"""keyboost train"""

import logging
from argparse import ArgumentParser, Namespace

from keyboost.base.errors import KeyboostError
from keyboost.cli import arguments
from keyboost.cli.tables import NO_LABEL, format_table
from keyboost.settings import DEFAULT_ITERS

logger = logging.getLogger(__name__)

MOST_SUSPICIONS = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("keywords", metavar="KEYWORDS", help="one category a line: parent/name###keyword|keyword")
    add("corpus", metavar="CORPUS", help="text lines, a table, a folder, or - for standard input")
    add("result", metavar="OUT", help=".csv, .tsv, .jsonl or .xlsx for a table, else text lines")
    add("model", metavar="MODEL", nargs="?", help="where to save the model")
    add(
        "iters",
        metavar="ITERS",
        nargs="?",
        type=int,
        help=f"rounds of EM; 0 gives the keyword labels alone; default: {DEFAULT_ITERS}",
    )
    add(
        "--labels",
        action="append",
        metavar="SHEET",
        help="your own labels: a review sheet, or a table of texts and labels; repeatable",
    )
    add("--multi-label", action="store_true", help="give a text every label that applies")
    add("--label-all", action="store_true", help="give off-topic rows their nearest category too")
    add("--other", metavar="NAME", help="the label of rows of no category; default: none")
    add(
        "--encoder",
        metavar="NAME_OR_FOLDER",
        help="add a sentence encoder, or auto for a default; needs the extra neural",
    )
    add("--device", help="where the encoder runs; default: a GPU if there is one")
    arguments.add_min_confidence(parser)
    arguments.add_jobs(parser)
    arguments.add_force(parser)
    arguments.add_reading(parser)
    arguments.add_text(parser)
    arguments.add_method(parser)


def run(args: Namespace) -> None:
    from keyboost.cli.latest import Run, remember
    from keyboost.training.diagnosis import notice
    from keyboost.training.runs import train_files

    if args.iters is None and args.model and args.model.isdecimal():
        raise KeyboostError(
            f"MODEL is the number {args.model}; ITERS comes after a model's path, "
            f"as in: {args.result} model.pkl {args.model}"
        )
    reading, settings = arguments.read_options(args), arguments.training_settings(args)
    paths = (args.keywords, args.corpus, args.result, args.model)
    training = train_files(*paths, reading=reading, force=args.force, **settings)
    if args.result != "-":
        remember(Run(args.result, args.model, training.result_reading), training.classifier)

    rows = [
        [label or NO_LABEL, f"{before:,}", f"{after:,}"]
        for label, before, after in training.sizes()
    ]
    logger.info("\n%s\n", format_table([["category", "by keywords", "after EM"], *rows]))
    for suspicion in training.suspicions()[:MOST_SUSPICIONS]:
        logger.warning(notice(suspicion).message)
    logger.info("Result: %s", args.result)
    logger.info("Model: %s", args.model or "not saved")
