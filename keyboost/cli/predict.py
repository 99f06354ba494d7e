"""keyboost predict"""

from __future__ import annotations

import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from keyboost.base.errors import KeyboostError
from keyboost.cli import arguments
from keyboost.cli.tables import NO_LABEL, format_table

if TYPE_CHECKING:
    from keyboost.models.classifier import Classifier, Explanation

logger = logging.getLogger(__name__)

MOST_REASONS = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file from keyboost train or keyboost refine")
    add("texts", metavar="TEXT", nargs="*", default=[], help="with none, read --input")
    add("--input", metavar="FILE", help="any corpus; default: lines from standard input")
    add("--output", metavar="FILE", help="any result format; default: lines to standard output")
    add(
        "--top",
        type=int,
        metavar="N",
        help="print the N best labels with their probabilities; with --output, add them as columns",
    )
    add("--explain", action="store_true", help="print the keywords and terms behind each label")
    add(
        "--with",
        dest="others",
        action="append",
        default=[],
        metavar="OTHER_MODEL",
        help="average with another model of the same categories; repeatable",
    )
    arguments.add_min_confidence(parser)
    arguments.add_jobs(parser)
    arguments.add_force(parser)
    arguments.add_reading(parser)


def run(args: Namespace) -> None:
    from keyboost.models.classifier import Classifier

    prints_rankings = bool(args.texts or args.explain or (args.top is not None and not args.output))
    if args.texts and args.input:
        raise KeyboostError("both TEXT and --input were given; give one of them")
    if args.output and prints_rankings:
        raise KeyboostError(
            "--output writes the result of --input; "
            "for TEXT or --explain, redirect standard output with >"
        )
    if not args.texts and args.input is None and (not sys.stdin or sys.stdin.isatty()):
        raise KeyboostError("there is no text; give TEXT or --input FILE, or pipe lines in")
    classifier = Classifier(args.model, *args.others, jobs=args.jobs)
    top_n = args.top

    if args.texts:
        for name in filter(os.path.isfile, args.texts):
            logger.warning("%s is taken as a text; to label that file, give --input", name)
        rankings = [classifier.predict_text(t, top_n, args.min_confidence) for t in args.texts]
        _print_rankings(classifier, args.texts, rankings, args.explain)
        return

    from keyboost import files

    source, reading = "-" if args.input is None else args.input, arguments.read_options(args)
    files.check_paths([source, args.model, *args.others], [args.output or "-"])
    if prints_rankings:
        for batch in files.stream_corpus(source, reading):
            rankings = classifier.predict_texts(batch.texts, top_n, args.min_confidence)
            _print_rankings(classifier, batch.texts, rankings, args.explain)
    else:
        classifier.label_file(
            source,
            args.output or "-",
            args.min_confidence,
            reading,
            top_n=args.top,
            force=args.force,
        )


def _print_rankings(
    classifier: Classifier, texts: list[str], rankings: list[list[tuple[str, float]]], explain: bool
) -> None:
    """One line for each text: the text, then each label and its probability, separated by tabs."""
    for text, ranking in zip(texts, rankings, strict=True):
        # A multi-label model has reasons for each label. Any other explains its one answer.
        labels: list[str | None] = [label for label, _ in ranking if classifier.multi_label]
        explanations = [classifier.explain(text, own) for own in labels or [None] if explain]
        pairs = [f"{label}\t{probability:.4f}" for label, probability in ranking]
        print(" ".join(text.split()), *pairs or [""], sep="\t")
        for explanation in explanations:
            print(_format_explanation(explanation, classifier.model.other), end="\n\n")


def _format_explanation(explanation: Explanation, other: str | None) -> str:
    is_other_by_default = explanation.label == other and not explanation.reasons
    if not explanation.probability or is_other_by_default:
        return f"  {explanation.label or NO_LABEL}: no keyword and no known word"
    rows = [["", f"{weight:+.2f}", kind, text] for kind, text, weight in explanation.reasons]
    if rest := explanation.reasons[MOST_REASONS:]:
        weight = sum(reason.weight for reason in rest)
        rows[MOST_REASONS:] = [["", f"{weight:+.2f}", "", f"({len(rest)} more)"]]
    label, rival = explanation.label or "no category", explanation.rival or "no category"
    heading = f"  for {label} (+), against {rival} (-)"
    return f"{heading}\n{format_table(rows, left=(2, 3))}"
