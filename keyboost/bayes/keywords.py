"""Keywords as pre-labels and as evidence. A rule is one keyword of one category."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keyboost.arrays import Bools, Floats
from keyboost.bayes.scoring import normalise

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

    def weights(self, agreement: Floats) -> Floats:
        """Each rule's log-odds: in proportion to its agreement, where that is known."""
        log_odds = KEYWORD_LOG_ODDS + np.log(self.targets.shape[1])
        weights: Floats = log_odds * agreement / agreement[~self.is_veto].mean()
        return weights


def vote(ballots: Floats) -> Floats:
    """Shares of the keyword vote, from summed `RuleTable.ballots`. Zeros where none matched."""
    return normalise(np.maximum(ballots, 0))


def agreement_rate(agreeing: Floats, hits: Floats) -> Floats:
    """The rule of succession, so that a keyword with few hits starts from one half."""
    return (agreeing + 1) / (hits + 2)
