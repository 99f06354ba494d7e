"""How much each text counts for each label in the next M-step."""

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.bayes.keywords import vote
from keyboost.bayes.problem import Fold, Problem
from keyboost.bayes.scoring import softmax
from keyboost.settings import Method

# Later rounds take ever smaller steps, since the likeliest clusters are not the user's categories.
FULL_STEPS = 5
# The user's labels weigh as much as this share of the corpus, but one weighs at most so many texts.
GIVEN_SHARE = 1 / 15
MOST_GIVEN_WEIGHT = 5.0


class Membership:
    """Holds the posteriors, by column, since NumPy is slow along short rows."""

    def __init__(self, problem: Problem, method: Method) -> None:
        self._folds, self._method, self._n_labels = problem.folds, method, problem.n_labels
        self.posteriors = [_prelabels(fold, problem) for fold in problem.folds]
        self._round = 0
        n_given = sum(len(fold.given.rows) for fold in problem.folds)
        weight = min(GIVEN_SHARE * problem.size / max(n_given, 1), MOST_GIVEN_WEIGHT)
        self._given_weight = max(weight, 1) if method.learn_from_given else 1

    def update(self, k: int, scores: Floats) -> None:
        posteriors, step = softmax(scores), self._step()
        if step < 1:
            posteriors = step * posteriors + (1 - step) * self.posteriors[k]
        self._folds[k].given.impose(posteriors)
        self.posteriors[k] = posteriors

    def release(self, k: int) -> None:
        """Free the memory of a fold's posteriors, unless the next update builds on them."""
        if self._step() == 1:
            self.posteriors[k] = np.zeros((0, self._n_labels))

    def settle(self) -> Floats:
        """Start a round, once every fold is updated. Returns each label's size."""
        self._round += 1
        sizes: Floats = np.sum([p.sum(axis=0, dtype=np.float64) for p in self.posteriors], axis=0)
        return sizes

    def of_fold(self, k: int) -> Floats:
        """Shape (texts, labels)."""
        posteriors = self.posteriors[k]
        power = self._method.sureness_power if self._round > 1 else 0
        membership: Floats = posteriors * posteriors.max(axis=1, keepdims=True) ** power
        membership[self._folds[k].given] = self._given_weight
        return membership

    def _step(self) -> float:
        """How far the posteriors move toward the latest E-step's."""
        return min(FULL_STEPS / (self._round + 1), 1) ** 2 if self._method.slow_down else 1


def _prelabels(fold: Fold, problem: Problem) -> Floats:
    shares = np.asfortranarray(vote(fold.hits @ problem.rules.ballots))
    fold.seeds.impose(shares)
    fold.given.impose(shares)
    return shares
