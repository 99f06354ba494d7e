"""What the engine takes, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Floats, Ints, Sparse
from keyboost.bayes.keywords import RuleTable

# In texts for each label. The settings that follow the size stay as they are past the largest.
REFERENCE_SIZE, LARGEST_SIZE = 1_000, 2_000


class Given(NamedTuple):
    """Texts of a fold that come with a label."""

    rows: Ints = np.zeros(0, np.intp)
    labels: Ints = np.zeros(0, np.intp)

    def impose(self, probabilities: Floats) -> None:
        """Make these texts certain of their labels."""
        probabilities[self.rows] = 0
        probabilities[self] = 1


class Fold(NamedTuple):
    """Some of the texts, over only the terms that they use."""

    terms: Ints  # (n,), columns of the vocabulary
    values: Sparse  # (texts, n), counts or damped counts
    hits: Sparse  # (texts, rules), each rule's share of the text's vote
    given: Given = Given()  # the user's own labels, held through every round
    seeds: Given = Given()  # pre-labels beside the keywords', for the first round alone
    vectors: Floats | None = None  # (texts, dimensions), sentence embeddings; zeros for no text

    @property
    def size(self) -> int:
        return int(self.values.shape[0])


@dataclass(frozen=True)
class Problem:
    folds: list[Fold]
    n_terms: int
    ancestors: Ints  # (depths, labels), as Shrinkage takes them
    rules: RuleTable
    keyword_terms: Sparse  # (terms, rules), the terms of each keyword itself
    count_scale: float = 1.0  # turns damped values back to the scale of counts
    # (dimensions, labels), where the folds have vectors: what sets each label's keywords apart.
    keyword_offsets: Floats | None = None

    @property
    def size(self) -> int:
        return sum(fold.size for fold in self.folds)

    @property
    def relative_size(self) -> float:
        """Texts for each label, on the scale that the size-dependent settings were fitted to."""
        return min(self.size / self.n_labels, LARGEST_SIZE) / REFERENCE_SIZE

    @property
    def n_labels(self) -> int:
        return int(self.rules.targets.shape[1])


class Parameters(NamedTuple):
    """Scores are values @ term_scores + hits @ rule scores + prior_scores, and the vectors'."""

    term_scores: Floats  # (terms, labels)
    prior_scores: Floats  # (labels,)
    rule_weights: Floats  # (rules,)
    doubt: float | None = None  # as `calibrate` takes it
    vector_scores: Floats | None = None  # (dimensions, labels)
