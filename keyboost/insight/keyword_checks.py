"""How each keyword fares: its hits, its conflicts, and whether its texts bear it out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Ints, Sparse
from keyboost.base.threads import map_threads
from keyboost.categories.tree import label_of
from keyboost.insight.corpus_sample import TrainedSample, columns_in
from keyboost.models.bayes_model import BayesModel
from keyboost.text.counting import split_by_size

# A keyword is doubtful if the model mostly disagrees, on enough texts to be more than chance.
LEAST_AGREEMENT = 0.5
LEAST_JUDGED = 5
# What one thread matches at a time.
CHUNK_CHARACTERS = 1_000_000


class KeywordCheck(NamedTuple):
    category: str
    keyword: str  # as typed
    hits: int  # texts of the whole corpus in which it votes, or which it rules out
    conflicts: int  # of those, the ones where another category's keyword votes too
    conflicts_with: str  # the most frequent such category, or ""
    judged: int  # its texts in the sample that hold something besides the keyword
    agreed: int  # of those, the ones that the model gives to the category without its help
    instead: str  # the model's most frequent choice for the others, or ""

    @property
    def agreement(self) -> float | None:
        return self.agreed / self.judged if self.judged else None

    @property
    def dead(self) -> bool:
        return not self.hits

    @property
    def doubtful(self) -> bool:
        return self.judged >= LEAST_JUDGED and self.agreed < LEAST_AGREEMENT * self.judged


def match_corpus(model: BayesModel, texts: Sequence[str], jobs: int | None = None) -> Sparse:
    """Shape (texts, rules): 1 for each hit. Matching is cheap, so it needs no sample."""

    def match(chunk: Sequence[str]) -> Sparse:
        return model.featurizer.read(chunk, count=False).hits

    chunks = map_threads(match, split_by_size(texts, CHUNK_CHARACTERS), jobs)
    return scipy.sparse.vstack(list(chunks), format="csr").sign()


def check_keywords(sample: TrainedSample, corpus_hits: Sparse) -> list[KeywordCheck]:
    """Dead keywords first, then the doubtful ones, then the rest; the least agreed first."""
    model = sample.model
    table, names = model.featurizer.rule_table, list(map(label_of, model.paths))
    corpus_rows, sample_rows = corpus_hits.T.tocsr(), sample.hits.T.tocsr()
    voted = _votes(corpus_hits, model)
    own_terms = _own_terms(model)

    def commonest(labels: Ints) -> str:
        return names[np.bincount(labels).argmax()] if len(labels) else ""

    checks = []
    for number, rule in enumerate(model.rules.rules):
        supports = table.targets[number] != table.is_veto[number]
        rows = columns_in(corpus_rows, number)
        votes = voted[rows].tocoo()
        is_rival = ~supports[votes.col]
        judged = sample.labels_without(
            columns_in(own_terms, number), columns_in(sample_rows, number)
        )
        check = KeywordCheck(
            category=label_of(rule.path),
            keyword=rule.keyword.typed(),
            hits=len(rows),
            conflicts=len(np.unique(votes.row[is_rival])),
            conflicts_with=commonest(votes.col[is_rival]),
            judged=len(judged),
            agreed=int(supports[judged].sum()),
            instead=commonest(judged[~supports[judged]]),
        )
        checks.append(check)
    return sorted(checks, key=_urgency)


def _urgency(check: KeywordCheck) -> tuple[bool, bool, float]:
    # As if a few more texts had split evenly, so that 0 of 5 is less alarming than 3 of 300.
    steadied = (check.agreed + LEAST_JUDGED * LEAST_AGREEMENT) / (check.judged + LEAST_JUDGED)
    return not check.dead, not check.doubtful, steadied


def _votes(hits: Sparse, model: BayesModel) -> Sparse:
    """Shape (texts, labels): non-zero where a keyword votes for the label."""
    return hits @ scipy.sparse.csr_array(model.featurizer.rule_table.votes)


def _own_terms(model: BayesModel) -> Sparse:
    """Shape (rules, terms): the terms in each keyword, and those that hold it (中国队)."""
    inside = model.featurizer.keyword_terms(model.vocabulary)
    if not model.vocabulary:
        return inside.T.tocsr()
    around = model.featurizer.read(model.vocabulary.terms, count=False).hits
    return (inside + around).T.tocsr()
