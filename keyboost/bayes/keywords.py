"""Keywords as pre-labels and as evidence. A rule is one keyword of one category."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keyboost.base.arrays import Bools, Floats, Sparse
from keyboost.bayes.scoring import normalise


@dataclass(frozen=True)
class RuleTable:
    targets: Bools  # (rules, labels): what each rule votes for, or rules out
    is_veto: Bools  # (rules,)
    trust: Floats  # (rules,): 1, or less for a word that only stands in for a longer keyword

    def scores(self, weights: Floats) -> Floats:
        """Shape (rules, labels): what a rule adds to a text's scores."""
        signed = np.where(self.is_veto, -np.inf, weights).astype(np.float32)
        return np.where(self.targets, signed[:, np.newaxis], np.float32(0))

    @cached_property
    def ballots(self) -> Floats:
        """Shape (rules, labels): each rule's vote, split evenly among its labels."""
        return self.scores(self.trust / self.targets.sum(axis=1))

    @cached_property
    def votes(self) -> Floats:
        """`ballots` without the vetoes."""
        return np.maximum(self.ballots, 0)

    def matches(self, hits: Sparse) -> Floats:
        """Shape (texts, labels): 1 where a keyword of the label occurs, or else its trust."""
        matches: Floats = np.minimum(hits.sign() @ self.votes, 1)
        return matches


def vote(ballots: Floats) -> Floats:
    """Shares of the keyword vote, from summed `RuleTable.ballots`. Zeros where none matched."""
    return normalise(np.maximum(ballots, 0))
