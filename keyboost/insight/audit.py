"""The quality of a whole result, estimated from a random sample that the user has labelled."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import LabelReader, LabelSet, list_labels
from keyboost.categories.sheets import AUDIT, Entry, read_sheet, text_key
from keyboost.files import StrPath, read_table
from keyboost.insight.intervals import Estimate, Tally, estimate_rate

logger = logging.getLogger(__name__)

# A simple random sample strays this many standard deviations about once in a thousand draws.
MOST_DEVIATIONS = 3.3


class AuditedRow(NamedTuple):
    row: int  # its position in the result, from 0
    gold: LabelSet
    weight: float  # in proportion to the rows of the corpus that it represents


class Precision(NamedTuple):
    rows: int  # the audited rows that were given the label
    right: int
    estimate: Estimate


class Audit(NamedTuple):
    """`rows` and `right` are plain counts. Every rate is weighted to represent the corpus."""

    rows: int
    right: int
    accuracy: float
    low: float  # the ends of the accuracy's 95% interval
    high: float
    precision: float  # micro-averaged over the real categories, as are recall and f1
    recall: float
    f1: float
    categories: dict[str, Precision]  # each label that was given to an audited row, sorted


def read_audit(path: StrPath) -> list[Entry]:
    """Read the filled-in audit rows of a review sheet."""
    entries = [entry for entry in read_sheet(path) if entry.is_audit]
    if entries:
        drawn = [cell.strip().lower() for cell in read_table(path).column("purpose")].count(AUDIT)
        if blank := drawn - len(entries):
            logger.warning(
                f"the label is blank in {blank:,} of the {drawn:,} audit rows, which are left out; "
                "write none for a row of no category, and do not skip hard rows, which would "
                "make the estimates too high"
            )
    return entries


def locate_audit(
    sheet: Iterable[Entry], texts: Sequence[str], predicted: Sequence[LabelSet], reader: LabelReader
) -> list[AuditedRow]:
    """Find a sheet's audit rows in a result. Its other rows are not a random sample."""
    entries = [entry for entry in sheet if entry.is_audit]
    if not entries:
        raise KeyboostError(
            "the sheet has no filled-in audit row; write the true category, or none, in the "
            "column 'label' of each row whose purpose is 'audit'"
        )
    if 0 < (unweighted := sum(entry.weight is None for entry in entries)) < len(entries):
        raise KeyboostError(
            f"{unweighted:,} of the {len(entries):,} audit rows have no number in the column "
            "'weight'; restore it as keyboost review wrote it, and do not add audit rows by hand"
        )
    answers = [labels or () for labels in reader.read_gold([entry.label for entry in entries])]
    if unknown := {label for labels in answers for label in labels if label not in reader.tree}:
        logger.warning(
            "no row of the result is labelled %s, so these audit labels count as errors; "
            "check their spelling",
            list_labels(unknown),
        )
    rows = _find_rows(entries, texts)
    if unweighted:
        _check_proportions(rows, texts, predicted)
    return list(map(AuditedRow, rows, answers, [entry.weight or 1.0 for entry in entries]))


def score_audit(
    audited: Sequence[AuditedRow], predicted: Sequence[LabelSet], other: str | None = None
) -> Audit:
    """Estimate the scores of a whole result. `predicted` has one item for each audited row."""
    exact: list[tuple[bool, float]] = []
    outcomes_of: dict[str, list[tuple[bool, float]]] = defaultdict(list)
    right = given = true = 0.0
    for (_, gold, weight), labels in zip(audited, predicted, strict=True):
        exact.append((gold == labels, weight))
        for label in labels:
            outcomes_of[label].append((label in gold, weight))
        right += weight * len(set(gold) & set(labels) - {other})
        given += weight * len(set(labels) - {other})
        true += weight * len(set(gold) - {other})

    def summarise(outcomes: list[tuple[bool, float]]) -> Precision:
        successes = sum(success for success, _ in outcomes)
        return Precision(len(outcomes), successes, estimate_rate(Tally.of(outcomes)))

    overall = summarise(exact)
    return Audit(
        overall.rows,
        overall.right,
        *overall.estimate,
        precision=right and right / given,
        recall=right and right / true,
        f1=right and 2 * right / (given + true),
        categories={label: summarise(outcomes_of[label]) for label in sorted(outcomes_of)},
    )


def _check_proportions(
    rows: list[int], texts: Sequence[str], predicted: Sequence[LabelSet]
) -> None:
    """Without weights the rows must be a simple random sample, which a stratified one is not."""
    sizes = Counter(compress(predicted, map(str.strip, texts)))
    for labels, size in sizes.most_common(1):
        share, found = size / sizes.total(), sum(predicted[row] == labels for row in rows)
        deviation = math.sqrt(len(rows) * share * (1 - share))
        if abs(found - len(rows) * share) > MOST_DEVIATIONS * deviation + 1:
            logger.warning(
                f"the commonest answer has {share:.0%} of the result but {found / len(rows):.0%} "
                "of the audit, so the estimates are biased; if the sheet had a column 'weight', "
                "restore it"
            )


def _find_rows(entries: list[Entry], texts: Sequence[str]) -> list[int]:
    """Find each entry at its row number if its text is still there, and else by its text."""
    position_of: dict[str, int] = {}

    def find(entry: Entry) -> int:
        key = text_key(entry.text)
        if entry.row and 0 < entry.row <= len(texts) and text_key(texts[entry.row - 1]) == key:
            return entry.row - 1
        if not position_of:
            position_of.update((text_key(text), position) for position, text in enumerate(texts))
        if key not in position_of:
            raise KeyboostError(
                f"the audit text {entry.text[:40]!r} is not in the result; expected a result for "
                "the corpus that the sheet was drawn from, with the same text columns"
            )
        return position_of[key]

    return list(map(find, entries))
