"""All that can be said of a result from its labels, and from what the user compares it with."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import align, at_level
from keyboost.categories.sheets import Entry
from keyboost.files import Result
from keyboost.insight.audit import Audit, estimate_accuracy
from keyboost.insight.comparison import Comparison, compare
from keyboost.insight.confidence import confidence_in
from keyboost.insight.scores import Scores, score
from keyboost.models.classifier import Classifier

logger = logging.getLogger(__name__)

# Rows spread through two results, whose texts show whether they are for one corpus.
ROWS_CHECKED = 1_000


class Mistake(NamedTuple):
    row: int  # from 1
    text: str
    gold: str
    predicted: str
    confidence: float | None


@dataclass(frozen=True)
class Report:
    result: Result
    level: int | None
    gold: Sequence[str] | None  # Both are spelt alike and cut to the level.
    predicted: Sequence[str]
    scores: Scores | None
    comparison: Comparison | None
    audit: Audit | None

    @property
    def source(self) -> str:
        return self.result.corpus.table.source

    def sizes(self) -> dict[str, int]:
        """The rows of each label, the largest first. "" is no label."""
        return dict(Counter(self.predicted).most_common())

    def wrong_rows(self) -> list[int]:
        if self.gold is None:
            raise KeyboostError(
                f"{self.source} has no gold labels to find errors by; "
                "give --gold-column COLUMN or --gold FILE"
            )
        pairs = enumerate(zip(self.gold, self.predicted, strict=True))
        return [row for row, (truth, label) in pairs if truth and truth != label]

    def mistakes(self, classifier: Classifier | None = None) -> list[Mistake]:
        """A text result holds no confidence, so that takes its model."""
        rows, texts = self.wrong_rows(), self.result.corpus.texts
        confidence = confidence_in(self.result, rows, classifier)
        assert self.gold is not None
        return [
            Mistake(row + 1, texts[row], self.gold[row], self.predicted[row], confidence.get(row))
            for row in rows
        ]

    def to_data(self) -> dict[str, Any]:
        """Plain data for JSON."""
        return {
            "result": self.source,
            "rows": len(self.predicted),
            "level": self.level,
            "sizes": self.sizes(),
            **{part: _plain(getattr(self, part)) for part in ("scores", "comparison", "audit")},
        }


def build_report(
    result: Result,
    gold: Sequence[str] | None = None,
    level: int | None = None,
    against: Result | None = None,
    sheet: Sequence[Entry] | None = None,
) -> Report:
    """`gold` defaults to the result's own gold column. `against` is an earlier result."""
    if not result.predicted:
        raise KeyboostError(f"{result.corpus.table.source} has no rows; expected a result")
    predicted = at_level(result.predicted, level)
    scores = comparison = audit = None
    was_asked_for = gold is not None or result.corpus.options.gold_column
    gold = result.corpus.gold if gold is None else gold
    if gold is not None:
        if not any(gold[len(predicted) :]):  # Blank lines may end a file of labels.
            gold = gold[: len(predicted)]
        try:
            scores = score(gold, result.predicted, level)
        except KeyboostError as error:
            if was_asked_for:
                raise
            # A Toutiao file brings its labels along, even when sorted into other categories.
            logger.warning("there are no scores: %s", error)
        gold = align(gold, result.predicted, level)[0] if scores else None
    if against:
        _check_same_corpus(against, result)
        comparison = compare(at_level(against.predicted, level), predicted, gold)
    if sheet is not None:
        audit = estimate_accuracy(sheet, result.corpus.texts, result.predicted, level)
    return Report(result, level, gold, predicted, scores, comparison, audit)


def _check_same_corpus(one: Result, other: Result) -> None:
    names = f"{one.corpus.table.source} and {other.corpus.table.source}"
    remedy = "expected two results for the same corpus, in the same order"
    rows = len(one.predicted)
    if rows != len(other.predicted):
        raise KeyboostError(f"{names} have {rows:,} and {len(other.predicted):,} rows; {remedy}")
    for row in range(0, rows, rows // ROWS_CHECKED + 1):
        # A text result of a table has the row's other cells around its text.
        words, other_words = (set(result.corpus.texts[row].split()) for result in (one, other))
        if not (words <= other_words or other_words <= words):
            raise KeyboostError(f"{names} have different texts in row {row + 1:,}; {remedy}")


def _plain(value: Any) -> Any:
    """Records become dicts, where `json` would make a list of a named tuple."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
