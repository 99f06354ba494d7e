"""keyboost report"""

import logging
from argparse import ArgumentParser, Namespace
from collections import Counter

from keyboost.cli import arguments
from keyboost.cli.score_table import format_scores
from keyboost.cli.tables import NO_LABEL, format_table

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", nargs="?", help="default: that of the latest training run")
    add("--gold", metavar="FILE", help="the true labels, one for each row")
    add("--level", type=int, metavar="N", help="cut every label down to its first N names")
    arguments.add_reading(parser)


def run(args: Namespace) -> None:
    from keyboost import files
    from keyboost.cli.latest import find_run
    from keyboost.insight.labels import at_level
    from keyboost.insight.scores import score

    path, _, reading = find_run(args.result, None, arguments.read_options(args))
    files.check_paths([path, args.gold], [])
    logger.info("Result: %s", path)
    result = files.read_result(path, reading)
    gold = files.read_labels(args.gold) if args.gold else result.corpus.gold
    if gold and any(gold):
        print(format_scores(score(gold, result.predicted, args.level)))
        return
    sizes = Counter(at_level(result.predicted, args.level))
    rows = [[k or NO_LABEL, f"{n:,}", f"{n / sizes.total():.1%}"] for k, n in sizes.most_common()]
    print(format_table([["category", "rows", "share"], *rows]))
