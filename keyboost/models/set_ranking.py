"""From each label's own probability to the set of labels that a text gets."""

from functools import cached_property

import numpy as np

from keyboost.base.arrays import Bools, Floats, Ints
from keyboost.categories.labels import LABEL_SEPARATOR
from keyboost.categories.tree import CategoryPath
from keyboost.models.ranking import NO_LABEL, ROUNDING, Decisions, Ranker, Ranking

# A label applies from this probability on. The best threshold for F1 is half the F1 reached, which
# is under one half (Lipton, Elkan and Narayanaswamy, 2014).
THRESHOLD = 0.4


class SetRanker(Ranker):
    """Gives each text every label that is likely enough."""

    @staticmethod
    def none_probability(probabilities: Floats) -> Floats:
        none: Floats = (1 - probabilities).prod(axis=1)
        return none

    def top(self, probabilities: Floats, top_n: int | None, min_confidence: float) -> list[Ranking]:
        """For each text, the labels that apply, or else the `top_n` likeliest."""
        if top_n is None:
            is_listed = self._applies(probabilities, min_confidence)
        else:
            is_listed = (probabilities > 0) & (probabilities >= min_confidence - ROUNDING)
        rows, labels = self._likeliest_first(probabilities, is_listed)
        chances = probabilities[rows, labels].tolist()
        pairs = list(zip(self.names[labels].tolist(), chances, strict=True))
        ends = np.cumsum(is_listed.sum(axis=1)).tolist()
        return [pairs[start:end][:top_n] for start, end in zip([0, *ends], ends, strict=False)]

    def top_of(self, probabilities: Floats, top_n: int | None, min_confidence: float) -> Ranking:
        return self.top(probabilities[np.newaxis], top_n, min_confidence)[0]

    def decide(
        self, probabilities: Floats, min_confidence: float, held_out: Floats | None = None
    ) -> Decisions:
        """The confidence is the whole set's. The runner-up is the likeliest label left out."""
        applies = self._applies(probabilities, min_confidence)
        judged = probabilities if held_out is None else held_out
        is_right = np.where(applies, judged, 1 - judged)
        # A parent follows from its child, and `other` from all the rest.
        for child, parent in parent_pairs(self.paths):
            is_right[applies[:, child], parent] = 1
        is_right[:, self._is_other] = 1
        confidence = is_right.prod(axis=1) * probabilities.any(axis=1)

        rows, labels = self._likeliest_first(probabilities, applies)
        is_first = np.diff(rows, prepend=-1) > 0
        best = np.full(len(probabilities), NO_LABEL)
        best[rows[is_first]] = labels[is_first]
        predicted = self.names[best]
        for row, name in zip(rows[~is_first].tolist(), self.names[labels[~is_first]], strict=True):
            predicted[row] += LABEL_SEPARATOR + name

        left_out = probabilities * ~(applies | self._is_other)
        runners_up = np.where(left_out.any(axis=1), left_out.argmax(axis=1), NO_LABEL)
        return Decisions(best, confidence, runners_up, predicted)

    def _applies(self, probabilities: Floats, min_confidence: float) -> Bools:
        applies: Bools = probabilities >= max(min_confidence, THRESHOLD) - ROUNDING
        if self.label_all and not min_confidence:
            applies |= (probabilities > 0) & (
                probabilities == probabilities.max(axis=1, keepdims=True)
            )
        applies[:, self._is_other] = ~applies[:, ~self._is_other].any(axis=1, keepdims=True)
        return applies

    @cached_property
    def _is_other(self) -> Bools:
        return np.array([label == self.other for label in self.labels])

    @staticmethod
    def _likeliest_first(probabilities: Floats, is_listed: Bools) -> tuple[Ints, Ints]:
        rows, labels = np.nonzero(is_listed)
        order = np.lexsort((-probabilities[rows, labels], rows))
        return rows[order], labels[order]


def with_parents(probabilities: Floats, paths: list[CategoryPath]) -> Floats:
    """Make each label at least as likely as the labels under it, in place."""
    for child, parent in parent_pairs(paths):
        probabilities[:, parent] = np.maximum(probabilities[:, parent], probabilities[:, child])
    return probabilities


def parent_pairs(paths: list[CategoryPath]) -> list[tuple[int, int]]:
    """The column of each label with that of each of its ancestors that is a label too."""
    column_of = {path: column for column, path in enumerate(paths)}
    return [
        (column, column_of[path[:depth]])
        for path, column in column_of.items()
        for depth in range(1, len(path))
        if path[:depth] in column_of
    ]
