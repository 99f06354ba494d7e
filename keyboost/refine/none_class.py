"""Rows of no category, for any learner."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.models.model import Model, Reason
from keyboost.models.storage import pack, unpack
from keyboost.refine.examples import NONE_PATH


class NoneClassModel(Model):
    """Makes a learner's model answer as a model from training does.

    Args:
        learnt: The learner's model. If NONE_PATH is one of its categories, that column is dropped,
            so that the probabilities sum to 1 less that of no category.
        other: A label for the texts of no category.
    """

    kind = "none class"

    def __init__(self, learnt: Model, other: str | None) -> None:
        self.learnt, self.other = learnt, other
        self.task, self.gains_from_threads = learnt.task, learnt.gains_from_threads
        self._first = int(NONE_PATH in learnt.paths)
        categories = learnt.paths[self._first :]
        self.paths = categories if other is None else sorted([*categories, (other,)])

    def probabilities(self, texts: Sequence[str]) -> Floats:
        probabilities = self.learnt.probabilities(texts)[:, self._first :]
        if self.other is None:
            return probabilities
        none = self.task.ranker.none_probability(probabilities)
        return np.insert(probabilities, self.paths.index((self.other,)), none, axis=1)

    def reasons(self, text: str, label: int | None, rival: int | None) -> list[Reason]:
        def column_of(side: int | None) -> int | None:
            is_none = side is None or self.paths[side] == (self.other,)
            path = NONE_PATH if side is None or is_none else self.paths[side]
            return self.learnt.paths.index(path) if path in self.learnt.paths else None

        return self.learnt.reasons(text, column_of(label), column_of(rival))

    def to_data(self) -> dict[str, Any]:
        return {"learnt": pack(self.learnt), "other": self.other}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "NoneClassModel":
        return cls(unpack(data["learnt"]), data["other"])
