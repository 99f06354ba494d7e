"""Several models as one, by the mean of their probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.categories.tree import label_of
from keyboost.models.model import Model
from keyboost.models.storage import pack, unpack


class VotingModel(Model):
    kind = "vote"

    def __init__(self, voters: Sequence[Model]) -> None:
        self.voters = voters
        self.paths, self.task, self.other = voters[0].paths, voters[0].task, voters[0].other
        self.label_all = all(voter.label_all for voter in voters)
        if any(voter.task is not self.task for voter in voters):
            raise KeyboostError(
                "only some of the models are multi-label; models that vote together need one task"
            )
        self.gains_from_threads = all(voter.gains_from_threads for voter in voters)
        self._columns = []
        labels = [label_of(path) for path in self.paths]
        for voter in voters:
            column_of = {label_of(path): column for column, path in enumerate(voter.paths)}
            if unshared := sorted(set(labels) ^ set(column_of)):
                raise KeyboostError(
                    f"only some of the models have the category {unshared[0]!r}; "
                    "models that vote together need the same categories"
                )
            self._columns.append([column_of[label] for label in labels])

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """A model with no evidence for a text abstains."""
        total, n_voting = np.zeros((len(texts), len(self.paths))), np.zeros((len(texts), 1))
        for voter, columns in zip(self.voters, self._columns, strict=True):
            probabilities = voter.probabilities(texts)
            total += probabilities[:, columns]
            n_voting += probabilities.any(axis=1, keepdims=True)
        mean: Floats = total / np.maximum(n_voting, 1)
        return mean

    def matched_keywords(self, texts: Sequence[str]) -> list[list[str]]:
        by_voter = [voter.matched_keywords(texts) for voter in self.voters]
        return [
            list(dict.fromkeys(name for names in row for name in names))
            for row in zip(*by_voter, strict=True)
        ]

    def to_data(self) -> dict[str, Any]:
        return {"voters": [pack(voter) for voter in self.voters]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "VotingModel":
        return cls([unpack(voter) for voter in data["voters"]])
