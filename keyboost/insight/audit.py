"""The accuracy of a whole result, estimated from a random sample that the user has labelled."""

import logging
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import align, list_labels, spell_out, with_ancestors
from keyboost.categories.sheets import AUDIT, Entry, read_sheet, text_key
from keyboost.files import StrPath, read_table

logger = logging.getLogger(__name__)

Z_95 = 1.959964  # 95% of a normal distribution lies within this many standard deviations.


class Audit(NamedTuple):
    rows: int
    right: int
    accuracy: float
    low: float  # the ends of the 95% interval
    high: float


def read_audit(path: StrPath) -> list[Entry]:
    """A sheet's filled-in audit rows."""
    entries = [entry for entry in read_sheet(path) if entry.is_audit]
    if entries:
        drawn = [cell.strip().lower() for cell in read_table(path).column("purpose")].count(AUDIT)
        if blank := drawn - len(entries):
            logger.warning(
                f"the label is blank in {blank:,} of the {drawn:,} audit rows; "
                "if the hard ones were skipped, the estimate is too high"
            )
    return entries


def estimate_accuracy(
    sheet: Iterable[Entry], texts: Sequence[str], predicted: Sequence[str], level: int | None = None
) -> Audit:
    """Only audit rows count: the sheet's other rows were chosen for being likely to be wrong."""
    entries = [entry for entry in sheet if entry.is_audit]
    if not entries:
        raise KeyboostError(
            "the sheet has no filled-in audit row; write the true category in the column 'label' "
            "of each row whose purpose is 'audit'"
        )
    categories = with_ancestors(predicted)
    answers = spell_out([entry.label for entry in entries], categories)
    if unknown := set(answers) - categories:
        logger.warning(
            "no row of the result is labelled %s, so these audit labels count as errors; "
            "check their spelling",
            list_labels(unknown),
        )
    gold, labels = align(answers, [predicted[row] for row in _find_rows(entries, texts)], level)
    right = sum(truth == label for truth, label in zip(gold, labels, strict=True))
    return Audit(len(entries), right, right / len(entries), *wilson_interval(right, len(entries)))


def wilson_interval(right: int, rows: int) -> tuple[float, float]:
    """Wilson's score interval, which stays sound for few rows and for accuracy near 0 or 1."""
    centre = right + Z_95**2 / 2
    margin = Z_95 * math.sqrt(right * (rows - right) / rows + Z_95**2 / 4)
    scale = rows + Z_95**2
    return max((centre - margin) / scale, 0.0), min((centre + margin) / scale, 1.0)


def _find_rows(entries: list[Entry], texts: Sequence[str]) -> list[int]:
    """Each entry's position: that of its number if the text is still there, else of its text."""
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
