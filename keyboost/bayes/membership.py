"""How much each text counts for each component in the next M-step."""

import numpy as np

from keyboost.base.arrays import Floats, along_longer_side
from keyboost.bayes.problem import Fold, Problem
from keyboost.bayes.scoring import softmax
from keyboost.settings import Method

# Later rounds take ever smaller steps, since the likeliest clusters are not the user's categories.
FULL_STEPS = 5
# The user's labels weigh as much as this share of the corpus, but one weighs at most so many texts.
GIVEN_SHARE = 1 / 15
MOST_GIVEN_WEIGHT = 3.0


class Membership:
    """Holds the posteriors of every fold between the E-step and the M-step."""

    def __init__(self, problem: Problem, method: Method) -> None:
        self._problem, self._method = problem, method
        self.posteriors = [self._prelabels(fold) for fold in problem.folds]
        self._round = 0
        self._trust = 1.0
        n_given = sum(len(fold.given.rows) for fold in problem.folds)
        weight = min(GIVEN_SHARE * problem.size / max(n_given, 1), MOST_GIVEN_WEIGHT)
        self._given_weight = max(weight, 1) if method.learn_from_given else 1

    def update(self, k: int, scores: Floats, trust: float) -> None:
        """Move the posteriors of fold `k` to those of the latest E-step.

        The lower the `trust` in those scores, from 1 down to 0, the more the keywords decide.
        """
        fold, n_labels, self._trust = self._problem.folds[k], self._problem.n_labels, trust
        posteriors, step = softmax(scores), self._step()
        if hold := max(self._method.keyword_hold, 1 - trust):
            held = hold * self._votes(fold)
            posteriors *= 1 - held.sum(axis=1, keepdims=True)
            posteriors[:, :n_labels] += held
        if step < 1:
            posteriors = step * posteriors + (1 - step) * self.posteriors[k]
        fold.given.impose(posteriors, n_labels)
        self.posteriors[k] = posteriors

    def release(self, k: int) -> None:
        """Free the memory of a fold's posteriors, unless the next update builds on them."""
        if self._step() == 1:
            self.posteriors[k] = np.zeros((0, self._problem.n_components))

    def start_round(self) -> Floats:
        """Call it once every fold is updated. Returns each component's size."""
        self._round += 1
        sizes: Floats = np.sum([p.sum(axis=0, dtype=np.float64) for p in self.posteriors], axis=0)
        return sizes

    def of_fold(self, k: int) -> Floats:
        """Shape (texts, components)."""
        posteriors, given = self.posteriors[k], self._problem.folds[k].given.rows
        power = self._method.confidence_power if self._round > 1 else 0
        weights = posteriors.max(axis=1, keepdims=True) ** power
        if self._trust < 1:
            weights[np.diff(self._problem.folds[k].hits.indptr) == 0] *= self._trust
        weights[given] = self._given_weight
        membership: Floats = posteriors * weights
        return membership

    def _step(self) -> float:
        """How far the posteriors move toward the latest E-step's."""
        return min(FULL_STEPS / (self._round + 1), 1) ** 2 if self._method.slow_down else 1

    def _prelabels(self, fold: Fold) -> Floats:
        problem = self._problem
        shares = along_longer_side(np.zeros((fold.size, problem.n_components), np.float32))
        shares[:, : problem.n_labels] = self._votes(fold)
        fold.seeds.impose(shares, problem.n_components)
        fold.given.impose(shares, problem.n_labels)
        return shares

    def _votes(self, fold: Fold) -> Floats:
        rules = self._problem.rules
        votes: Floats = np.maximum(fold.hits @ rules.ballots, 0)
        return votes
