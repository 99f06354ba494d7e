"""The two tasks: one label for a text, or any number of labels."""

from enum import Enum

import numpy as np

from keyboost.base.arrays import Floats, Sparse
from keyboost.bayes.keywords import RuleTable, vote
from keyboost.categories.tree import CategoryPath
from keyboost.models.ranking import Ranker
from keyboost.models.set_ranking import SetRanker, with_parents


class Task(Enum):
    """What a model's probabilities mean. The value is its name in a model file."""

    SINGLE_LABEL = "single label"  # They sum to 1, less the probability of no category.
    MULTI_LABEL = "multi-label"  # Each is its label's own.

    @property
    def ranker(self) -> type[Ranker]:
        """The class that turns such probabilities into labels."""
        return SetRanker if self is Task.MULTI_LABEL else Ranker

    def keywords_alone(self, hits: Sparse, rules: RuleTable, paths: list[CategoryPath]) -> Floats:
        """Shape (texts, labels): the probabilities of texts of which only keywords are known."""
        ballots = hits @ rules.ballots
        if self is Task.SINGLE_LABEL:
            return vote(ballots)
        return with_parents(np.where(ballots > 0, rules.matches(hits), 0), paths)
