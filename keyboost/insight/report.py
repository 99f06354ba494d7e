"""Everything that a result's labels show, alone or beside gold labels, an audit or another run."""

import html
import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import NONE_NAMES, LabelSet, join_labels
from keyboost.categories.sheets import Entry
from keyboost.files import Result
from keyboost.insight.audit import Audit, locate_audit, score_audit
from keyboost.insight.comparison import Comparison, compare
from keyboost.insight.confidence import predictions_for
from keyboost.insight.evaluation import Evaluation, evaluate
from keyboost.insight.model_check import check_model
from keyboost.insight.scores import Scores, check_one_for_each_row
from keyboost.insight.shares import Shares, count_shares, group_rows
from keyboost.models.classifier import Classifier
from keyboost.models.summary import ModelSummary

logger = logging.getLogger(__name__)

# This many rows, spread through two results, are enough to show that they are for one corpus.
ROWS_CHECKED = 1_000


class Mistake(NamedTuple):
    row: int  # from 1
    text: str
    gold: str
    predicted: str
    confidence: float | None


@dataclass(frozen=True, repr=False)
class Report:
    """What `build_report` returns. In a notebook it shows as its page."""

    result: Result
    classifier: Classifier | None
    summary: ModelSummary
    level: int | None
    predicted: Sequence[LabelSet]  # cut down to the level
    is_multi_label: bool
    shares: Shares  # of the whole result
    by: Shares | None  # in each group
    evaluations: list[Evaluation]  # two if the empty gold cells are ambiguous
    comparison: Comparison | None
    audit: Audit | None
    keyword_audit: Audit | None  # the same rows, labelled by the keywords alone

    @property
    def source(self) -> str:
        return self.result.corpus.table.source

    @property
    def scores(self) -> Scores | None:
        return self.evaluations[0].scores if self.evaluations else None

    @property
    def gold(self) -> Sequence[LabelSet | None] | None:
        return self.evaluations[0].gold if self.evaluations else None

    def sizes(self) -> dict[str, int]:
        """The number of rows with each label, the largest first. "" is no label."""
        return dict(self.shares.groups[0].counts)

    def wrong_rows(self) -> list[int]:
        if self.gold is None:
            raise KeyboostError(
                f"{self.source} has no gold labels to find errors by; "
                "give --gold-column COLUMN or --gold FILE"
            )
        pairs = enumerate(zip(self.gold, self.predicted, strict=True))
        return [row for row, (truth, labels) in pairs if truth is not None and truth != labels]

    def mistakes(self, classifier: Classifier | None = None) -> list[Mistake]:
        """The wrong rows. For a text result, the confidence comes from its model."""
        rows, texts, gold = self.wrong_rows(), self.result.corpus.texts, self.gold or []
        details = predictions_for(self.result, rows, classifier or self.classifier)
        chances = details.confidence if details else [None] * len(rows)
        return [
            Mistake(
                row + 1,
                texts[row],
                join_labels(gold[row] or NONE_NAMES[:1]),
                join_labels(self.predicted[row]),
                chance if chance or self.predicted[row] else None,
            )
            for row, chance in zip(rows, chances, strict=True)
        ]

    def to_data(self) -> dict[str, Any]:
        """Plain data for JSON."""
        readings = [
            {"scores": _plain(each.scores), "keyword_scores": _plain(each.keyword_scores)}
            for each in self.evaluations
        ]
        return {
            "result": self.source,
            "rows": len(self.predicted),
            "level": self.level,
            "sizes": self.sizes(),
            "corrected_shares": _plain(self.shares.groups[0].corrected) or None,
            **(readings[0] if readings else {"scores": None, "keyword_scores": None}),
            "if_empty_gold_is_none": readings[1] if len(readings) > 1 else None,
            **{
                part: _plain(getattr(self, part))
                for part in ("by", "comparison", "audit", "keyword_audit")
            },
            "warnings": _plain(list(self.summary.notices)),
        }

    def __repr__(self) -> str:
        return f"<Report on {self.source}: {len(self.predicted):,} rows>"

    def _repr_html_(self) -> str:
        """A frame keeps the page's styles and the notebook's apart."""
        from keyboost.insight.page import render_page

        # Without a base of its own, a link to a section would load the notebook into the frame.
        page = html.escape(
            render_page(self).replace("<head>", '<head><base href="about:srcdoc">', 1)
        )
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:720px;border:0"></iframe>'


def build_report(
    result: Result,
    gold: Sequence[str] | None = None,
    level: int | None = None,
    against: Result | None = None,
    sheet: Sequence[Entry] | None = None,
    *,
    model: Classifier | ModelSummary | None = None,
    by: str | int | None = None,
    period: str | None = None,
    date_order: str | None = None,
    empty_gold: str | None = None,
) -> Report:
    """Count, score and compare the labels of a result.

    Args:
        result: What `files.read_result` returns.
        gold: One cell of true labels for each row. The default is the result's own gold column.
        level: Cut every label down to its first `level` names.
        against: An earlier result for the same corpus.
        sheet: A filled-in review sheet, from `read_audit`.
        model: The model that made the result. It adds the keyword search and training's warnings.
        by: The name or number of a column to group the shares by.
        period: For a column of dates: "day", "week", "month" or "year".
        date_order: For dates such as 1/2/2024: "dmy", "mdy" or "ymd".
        empty_gold: What an empty gold cell means: "unknown" or "none".

    >>> from keyboost.files import Corpus, Table
    >>> table = Table("result.csv", ["text", "shop"], [["cold tea", "A"], ["hello", "B"]])
    >>> report = build_report(Result(Corpus(table), ["food", ""]), ["food", "none"], by="shop")
    >>> report.scores.accuracy, report.by.groups[0].counts
    (1.0, {'food': 1})
    """
    table = result.corpus.table
    if not result.predicted:
        raise KeyboostError(f"{table.source} has no rows; expected a result")
    if by is None and (period or date_order):
        raise KeyboostError("--period and --date-order need a column of dates; give --by COLUMN")
    if classifier := model if isinstance(model, Classifier) else None:
        check_model(result, classifier)
    summary = ModelSummary.of(model) if isinstance(model, Classifier) else model or ModelSummary()
    grouping = None if by is None else group_rows(table, by, period, date_order)
    reader = summary.reader(result.predicted, level)
    predicted = reader.read_predicted(result.predicted)

    evaluations = []
    was_asked_for = gold is not None or result.corpus.options.gold_column
    gold = result.corpus.gold if gold is None else gold
    if gold is not None:
        if not any(gold[len(predicted) :]):  # Blank lines may end a file of labels.
            gold = gold[: len(predicted)]
        try:
            check_one_for_each_row(gold, result.predicted)
            texts = result.corpus.texts if summary.taxonomy else []
            evaluations = evaluate(gold, predicted, texts, summary, reader, empty_gold)
        except KeyboostError as error:
            if was_asked_for:
                raise
            # A Toutiao file has labels of its own, even when it is sorted into other categories.
            logger.warning("there are no scores: %s", error)

    comparison = audit = keyword_audit = None
    if against:
        _check_same_corpus(against, result)
        truths = evaluations[0].gold if evaluations else None
        comparison = compare(reader.read_predicted(against.predicted), predicted, truths)
    texts = [] if sheet is None else result.corpus.texts
    audited = [] if sheet is None else locate_audit(sheet, texts, predicted, reader)
    if audited:
        audit = score_audit(audited, [predicted[each.row] for each in audited], summary.other)
        several = any(len(each.gold) > 1 for each in audited)
        if by_keywords := summary.search([texts[each.row] for each in audited], reader, several):
            keyword_audit = score_audit(audited, by_keywords, summary.other)
    return Report(
        result,
        classifier,
        summary,
        level,
        predicted,
        summary.multi_label or max(map(len, set(predicted))) > 1,
        count_shares(predicted, texts, audited),
        count_shares(predicted, texts, audited, grouping) if grouping else None,
        evaluations,
        comparison,
        audit,
        keyword_audit,
    )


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
    """Convert records to dicts. `json` would write a named tuple as a list."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
