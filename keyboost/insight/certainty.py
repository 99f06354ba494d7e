"""How sure the labels of a result are: averages, a histogram, examples and close calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Ints
from keyboost.categories.labels import LabelSet
from keyboost.categories.tree import CategoryTree
from keyboost.insight.confidence import predictions_for
from keyboost.insight.pairs import Pair
from keyboost.insight.report import Report

UNSURE = 0.7  # A label with less confidence than this counts as unsure.
# Typical examples stand at these places between the least sure row (0) and the surest (1).
TYPICAL_PLACES = (0.8, 0.5)
UNSURE_EXAMPLES = 4
CONFIDENCE_BANDS = 10


class Certainty(NamedTuple):
    mean: float  # of the confidence
    unsure: float  # the share of rows under UNSURE
    without_keyword: float | None  # the share of rows that match no keyword at all, if known


class Example(NamedTuple):
    text: str
    label: str
    confidence: float | None
    runner_up: str
    keywords: str
    gold: LabelSet | None
    is_right: bool | None


class Band(NamedTuple):
    """The labelled rows in one range of confidence."""

    low: float
    high: float
    share: float
    accuracy: float | None  # if any of them has a gold label


class RowFacts:
    """The confidence of every row of a table result, or of a sample of a text result."""

    def __init__(
        self,
        report: Report,
        rows_of: Mapping[LabelSet, list[int]],
        samples: Mapping[LabelSet, list[int]],
    ) -> None:
        self._report, self._texts, self._gold = report, report.result.corpus.texts, report.gold
        chosen = samples if report.result.confidence is None else rows_of
        self._rows = [row for rows in chosen.values() for row in rows]
        self._details = predictions_for(report.result, self._rows, report.classifier)
        self._confidence = np.array(self._details.confidence if self._details else [])
        keywords = self._details.matched_keywords if self._details else []
        self._has_keyword = np.fromiter(map(bool, keywords), bool, len(keywords))
        self._knows_keywords = self._has_keyword.any()
        # The arrays are in the order of `_rows`, so each set of labels is one stretch of them.
        sizes = list(map(len, chosen.values()))
        stretches = np.split(np.arange(len(self._rows)), np.cumsum(sizes)[:-1])
        self._positions = dict(zip(chosen, stretches, strict=True))
        # A sampled row represents this many rows with the same labels.
        self._weights = np.repeat([len(rows_of[s]) / len(chosen[s]) for s in chosen], sizes)

    def certainty(self, sets: Iterable[LabelSet]) -> Certainty | None:
        """Averages over the rows that have any of these sets of labels."""
        positions = self._positions_of(sets)
        if not (self._details and len(positions)):
            return None
        confidence, weights = self._confidence[positions], self._weights[positions]
        columns = [confidence, confidence < UNSURE, ~self._has_keyword[positions]]
        mean, unsure, without_keyword = np.average(columns, axis=1, weights=weights).tolist()
        return Certainty(mean, unsure, without_keyword if self._knows_keywords else None)

    def examples(self, sets: Iterable[LabelSet]) -> tuple[list[Example], list[Example]]:
        """A few typical rows with these sets of labels, and the least sure ones."""
        positions = self._positions_of(sets)
        unsure = positions[:0]
        if self._details:
            positions = positions[np.argsort(self._confidence[positions], kind="stable")]
            # A row without evidence has no confidence at all, and is not a close call.
            confidence = self._confidence[positions]
            unsure = positions[(confidence > 0) & (confidence < UNSURE)]
        seen = {""}

        def take(candidates: Ints, count: int) -> list[Example]:
            found: list[Example] = []
            for position in candidates:
                if (text := self._texts[self._rows[position]].strip()) not in seen:
                    seen.add(text)
                    found.append(self._example(position))
                if len(found) == count:
                    break
            return found

        starts = [int(place * len(positions)) for place in TYPICAL_PLACES]
        typical = [example for start in starts for example in take(positions[start:], 1)]
        return typical, take(unsure, UNSURE_EXAMPLES)

    def bands(self) -> list[Band]:
        positions = self._positions_of(filter(None, self._positions))
        if not (self._details and len(positions)):
            return []
        numbers = (self._confidence[positions] * CONFIDENCE_BANDS).astype(int)
        outcomes = [self._is_right(self._rows[position]) for position in positions.tolist()]
        rows, with_gold, right = (
            np.bincount(
                numbers.clip(max=CONFIDENCE_BANDS - 1),
                self._weights[positions] * counted,
                CONFIDENCE_BANDS,
            ).tolist()
            for counted in (1, [each is not None for each in outcomes], list(map(bool, outcomes)))
        )
        return [
            Band(
                band / CONFIDENCE_BANDS,
                (band + 1) / CONFIDENCE_BANDS,
                rows[band] / sum(rows),
                right[band] / with_gold[band] if with_gold[band] else None,
            )
            for band in range(CONFIDENCE_BANDS)
        ]

    def rivals(self, tree: CategoryTree) -> list[Pair]:
        """Each label with each runner-up, in either order, by their number of unsure rows."""
        if not self._details:
            return []
        unsure = np.flatnonzero((self._confidence > 0) & (self._confidence < UNSURE))
        counts: dict[tuple[str, str], float] = defaultdict(float)
        example_of: dict[tuple[str, str], int] = {}
        for position, weight in zip(unsure.tolist(), self._weights[unsure].tolist(), strict=True):
            label, rival = self._details.predicted[position], self._details.runner_up[position]
            if rival:
                keeps_order = self._report.is_multi_label or label > rival
                pair = (label, rival) if keeps_order else (rival, label)
                counts[pair] += weight
                example_of.setdefault(pair, self._rows[position])
        return [
            Pair(*pair, round(counts[pair]), self._texts[example_of[pair]])
            for pair in sorted(counts, key=lambda pair: -counts[pair])
            if pair[1] not in tree.lineage(pair[0])  # A row that backed off to its parent.
        ]

    def _positions_of(self, sets: Iterable[LabelSet]) -> Ints:
        return np.concatenate([np.zeros(0, np.intp), *map(self._positions.__getitem__, sets)])

    def _is_right(self, row: int) -> bool | None:
        truth = self._gold[row] if self._gold else None
        return None if truth is None else truth == self._report.predicted[row]

    def _example(self, position: int) -> Example:
        row, details = self._rows[position], self._details
        return Example(
            self._texts[row],
            self._report.result.predicted[row],
            (details.confidence[position] or None) if details else None,
            details.runner_up[position] if details else "",
            details.matched_keywords[position] if details else "",
            self._gold[row] if self._gold else None,
            self._is_right(row),
        )
