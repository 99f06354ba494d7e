"""keyboost refine"""

import logging
from argparse import ArgumentParser, Namespace

from keyboost.cli import arguments
from keyboost.cli.score_table import format_scores
from keyboost.refine.options import BLOCKS, COMBINERS, LEARNER_OPTIONS, LEARNERS, TOKENS

logger = logging.getLogger(__name__)

SETTINGS = ("using", "labels", "seed", "jobs", *LEARNER_OPTIONS)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labelled", metavar="LABELLED", help="a training result, or any table with --gold-column")
    add("output", metavar="MODEL", help="where to save the new model")
    add("--using", choices=LEARNERS, metavar="NAME", help=f"{', '.join(LEARNERS)}; default: linear")
    add("--model", metavar="TEACHER", help="the model behind the result; default: the latest run's")
    add("--labels", action="append", metavar="SHEET", help="your own labels; repeatable")
    add("--test", metavar="FILE", help="score the model on this file's true labels")
    add("--test-gold-column", metavar="COLUMN", help="where that file has them, if not obvious")
    add(
        "--empty-gold",
        choices=("unknown", "none"),
        help="what an empty gold cell means; default: unknown, so the row is left out",
    )
    add("--cv", type=int, metavar="K", help="cross-validate in K folds")
    add("--seed", type=int, metavar="N", help="default: 0")
    arguments.add_jobs(parser)
    arguments.add_force(parser)
    arguments.add_reading(parser)
    arguments.add_text(parser)

    # "resolve" replaces the two that have other defaults in training.
    add = parser.add_argument_group("linear and stack", conflict_handler="resolve").add_argument
    add("--min-df", type=float, metavar="X", help="ignore terms in fewer texts; default: 0.00003")
    add("--max-df", type=float, metavar="X", help="ignore terms in more texts; default: no limit")

    add = parser.add_argument_group("stack").add_argument
    add("--blocks", type=_names, metavar="A,B", help=f"further features: {', '.join(BLOCKS)}")
    add("--combiner", choices=COMBINERS, help="the second layer; default: logistic")

    add = parser.add_argument_group("neural networks").add_argument
    add("--tokens", choices=TOKENS, help="what a network from scratch reads")
    add("--vectors", metavar="FILE", help="start from these vectors, in word2vec's format")
    add("--encoder", metavar="NAME", help="for bert: a Hugging Face model, or its folder")
    add("--device", metavar="NAME", help="cpu, cuda or mps; default: a GPU if there is one")
    add("--epochs", type=int, metavar="N", help="the most passes over the rows")


def run(args: Namespace) -> None:
    from keyboost.cli.latest import find_run, own_model
    from keyboost.refine.runs import refine_files

    source = find_run(args.labelled, args.model, arguments.read_options(args))
    # A gold column is learnt only if it is typed. One that the latest run remembers is for scoring.
    from_gold = args.gold_column is not None
    outcome = refine_files(
        args.labelled,
        args.output,
        reading=source.reading,
        from_gold=from_gold,
        empty_gold=args.empty_gold,
        teacher=args.model if from_gold or args.model else own_model(source),
        test=args.test,
        test_gold_column=args.test_gold_column,
        cv=args.cv,
        force=args.force,
        progress=not args.quiet,
        **{name: getattr(args, name) for name in SETTINGS if getattr(args, name) is not None},
    )

    tables = []
    if outcome.cv_scores:
        truth = "true labels"
        if not outcome.cv_is_against_truth:
            truth = "bootstrapped labels: this is agreement with them, not accuracy"
        tables += [f"{args.cv}-fold cross-validation against the {truth}"]
        tables += [format_scores(outcome.cv_scores)]
    if outcome.test_scores:
        tables += [f"Test on {args.test}", format_scores(outcome.test_scores)]
    if tables:
        print(*tables, sep="\n\n")
    logger.info("Model: %s", args.output)


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listed.split(","))
