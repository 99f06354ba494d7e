"""Keywords as pre-labels and as evidence. A rule is one keyword of one category."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keyboost.base.arrays import Bools, Floats, Sparse
from keyboost.bayes.scoring import normalise, softmax
from keyboost.settings import Method

# Log-odds of a keyword against one rival label. With more labels it gains their logarithm.
KEYWORD_LOG_ODDS = 2.5


@dataclass(frozen=True)
class RuleTable:
    targets: Bools  # (rules, labels): what each rule votes for, or rules out
    is_veto: Bools  # (rules,)

    def scores(self, weights: Floats) -> Floats:
        """Shape (rules, labels): what a rule adds to a text's scores."""
        signed = np.where(self.is_veto, -np.inf, weights).astype(np.float32)
        return np.where(self.targets, signed[:, np.newaxis], np.float32(0))

    @cached_property
    def ballots(self) -> Floats:
        """Shape (rules, labels): each rule's vote, split evenly among its labels."""
        return self.scores(1 / self.targets.sum(axis=1))

    @property
    def votes(self) -> Floats:
        """`ballots` without the vetoes."""
        return np.maximum(self.ballots, 0)


def vote(ballots: Floats) -> Floats:
    """Shares of the keyword vote, from summed `RuleTable.ballots`. Zeros where none matched."""
    return normalise(np.maximum(ballots, 0))


class Trust:
    """How often the texts that a rule matches would get its label from their terms alone."""

    def __init__(self, rules: RuleTable, hits: list[Sparse], method: Method) -> None:
        self._rules, self._method = rules, method
        self._hits: Floats = np.sum([fold.sum(axis=0) for fold in hits], axis=0) * ~rules.is_veto
        self._agreeing: Floats = self._hits / 2

    def agreeing(self, hits: Sparse, text_scores: Floats, sharpness: float) -> Floats:
        """Shape (rules,): how many of these hits the texts agree with."""
        matched = np.flatnonzero(np.diff(hits.indptr))
        posteriors = softmax(np.multiply(text_scores.take(matched, axis=0), sharpness, order="F"))
        agreeing: Floats = ((hits[matched].T @ posteriors) * self._rules.targets).sum(axis=1)
        return agreeing

    def learn(self, agreeing: list[Floats]) -> None:
        self._agreeing = np.sum(agreeing, axis=0) * ~self._rules.is_veto

    def weights(self) -> Floats:
        """Each rule's log-odds."""
        log_odds = KEYWORD_LOG_ODDS + math.log(self._rules.targets.shape[1])
        weights = np.full(len(self._hits), log_odds * self._method.keyword_evidence)
        if self._method.learn_trust and self._hits.any():
            agreement = _rate(self._agreeing, self._hits)
            weights *= agreement / agreement[~self._rules.is_veto].mean()
        return weights

    def disagreement(self) -> float:
        return 1 - float(_rate(self._agreeing.sum(), self._hits.sum()))


def _rate(agreeing: Floats, hits: Floats) -> Floats:
    """The rule of succession, so that a keyword with few hits starts from one half."""
    return (agreeing + 1) / (hits + 2)
