"""From each label's own probability to the set of labels that a text gets."""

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
        if self.other is not None:
            is_right[:, self.labels.index(self.other)] = 1  # It follows from the rest.
        confidence = is_right.prod(axis=1) * probabilities.any(axis=1)

        rows, labels = self._likeliest_first(probabilities, applies)
        is_first = np.diff(rows, prepend=-1) > 0
        best = np.full(len(probabilities), NO_LABEL)
        best[rows[is_first]] = labels[is_first]
        predicted = self.names[best]
        for row, name in zip(rows[~is_first].tolist(), self.names[labels[~is_first]], strict=True):
            predicted[row] += LABEL_SEPARATOR + name

        left_out = probabilities * ~applies
        runners_up = np.where(left_out.any(axis=1), left_out.argmax(axis=1), NO_LABEL)
        return Decisions(best, confidence, runners_up, predicted)

    def _applies(self, probabilities: Floats, min_confidence: float) -> Bools:
        applies: Bools = probabilities >= max(min_confidence, THRESHOLD) - ROUNDING
        if self.other is not None:
            other = self.labels.index(self.other)
            applies[:, other] = False
            applies[:, other] = ~applies.any(axis=1)
        return applies

    @staticmethod
    def _likeliest_first(probabilities: Floats, is_listed: Bools) -> tuple[Ints, Ints]:
        rows, labels = np.nonzero(is_listed)
        order = np.lexsort((-probabilities[rows, labels], rows))
        return rows[order], labels[order]


def with_parents(probabilities: Floats, paths: list[CategoryPath]) -> Floats:
    """Make each label at least as likely as the labels under it, in place. `paths` are sorted."""
    column_of = {path: column for column, path in enumerate(paths)}
    for column, path in reversed(list(enumerate(paths))):
        ancestors = (column_of.get(path[:depth]) for depth in range(1, len(path)))
        for ancestor in (own for own in ancestors if own is not None):
            np.maximum(
                probabilities[:, ancestor], probabilities[:, column], out=probabilities[:, ancestor]
            )
    return probabilities
