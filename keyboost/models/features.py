"""Texts to the arrays that the engine takes, the same way in training and in prediction."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyboost.base.arrays import Bools, Sparse, widen
from keyboost.bayes.keywords import RuleTable
from keyboost.bayes.problem import Fold
from keyboost.bayes.scoring import damp_rows
from keyboost.categories.matching import Found
from keyboost.categories.rules import Rules
from keyboost.categories.taxonomy import Taxonomy
from keyboost.models.model import KEYWORD_SEPARATOR
from keyboost.settings import TextSettings
from keyboost.text.counting import NormalisedRows, TermCounts, count_terms, normalise_batches
from keyboost.text.normalising import ROW_END
from keyboost.text.tokens import Tokenizer
from keyboost.text.vocabulary import Vocabulary

# What one word of a longer keyword counts for, beside a whole keyword.
STAND_IN_TRUST = 0.5


class Reading(NamedTuple):
    """What some texts hold, before a vocabulary is chosen."""

    term_counts: TermCounts
    hits: Sparse  # (texts, rules)
    matched_keywords: NDArray[np.object_]  # (texts,), as a result lists them


class Featurizer:
    def __init__(
        self, taxonomy: Taxonomy, text: TextSettings, first_match_decides: bool, damp_counts: bool
    ) -> None:
        self.tokenizer = Tokenizer(text)
        self.rules = Rules(
            taxonomy, first_match_decides, text.segmenter == "whitespace", text.legacy
        )
        self.damp_counts = damp_counts
        targets = np.zeros((len(self.rules.rules), len(self.rules.paths)), bool)
        for number, rule in enumerate(self.rules.rules):
            targets[number, rule.labels] = True
        is_veto = np.array([rule.keyword.veto for rule in self.rules.rules], bool)
        stands_in = [rule.keyword.stands_in for rule in self.rules.rules]
        self.rule_table = RuleTable(targets, is_veto, np.where(stands_in, STAND_IN_TRUST, 1.0))

    def with_keywords(self, taxonomy: Taxonomy) -> "Featurizer":
        """The same featurizer for other keywords."""
        decides = self.rules.first_match_decides
        return Featurizer(taxonomy, self.tokenizer.settings, decides, self.damp_counts)

    def read(self, texts: Sequence[str], count: bool = True) -> Reading:
        """Match keywords and, unless only they are needed, count terms."""
        number_of: dict[Found, int] = defaultdict(itertools.count().__next__)
        numbers: list[int] = []  # Texts share few combinations of keywords.

        def matched_batches() -> Iterator[NormalisedRows]:
            for batch in normalise_batches(texts, self.tokenizer.settings.legacy):
                numbers.extend(map(number_of.__getitem__, self.rules.matcher.find(*batch)))
                yield batch if count else NormalisedRows(ROW_END * (batch.rows - 1), batch.rows)

        term_counts = count_terms(matched_batches(), self.tokenizer)
        names = [KEYWORD_SEPARATOR.join(self.rules.names(found)) for found in number_of]
        rows = np.array(numbers, np.int32)
        hits = self.rules.hits(list(number_of))[rows]
        return Reading(term_counts, hits, np.array(names, object)[rows])

    def to_fold(self, reading: Reading, vocabulary: Vocabulary) -> tuple[Fold, float]:
        """Returns the fold and the sum of its damped lengths. Modifies `reading` in place."""
        terms, values = vocabulary.select(reading.term_counts, copy=False)
        length = float(damp_rows(values).sum()) if self.damp_counts else len(values.indptr) - 1
        return Fold(terms, values, reading.hits), length

    def keyword_terms(self, vocabulary: Vocabulary) -> Sparse:
        """Shape (terms, rules): the known terms in each keyword itself."""
        texts = [rule.keyword.text for rule in self.rules.rules]
        terms, counts = vocabulary.select(count_terms(normalise_batches(texts), self.tokenizer))
        return widen(terms, counts[: len(texts)], len(vocabulary)).T

    def revealing_terms(self, vocabulary: Vocabulary) -> Bools:
        """Shape (terms,): which terms are part of a keyword, or hold one."""
        holding = self.read(vocabulary.terms, count=False).hits[: len(vocabulary)]
        is_revealing: Bools = (
            self.keyword_terms(vocabulary) + holding
        ) @ ~self.rule_table.is_veto > 0
        return is_revealing
