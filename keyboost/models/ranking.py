"""From probabilities to labels: the best few, or an ancestor where the model is unsure."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyboost.base.arrays import Bools, Floats, Ints
from keyboost.categories.tree import CategoryPath, ancestor_table, label_of, parents_of

Ranking = list[tuple[str, float]]
NO_LABEL = -1
# Shares that reach a threshold on paper may sum to just under it.
ROUNDING = 1e-6


class Decisions(NamedTuple):
    """One item for each text. The numbers are positions in `Ranker.names`, or NO_LABEL."""

    labels: Ints  # the likeliest, where a text has several
    confidence: Floats
    runners_up: Ints
    predicted: NDArray[np.object_]  # the labels as a result has them

    @classmethod
    def join(cls, parts: "list[Decisions]") -> "Decisions":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Ranker:
    """Gives each text one label, or none where "no category" is likelier than any label.

    Args:
        paths: The category of each column of the probabilities, sorted.
        other: The label, if any, that stands for no category.
        label_all: Whether every text with evidence must get a label.
    """

    def __init__(
        self, paths: list[CategoryPath], other: str | None = None, label_all: bool = False
    ) -> None:
        self.paths, self.other, self.label_all = paths, other, label_all
        parents = sorted(parents_of(paths))
        self.labels = [label_of(path) for path in paths]
        # The labels, then their other ancestors, then "" where NO_LABEL points.
        nodes = dict.fromkeys([*paths, *parents])
        self.names = np.array([*map(label_of, nodes), ""], dtype=object)
        number_of = {node: number for number, node in enumerate(nodes)}
        self._parent_numbers = np.array([number_of[parent] for parent in parents], np.intp)

    @staticmethod
    def none_probability(probabilities: Floats) -> Floats:
        """Shape (texts,): the probability that no label applies."""
        none: Floats = np.maximum(1 - probabilities.sum(axis=1), 0)
        return none

    def top(self, probabilities: Floats, top_n: int | None, min_confidence: float) -> list[Ranking]:
        """For each text, its `top_n` likeliest labels, or [] if it is of no category."""
        best = np.argsort(-probabilities, axis=1, kind="stable")[:, : top_n or 1]
        labels, chances = self._back_off(probabilities, best, min_confidence)
        labels[self._is_none(probabilities)] = NO_LABEL
        pairs = zip(self.names[labels].ravel().tolist(), chances.ravel().tolist(), strict=True)
        rankings = list(map(list, zip(*[pairs] * best.shape[1], strict=True)))
        for row in np.flatnonzero((labels != best).any(axis=1)).tolist():
            chance_of = dict(reversed(rankings[row]))
            names = dict.fromkeys(name for name, _ in rankings[row] if name)
            rankings[row] = [(name, chance_of[name]) for name in names]
        return rankings

    def top_of(self, probabilities: Floats, top_n: int | None, min_confidence: float) -> Ranking:
        """`top` for one text, where plain lists beat arrays."""
        if min_confidence:
            return self.top(probabilities[np.newaxis], top_n, min_confidence)[0]
        chances = probabilities.tolist()
        best = sorted(range(len(chances)), key=chances.__getitem__, reverse=True)[: top_n or 1]
        if 1 - sum(chances) > chances[best[0]]:
            return []
        return [(self.labels[label], chances[label]) for label in best if chances[label]]

    def decide(
        self, probabilities: Floats, min_confidence: float, held_out: Floats | None = None
    ) -> Decisions:
        """The best two labels. For training rows, `held_out` says how sure the best one is."""
        rows = np.arange(len(probabilities))
        best = probabilities.argmax(axis=1)
        others = probabilities.copy()
        others[rows, best] = 0
        second = others.argmax(axis=1)
        judged = probabilities if held_out is None else held_out
        labels, confidence = self._back_off(judged, best[:, np.newaxis], min_confidence)
        labels, confidence = labels[:, 0], confidence[:, 0]
        is_none = self._is_none(probabilities) & (probabilities[rows, best] > 0)
        labels[is_none], confidence[is_none] = NO_LABEL, self.none_probability(judged[is_none])
        # Where the best label was given up, it is the runner-up.
        runners_up = np.where(others[rows, second] > 0, second, NO_LABEL)
        runners_up = np.where((labels != best) & (judged[rows, best] > 0), best, runners_up)
        return Decisions(labels, confidence, runners_up, self.names[labels])

    def _is_none(self, probabilities: Floats) -> Bools:
        is_none: Bools = self.none_probability(probabilities) > probabilities.max(axis=1)
        return is_none

    def _back_off(self, probabilities: Floats, best: Ints, least: float) -> tuple[Ints, Floats]:
        """Move each of `best` (texts, n) up to the first node whose subtree reaches `least`."""
        chances = np.take_along_axis(probabilities, best, axis=1)
        labels = np.where((chances > 0) & (chances >= least - ROUNDING), best, NO_LABEL)
        for ancestors in self._ancestors[::-1] if least else ():
            # Paths are sorted, so each subtree is one stretch of columns.
            is_first = np.diff(ancestors, prepend=-2) != 0
            subtrees = np.add.reduceat(probabilities, np.flatnonzero(is_first), axis=1)
            mass = np.take_along_axis(subtrees, (np.cumsum(is_first) - 1)[best], axis=1)
            reached = (labels == NO_LABEL) & (chances > 0) & (ancestors[best] >= 0)
            reached &= mass >= least - ROUNDING
            labels = np.where(reached, self._parent_numbers[ancestors[best]], labels)
            chances = np.where(reached, np.minimum(mass, 1), chances)
        return labels, np.where(labels == NO_LABEL, 0, chances)

    @cached_property
    def _ancestors(self) -> Ints:
        return np.array(ancestor_table(self.paths), np.intp)
