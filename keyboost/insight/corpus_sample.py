"""A bounded sample of a corpus as a matrix, so that advice on keywords is quick at any size."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Floats, Ints, Sparse, widen
from keyboost.bayes.problem import Fold
from keyboost.insight.typed_words import are_typable, completed
from keyboost.models.bayes_model import BayesModel
from keyboost.settings import Options
from keyboost.text.counting import count_terms, normalise_batches
from keyboost.text.normalising import normalise_rows
from keyboost.text.tokens import Tokenizer
from keyboost.text.vocabulary import Vocabulary
from keyboost.training.folds import split
from keyboost.training.pipeline import Training
from keyboost.training.preparing import text_settings

logger = logging.getLogger(__name__)

# About a second of training, for short texts and for long ones.
MOST_TEXTS = 30_000
MOST_CHARACTERS = 10_000_000
# Texts long enough to leave fewer than this still get a sample to learn from.
LEAST_TEXTS = 1_000
# Enough to see what stands beside a word.
CONTEXT_TEXTS = 40


def draw(texts: Sequence[str]) -> list[str]:
    """Distinct texts, chosen and ordered by their content alone."""
    shuffled = [texts[row].strip() for fold in split(texts, 1).folds for row in fold.tolist()]
    affordable = MOST_CHARACTERS * len(shuffled) // max(sum(map(len, shuffled)), 1)
    size = min(len(shuffled), MOST_TEXTS, max(affordable, LEAST_TEXTS))
    if size < len(texts):
        logger.info(f"Learning from {size:,} distinct texts of the {len(texts):,}")
    # Evenly spaced: training deals by the same hash, and the first few would fill only one fold.
    return [shuffled[number * len(shuffled) // size] for number in range(size)]


@dataclass(frozen=True)
class Sample:
    texts: Sequence[str]
    terms: list[str]
    values: Sparse  # (texts, terms)

    @cached_property
    def presence(self) -> Sparse:
        """Shape (terms, texts): 1 where the text has the term."""
        return (self.values.T != 0).astype(np.float32).tocsr()

    @cached_property
    def frequencies(self) -> Ints:
        """Shape (terms,): how many texts have each."""
        return np.asarray(np.diff(self.presence.indptr))

    @cached_property
    def typable(self) -> Bools:
        """Shape (terms,): which could stand in a keyword file."""
        return are_typable(self.terms, self.frequencies, self.texts)

    def word(self, term: int) -> str:
        """A typable term as a keyword, made whole if the segmenter cut it."""
        rows = columns_in(self.presence, term)[:CONTEXT_TEXTS]
        return completed(self.terms[term], normalise_rows([self.texts[row] for row in rows]))


@dataclass(frozen=True)
class TrainedSample(Sample):
    """A sample with the model that it trained. Its terms are the model's."""

    model: BayesModel
    labels: Ints  # (texts,), or NO_LABEL
    confidence: Floats  # (texts,)
    hits: Sparse  # (texts, rules)

    def labels_without(self, terms: Ints, rows: Ints) -> Ints:
        """What the model makes of `rows` with no keywords and none of `terms`.

        Rows that have nothing left are dropped, since the model would only guess.
        """
        values = self.values[rows]
        values.data[np.isin(values.indices, terms)] = 0
        values.eliminate_zeros()
        fold = Fold(np.arange(values.shape[1]), values, self.hits[rows] * 0)
        if not len(rows):
            return rows
        probabilities = self.model.fold_probabilities(fold)
        labels: Ints = probabilities.argmax(axis=1)[values.sum(axis=1) > 0]
        return labels


def columns_in(matrix: Sparse, row: int) -> Ints:
    columns: Ints = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns


def count_sample(texts: Sequence[str], options: Options) -> Sample:
    """The terms that training would see, for when there are no keywords to train on."""
    method = options.chosen_method()
    counts = count_terms(normalise_batches(texts), Tokenizer(text_settings(options)))
    vocabulary = Vocabulary.learn([counts], method.min_df, method.max_df)
    columns, values = vocabulary.select(counts)
    return Sample(texts, [vocabulary.terms[column] for column in columns], values)


def trained_sample(texts: Sequence[str], training: Training) -> TrainedSample:
    """Join the folds that training has already segmented."""
    model = training.classifier.model
    assert isinstance(model, BayesModel)
    values = [
        widen(fold.terms, fold.values, len(model.vocabulary))
        for fold in training.corpus.problem.folds
    ]
    hits = [fold.hits for fold in training.corpus.problem.folds]
    return TrainedSample(
        texts,
        model.vocabulary.terms,
        scipy.sparse.vstack(values, format="csr")[training.corpus.positions],
        model,
        training.decisions.labels,
        training.decisions.confidence,
        scipy.sparse.vstack(hits, format="csr")[training.corpus.positions],
    )
