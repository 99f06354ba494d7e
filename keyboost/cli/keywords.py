"""keyboost keywords"""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from keyboost.base.errors import KeyboostError
from keyboost.categories.tree import label_of
from keyboost.cli import arguments
from keyboost.cli.tables import excerpt, format_table

if TYPE_CHECKING:
    from keyboost.insight.keyword_advice import Advice
    from keyboost.insight.keyword_checks import KeywordCheck
    from keyboost.insight.topics import MissedTopic, Topic

logger = logging.getLogger(__name__)

DEFAULT_TOPICS = 12
EXAMPLE_CHARACTERS = 69


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("keywords", metavar="KEYWORDS", nargs="?", help="leave it out to draft a keyword file")
    add("corpus", metavar="CORPUS", help="any corpus that keyboost train reads")
    add(
        "--output", metavar="FILE", help="write the keyword file with the suggestions, or the draft"
    )
    add("--topics", type=int, metavar="N", help=f"topics to draft; default: {DEFAULT_TOPICS}")
    for option in ("--multi-label", "--label-all", "--leaves-only"):
        add(option, action="store_true", help="as for keyboost train")
    arguments.add_jobs(parser)
    arguments.add_force(parser)
    arguments.add_reading(parser)
    arguments.add_text(parser)


def run(args: Namespace) -> None:
    from keyboost import files
    from keyboost.categories.taxonomy import keyword_file_text, parse_taxonomy
    from keyboost.files.paths import extension
    from keyboost.insight import keyword_advice

    if args.keywords is not None and args.topics is not None:
        raise KeyboostError("--topics drafts a keyword file from CORPUS alone; leave out KEYWORDS")
    if args.keywords is None and (args.multi_label or args.label_all):
        raise KeyboostError(
            "--multi-label and --label-all are for checking keywords; give KEYWORDS"
        )
    files.check_paths([args.keywords, args.corpus, args.stop_words, args.user_dict], [args.output])
    files.check_replaceable(args.output, files.KEYWORD_FILE, args.force)
    # Lines with ### are recognised in CSV and TSV, but could not be read back from other tables.
    is_delimited = args.output and extension(args.output) in (".csv", ".tsv")
    if args.output and not is_delimited and files.table_format(args.output):
        raise KeyboostError(f"--output writes lines of text; give {args.output} the extension .txt")
    reading, settings = arguments.read_options(args), arguments.training_settings(args)

    if args.keywords is None:
        texts = files.read_corpus(args.corpus, reading).texts
        count = DEFAULT_TOPICS if args.topics is None else args.topics
        topics = keyword_advice.draft_topics(texts, count, **settings)
        report = "\n\n".join(_format_topic(topic, len(texts)) for topic in topics)
        keyword_file = keyword_advice.drafted_file(topics)
    else:
        original = keyword_file_text(args.keywords)
        taxonomy = parse_taxonomy(original, args.keywords, args.leaves_only)
        texts = files.read_corpus(args.corpus, reading).texts
        advice = keyword_advice.advise(taxonomy, texts, **settings)
        report = _format_advice(advice)
        keyword_file = keyword_advice.extended_file(original, advice)

    if args.output:  # It is written first, since the report's reader may stop early (`| head`).
        files.write_text(args.output, keyword_file)
        logger.info("Keyword file: %s", args.output)
    if args.output != "-":
        print(report)


def _format_advice(advice: Advice) -> str:
    header = ["", "keyword", "category", "hits", "conflicts", "mostly with", "agreement", "else"]
    suggestions = [
        [label_of(path), " ".join(one.word + "?" * (not one.is_safe) for one in found) or "(none)"]
        for path, found in advice.suggestions.items()
    ]
    topics = [_format_topic(one.topic, advice.texts, _outcome(one)) for one in advice.missed_topics]
    coverage = advice.matched / advice.texts
    sections = [
        f"Keywords: they match {advice.matched:,} of {advice.texts:,} texts ({coverage:.1%})",
        format_table([header, *map(_check_row, advice.checks)], left=(0, 1, 2, 5, 7)),
        "Topics that the keywords miss" + ("" if topics else ": none"),
        *topics,
        "Suggested keywords, ? where less certain"
        + (" (if a topic needs a category, add it first)" if topics else ""),
        format_table(suggestions, left=(0, 1)),
    ]
    return "\n\n".join(sections)


def _outcome(missed: MissedTopic) -> str:
    if not missed.label:
        return ", of no category"
    return f"; {missed.label_share:.0%} go to {missed.label}, {missed.reach:.0%} by a keyword"


def _check_row(check: KeywordCheck) -> list[str]:
    return [
        "dead" if check.dead else "doubtful" if check.doubtful else "",
        check.keyword,
        check.category,
        f"{check.hits:,}",
        f"{check.conflicts:,}",
        check.conflicts_with,
        "-" if check.agreement is None else f"{check.agreement:.0%}",
        check.instead,
    ]


def _format_topic(topic: Topic, corpus_size: int, remark: str = "") -> str:
    size = f"about {round(topic.share * corpus_size):,} texts ({topic.share:.1%})"
    examples = (f"  > {excerpt(text, EXAMPLE_CHARACTERS)}" for text in topic.examples)
    return "\n".join([" ".join(topic.words), f"  {size}{remark}", *examples])
