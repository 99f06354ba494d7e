"""Texts to TF-IDF rows of unit length, over terms and pairs of characters."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Floats, Sparse, widen
from keyboost.base.errors import KeyboostError
from keyboost.base.threads import map_threads
from keyboost.bayes.scoring import damp
from keyboost.refine.options import RefineOptions
from keyboost.refine.pairs import count_pairs
from keyboost.settings import TextSettings
from keyboost.text.counting import TermCounts, count_terms, normalise_batches, split_by_size
from keyboost.text.tokens import Tokenizer
from keyboost.text.vocabulary import Vocabulary

# As a share, this keeps every term of a small corpus and bounds the model of a large one.
MIN_DF = 0.00003
MAX_DF = 1.0
# The work of one thread at a time.
PART_CHARACTERS = 1_000_000


@dataclass
class Tfidf:
    tokenizer: Tokenizer
    terms: Vocabulary
    pairs: Vocabulary
    idf: Floats  # for the terms, then the pairs

    @classmethod
    def learn(cls, texts: Sequence[str], options: RefineOptions) -> tuple["Tfidf", Sparse]:
        """The vectoriser, and the rows of `texts`."""
        tokenizer = Tokenizer(options.text)
        batches = split_by_size(texts, PART_CHARACTERS)
        parts = list(map_threads(lambda batch: _count(batch, tokenizer), batches, options.jobs))
        least = MIN_DF if options.min_df is None else options.min_df
        most = MAX_DF if options.max_df is None else options.max_df
        terms, pairs = (Vocabulary.learn(kind, least, most) for kind in zip(*parts, strict=True))
        if not terms:
            raise KeyboostError(
                "the labelled texts have no word to learn from; "
                "check --text-column, --stop-words, --min-df and --max-df"
            )
        counts = scipy.sparse.vstack([_known(part, terms, pairs) for part in parts], "csr")
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        idf = 1 + np.log((1 + len(texts)) / (1 + frequencies))
        tfidf = cls(tokenizer, terms, pairs, idf.astype(np.float32))
        return tfidf, tfidf._weigh(counts)

    def transform(self, texts: Sequence[str]) -> Sparse:
        return self._weigh(_known(_count(texts, self.tokenizer), self.terms, self.pairs))

    def has_evidence(self, rows: Sparse) -> Bools:
        """Whether each row has a known term. Punctuation alone is not enough for a label."""
        known: Bools = np.diff(rows[:, : len(self.terms)].indptr) > 0
        return known

    def _weigh(self, counts: Sparse) -> Sparse:
        """Turn counts into TF-IDF in place. With float64, the order of a sum changes no label."""
        counts.data = damp(counts.data.astype(np.float64)) * self.idf[counts.indices]
        lengths = np.sqrt(counts.power(2).sum(axis=1))
        counts.data /= np.repeat(lengths, np.diff(counts.indptr))
        return counts

    def to_data(self) -> dict[str, Any]:
        return {
            "text": asdict(self.tokenizer.settings),
            "terms": self.terms.to_data(),
            "pairs": self.pairs.to_data(),
            "idf": self.idf,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Tfidf":
        terms, pairs = Vocabulary.from_data(data["terms"]), Vocabulary.from_data(data["pairs"])
        return cls(Tokenizer(TextSettings.from_data(data["text"])), terms, pairs, data["idf"])


def _count(texts: Sequence[str], tokenizer: Tokenizer) -> tuple[TermCounts, TermCounts]:
    paired = texts if tokenizer.uses_characters else [""] * len(texts)
    pairs = count_pairs(paired, tokenizer.settings.stop_words, tokenizer.settings.legacy)
    return count_terms(normalise_batches(texts, tokenizer.settings.legacy), tokenizer), pairs


def _known(part: tuple[TermCounts, TermCounts], *vocabularies: Vocabulary) -> Sparse:
    """The counts in the columns of the vocabularies, side by side."""
    matrices = [
        widen(*vocabulary.select(counts), len(vocabulary))
        for counts, vocabulary in zip(part, vocabularies, strict=True)
    ]
    return scipy.sparse.hstack(matrices, "csr")
