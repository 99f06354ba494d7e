"""What the engine takes, and what it gives back.

The model is a mixture. Its components are the labels, followed by any background components, which
stand for the topics of texts that belong to no category.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from keyboost.base.arrays import Bools, Floats, Ints, Sparse
from keyboost.bayes.keywords import RuleTable
from keyboost.bayes.scoring import TINY, normalise

NONE = -1  # the label of a text of no category
# In texts for each component. Settings that follow the size stop changing past the largest.
REFERENCE_SIZE, LARGEST_SIZE = 1_000, 2_000


class Given(NamedTuple):
    """Texts of a fold that come with labels, as pairs. A text with two labels is listed twice."""

    rows: Ints = np.zeros(0, np.intp)
    labels: Ints = np.zeros(0, np.intp)

    def impose(self, probabilities: Floats, n_labels: int) -> None:
        """Make these texts certain of their labels, in place. Later columns are background."""
        if not len(self.rows):
            return
        is_none = self.labels == NONE
        background = normalise(probabilities[self.rows[is_none], n_labels:] + TINY**0.5)
        probabilities[self.rows] = 0
        probabilities[self.rows[~is_none], self.labels[~is_none]] = 1
        probabilities[self.rows[is_none], n_labels:] = background

    def among(self, rows: Ints) -> "Given":
        """The pairs of some rows, in ascending order, renumbered as positions in `rows`."""
        is_kept = np.isin(self.rows, rows)
        return Given(np.searchsorted(rows, self.rows[is_kept]), self.labels[is_kept])


class Fold(NamedTuple):
    """Some of the texts, over only the terms that they use."""

    terms: Ints  # (n,), columns of the vocabulary
    values: Sparse  # (texts, n), counts or damped counts
    hits: Sparse  # (texts, rules), each rule's share of the text's vote
    given: Given = Given()  # the user's own labels, which hold in every round
    seeds: Given = Given()  # pre-labels that replace the keywords', in the first round alone
    # (texts, dimensions), the embeddings of all the texts or of the first few; zeros for no text
    vectors: Floats | None = None

    @property
    def size(self) -> int:
        return int(self.values.shape[0])

    def take(self, rows: Ints, without: Bools | None = None) -> "Fold":
        """A copy with some rows, in ascending order. `without` marks vocabulary terms to drop."""
        values = self.values[rows]
        if without is not None:
            values.data *= ~without[self.terms].take(values.indices)
            values.eliminate_zeros()
        is_used = np.zeros(len(self.terms), bool)
        is_used[values.indices] = True
        columns = (np.cumsum(is_used, dtype=np.int32) - 1).take(values.indices)
        shape = (len(rows), np.count_nonzero(is_used))
        return Fold(
            self.terms[is_used],
            scipy.sparse.csr_array((values.data, columns, values.indptr), shape=shape),
            self.hits[rows],
            self.given.among(rows),
            self.seeds.among(rows),
            None if self.vectors is None else self.vectors[rows[rows < len(self.vectors)]],
        )


@dataclass(frozen=True)
class Problem:
    """A corpus and its keywords, as arrays."""

    folds: list[Fold]
    n_terms: int
    ancestors: Ints  # (depths, labels), as Shrinkage takes them
    rules: RuleTable
    keyword_terms: Sparse  # (terms, rules), the terms of each keyword itself
    count_scale: float = 1.0  # turns damped values back to the scale of counts
    # (dimensions, labels), where the folds have vectors: what sets each label's keywords apart.
    keyword_offsets: Floats | None = None
    n_background: int = 0
    # (labels,), in a corpus that is mostly off topic: the share of each label's texts that match.
    keyword_recall: Floats | None = None
    # (terms,), those that are part of a keyword or hold one, and so give a match away.
    revealing_terms: Bools = field(default_factory=lambda: np.zeros(1, bool))

    @property
    def size(self) -> int:
        return sum(fold.size for fold in self.folds)

    @property
    def relative_size(self) -> float:
        """Texts for each component, on the scale that the size-dependent settings take."""
        return min(self.size / self.n_components, LARGEST_SIZE) / REFERENCE_SIZE

    @property
    def n_labels(self) -> int:
        return int(self.rules.targets.shape[1])

    @property
    def n_components(self) -> int:
        return self.n_labels + self.n_background

    @property
    def vectors(self) -> list[Floats]:
        """The embeddings of each fold, or an empty list without an encoder."""
        return [fold.vectors for fold in self.folds if fold.vectors is not None]

    @property
    def is_embedded(self) -> bool:
        """Whether the keywords, and at least some of the texts, have embeddings."""
        return self.keyword_offsets is not None and any(map(len, self.vectors))

    def document_frequencies(self) -> Ints:
        """Shape (terms,): how many texts have each."""
        frequencies = np.zeros(self.n_terms, np.intp)
        for fold in self.folds:
            frequencies[fold.terms] += np.bincount(fold.values.indices, minlength=len(fold.terms))
        return frequencies

    def evidence(self, fold: Fold) -> Floats:
        """Shape (texts, labels): where a keyword matches, or else the user gave the label."""
        matches = self.rules.matches(fold.hits)
        fold.given.impose(matches, self.n_labels)
        return matches

    def seeded(self, seeds: list[Given], n_background: int) -> "Problem":
        """The same texts with other pre-labels, which may name so many background components."""
        folds = [fold._replace(seeds=own) for fold, own in zip(self.folds, seeds, strict=True)]
        return replace(self, folds=folds, n_background=n_background)

    def split(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        """Cut an array with one row for each text into one array for each fold."""
        return np.split(rows, np.cumsum([fold.size for fold in self.folds[:-1]], dtype=np.intp))


class Parameters(NamedTuple):
    """A trained model. Scores are values @ term_scores + prior_scores, plus the keywords'."""

    term_scores: Floats  # (terms, components)
    prior_scores: Floats  # (components,)
    rule_weights: Floats  # (rules,)
    doubt: float | None = None  # as `calibrate` takes it
    vector_scores: Floats | None = None  # (dimensions, components)
    none_doubt: float = 0.0  # as `calibrate` takes it
    # In a multi-label model, what `label_sets.fit_scales` gives.
    scales: Floats | None = None
