"""Options that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from keyboost.settings import FEATURES, METHODS, SEGMENTATIONS, SEGMENTERS, Options

if TYPE_CHECKING:
    from keyboost.files import ReadOptions


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the input").add_argument
    add(
        "--text-column",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a name or a number from 1; repeat it to join columns",
    )
    add("--gold-column", metavar="COLUMN", help="the true labels; never read as text")
    add("--no-header", action="store_true", help="the table's first row is data")
    add("--encoding", metavar="NAME", help="such as gbk or cp1252; default: detected")


def read_options(args: Namespace) -> ReadOptions:
    from keyboost.files import ReadOptions

    return ReadOptions(tuple(args.text_column), args.gold_column, not args.no_header, args.encoding)


def add_text(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("from text to terms").add_argument
    add("--features", choices=FEATURES, help="default: both (classic: words)")
    add("--segmentation", choices=SEGMENTATIONS, help="default: fine")
    add("--segmenter", choices=SEGMENTERS, help="default: rjieba; whitespace for text already cut")
    add("--user-dict", metavar="FILE", help="more words for the segmenter, in jieba's format")
    add("--stop-words", metavar="FILE", help="words to ignore, one a line")
    add("--min-token-length", type=int, metavar="N", help="ignore shorter words; default: 1")
    for name, rarity, default in (("min", "fewer", "2 (classic: 0.00001)"), ("max", "more", "0.8")):
        text = f"ignore terms in {rarity} texts: a number or a share; default: {default}"
        add(f"--{name}-df", type=float, metavar="X", help=text)


def add_method(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the method").add_argument
    add("--method", choices=METHODS, help="classic is the textbook form")
    add(
        "--no-shrinkage",
        dest="shrinkage",
        action="store_false",
        help="do not share word statistics with parent categories",
    )
    add("--leaves-only", action="store_true", help="a parent's keywords mean some leaf under it")


def add_min_confidence(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=0.0,
        metavar="P",
        help="replace a label under P by its nearest ancestor that reaches P, or by no label",
    )


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="let an output replace a file that keyboost did not write, or that you have edited",
    )


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="threads; default: the cores, up to 4"
    )


def training_settings(args: Namespace) -> dict[str, Any]:
    """The fields of `Options` that the command has and the user gave."""
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    given["progress"] = not args.quiet
    return {name: value for name, value in given.items() if value is not None}
