"""A bounded sample of a corpus as a matrix, so that advice on keywords is quick at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Floats, Ints, Sparse, widen
from keyboost.bayes.problem import Fold
from keyboost.categories.labels import LABEL_SEPARATOR
from keyboost.categories.tree import label_of
from keyboost.insight.typed_words import are_typable, completed
from keyboost.models.bayes_model import BayesModel
from keyboost.models.tasks import Task
from keyboost.settings import Options
from keyboost.text.counting import count_terms, normalise_batches
from keyboost.text.normalising import is_unspaced, normalise_rows
from keyboost.text.tokens import Tokenizer
from keyboost.text.vocabulary import Vocabulary
from keyboost.training.folds import split
from keyboost.training.pipeline import Training
from keyboost.training.preparing import text_settings

# The first limit applies to short texts, and the second to long ones.
MOST_TEXTS = 30_000
MOST_CHARACTERS = 10_000_000
# However long the texts are, the sample may have this many.
LEAST_TEXTS = 1_000
# This many texts are enough to show which characters stand beside a word.
CONTEXT_TEXTS = 40


@dataclass(frozen=True)
class Sample:
    """Distinct texts and their document-term matrix."""

    texts: Sequence[str]
    terms: list[str]
    values: Sparse  # (texts, terms)

    @cached_property
    def presence(self) -> Sparse:
        """Shape (terms, texts): 1 where the text has the term."""
        return (self.values.T != 0).astype(np.float32).tocsr()

    @cached_property
    def frequencies(self) -> Ints:
        """Shape (terms,): the number of texts that have each term."""
        return np.asarray(np.diff(self.presence.indptr))

    @cached_property
    def typable(self) -> Bools:
        """Shape (terms,): which terms a person might type as keywords."""
        return are_typable(self.terms, self.frequencies, self.texts)

    def word(self, term: int) -> str:
        """A typable term as a keyword, completed if the segmenter cut it short."""
        if not is_unspaced(self.terms[term][0]):
            return self.terms[term]
        rows = columns_in(self.presence, term)[:CONTEXT_TEXTS]
        return completed(self.terms[term], normalise_rows([self.texts[row] for row in rows]))


@dataclass(frozen=True)
class TrainedSample(Sample):
    """Some of the texts that a model was trained on. The terms are the model's."""

    model: BayesModel
    members: Sparse  # (texts, labels), 1 for each label of a text; a text may have none or several
    confidence: Floats  # (texts,)
    hits: Sparse  # (texts, rules)

    def best_components(self, rows: Ints, hidden: Sparse) -> Ints:
        """For each of `rows`, the component of the model that its words suit best.

        The components are the labels, followed by the background topics. Keywords have no vote,
        and neither has the prior, which expects a text without keywords to be of no category.

        Args:
            rows: Texts of the sample. One may be listed several times.
            hidden: Shape (rows, terms), 1 for each term to ignore in that row.

        Returns:
            One component for each row, or -1 where no known term is left.
        """
        values = self.values[rows]
        values = values - values.multiply(hidden)
        languages = self.model.languages(Fold(np.arange(len(self.terms)), values, self.hits[rows]))
        best = np.full(len(rows), -1)
        for language, parameters in enumerate(self.model.parameters):
            own = np.flatnonzero((languages == language) & (np.diff(values.indptr) > 0))
            if parameters is not None:
                best[own] = (values[own] @ parameters.term_scores).argmax(axis=1)
        return best


def columns_in(matrix: Sparse, row: int) -> Ints:
    """The columns in which a row of a CSR matrix has an entry."""
    columns: Ints = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns


def draw(texts: Sequence[str]) -> list[str]:
    """A sample of the distinct texts, chosen and ordered by their content alone."""
    shuffled = [texts[row].strip() for fold in split(texts, 1).folds for row in fold.tolist()]
    return [shuffled[row] for row in _sampled_rows(shuffled).tolist()]


def count_sample(texts: Sequence[str], options: Options) -> Sample:
    """Count the terms that training would see, for when there are no keywords to train with."""
    method = options.chosen_method()
    counts = count_terms(normalise_batches(texts), Tokenizer(text_settings(options)))
    vocabulary = Vocabulary.learn([counts], method.min_df, method.max_df)
    columns, values = vocabulary.select(counts)
    return Sample(texts, [vocabulary.terms[column] for column in columns], values)


def trained_sample(training: Training) -> TrainedSample:
    """Take a sample from the folds that training has already segmented."""
    model, corpus = training.classifier.model, training.corpus
    assert isinstance(model, BayesModel)
    # The texts of the user's own labels may be missing from the corpus, and then have no row.
    numbers, first_rows = np.unique(corpus.positions, return_index=True)
    numbers = numbers[numbers < len(corpus.texts)]
    chosen = _sampled_rows([corpus.texts[number] for number in numbers.tolist()])
    numbers, rows = numbers[chosen], first_rows[chosen]

    is_chosen = np.isin(np.arange(len(corpus.texts)), numbers)
    by_fold = zip(corpus.problem.folds, corpus.problem.split(is_chosen), strict=True)
    folds = [fold.take(np.flatnonzero(own)) for fold, own in by_fold]
    values = [widen(fold.terms, fold.values, len(model.vocabulary)) for fold in folds]
    return TrainedSample(
        [corpus.texts[number] for number in numbers.tolist()],
        model.vocabulary.terms,
        scipy.sparse.vstack(values, format="csr"),
        model,
        _members(training.decisions.predicted[rows].tolist(), model),
        training.decisions.confidence[rows],
        scipy.sparse.vstack([fold.hits for fold in folds], format="csr"),
    )


def _sampled_rows(texts: Sequence[str]) -> Ints:
    """Evenly spaced rows, as many as the limits allow."""
    affordable = MOST_CHARACTERS * len(texts) // max(sum(map(len, texts)), 1)
    size = min(len(texts), MOST_TEXTS, max(affordable, LEAST_TEXTS))
    return np.arange(size) * len(texts) // max(size, 1)


def _members(predicted: list[str], model: BayesModel) -> Sparse:
    number_of = {label_of(path): number for number, path in enumerate(model.rules.paths)}
    pairs = [
        (row, number_of[label])
        for row, cell in enumerate(predicted)
        for label in (cell.split(LABEL_SEPARATOR) if model.task is Task.MULTI_LABEL else [cell])
        if label in number_of
    ]
    cells = np.ones(len(pairs), np.float32), np.array(pairs, np.int32).reshape(-1, 2).T
    return scipy.sparse.csr_array(cells, shape=(len(predicted), len(number_of)))
