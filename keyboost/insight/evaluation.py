"""Scoring a result against a column of gold labels, beside the keyword search."""

from collections.abc import Sequence
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.categories.labels import LabelReader, LabelSet
from keyboost.insight.scores import Scores, check_comparable, score_sets
from keyboost.models.summary import ModelSummary

EMPTY_GOLD = ("unknown", "none")
# From this share of empty gold cells on, their meaning can change the scores a great deal.
MANY_EMPTY = 0.02


class Evaluation(NamedTuple):
    """The scores under one reading of the empty gold cells."""

    empty_gold: str  # one of EMPTY_GOLD
    gold: Sequence[LabelSet | None]  # None where it is not known
    scores: Scores
    keyword_scores: Scores | None  # of the keywords alone, if they are known


def evaluate(
    gold: Sequence[str],
    predicted: Sequence[LabelSet],
    texts: Sequence[str],
    summary: ModelSummary,
    reader: LabelReader,
    empty_gold: str | None = None,
) -> list[Evaluation]:
    """Score under the reading that `empty_gold` names or, if the cells are ambiguous, under both.

    Empty cells are ambiguous when there are many, and no other cell says `none`.
    """
    if empty_gold not in (None, *EMPTY_GOLD):
        raise KeyboostError(f"empty_gold is {empty_gold!r}; expected unknown or none")
    # Someone who wants several labels for a text would let a keyword search give several too.
    several = any(len(labels or ()) > 1 for labels in reader.read_gold(list(set(gold))))
    by_keywords = summary.search(texts, reader, several)

    def under(reading: str) -> Evaluation:
        truths = reader.read_gold(gold, empty_is_none=reading == "none")
        check_comparable(truths, predicted, reader.tree)
        keyword_scores = (
            None if by_keywords is None else score_sets(truths, by_keywords, reader.other)
        )
        return Evaluation(
            reading, truths, score_sets(truths, predicted, reader.other), keyword_scores
        )

    first = under(empty_gold or "unknown")
    has_many_empty = first.scores.without_gold >= MANY_EMPTY * len(gold)
    if empty_gold is None and has_many_empty and reader.none not in first.gold:
        return [first, under("none")]
    return [first]
