"""How each keyword does: its hits, its conflicts, and whether the rest of its texts agree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Bools, Ints, Sparse
from keyboost.base.threads import map_threads
from keyboost.categories.tree import label_of
from keyboost.insight.corpus_sample import TrainedSample
from keyboost.models.bayes_model import BayesModel
from keyboost.models.tasks import Task
from keyboost.text.counting import split_by_size

# A keyword is doubtful if the model agrees on less than this share of at least this many texts.
LEAST_AGREEMENT = 0.4
LEAST_JUDGED = 5
# Where fewer than this share of a keyword's texts are free of other categories' keywords, as in
# long reviews, those few are not typical of it, and it is not judged.
LEAST_ALONE = 0.2
NO_CATEGORY = "(none)"
# A comma or a full stop without a space after it is part of a word or a number.
CLAUSE_END = re.compile(r"[，。；！？…\n]|[,.;!?](?![0-9A-Za-z])")
# These bound the work that is done at once.
CHUNK_CHARACTERS, CHUNK_TEXTS = 1_000_000, 4_000


class KeywordCheck(NamedTuple):
    """What the corpus shows about one keyword of one category."""

    category: str
    keyword: str  # as it was typed
    hits: int  # the texts of the whole corpus in which it votes, or rules its category out
    conflicts: int  # the hits where a keyword of another category is in the same clause
    conflicts_with: str  # the most frequent such category, or ""
    judged: int  # its texts in the sample that have other words, and no other category's keyword
    agreed: int  # the judged texts that the model gives to the category without the keyword's help
    instead: str  # the model's most frequent choice for the others, NO_CATEGORY, or ""

    @property
    def agreement(self) -> float | None:
        """The share of the judged texts that agree, or None if no text was judged."""
        return self.agreed / self.judged if self.judged else None

    @property
    def dead(self) -> bool:
        """Whether it matches no text."""
        return not self.hits

    @property
    def doubtful(self) -> bool:
        """Whether most of its texts seem to be about something else."""
        return self.judged >= LEAST_JUDGED and self.agreed < LEAST_AGREEMENT * self.judged


def match_corpus(model: BayesModel, texts: Sequence[str], jobs: int | None = None) -> Sparse:
    """Shape (texts, rules): 1 for each hit of a keyword that the user typed.

    Matching is cheap, so it needs no sample.
    """

    def match(chunk: Sequence[str]) -> Sparse:
        return model.featurizer.read(chunk, count=False).hits[: len(chunk)]

    chunks = map_threads(match, split_by_size(texts, CHUNK_CHARACTERS), jobs)
    return _typed_only(scipy.sparse.vstack(list(chunks), format="csr"), model)


def check_keywords(
    sample: TrainedSample, texts: Sequence[str], hits: Sparse, jobs: int | None = None
) -> list[KeywordCheck]:
    """Check each typed keyword. Dead ones come first, then doubtful ones, then the rest.

    Args:
        sample: The model, and the texts on which to judge agreement.
        texts: The whole corpus.
        hits: What `match_corpus` returns for it.
        jobs: The number of threads.
    """
    model = sample.model
    names = [*map(label_of, model.rules.paths), NO_CATEGORY]
    accepted = _accepted_labels(model)
    n_hits = np.bincount(hits.indices, minlength=len(accepted))
    conflicts, rivals = _conflicts(model, texts, hits, accepted, jobs)
    choices = _choices(sample, accepted)

    def commonest(counts: Ints) -> str:
        return names[counts.argmax()] if counts.any() else ""

    checks = [
        KeywordCheck(
            category=label_of(rule.path),
            keyword=rule.keyword.typed(),
            hits=int(n_hits[number]),
            conflicts=int(conflicts[number]),
            conflicts_with=commonest(rivals[number]),
            judged=int(choices[number].sum()),
            agreed=int(choices[number] @ accepted[number]),
            instead=commonest(choices[number] * ~accepted[number]),
        )
        for number, rule in enumerate(model.rules.rules)
        if not rule.keyword.stands_in
    ]
    return sorted(checks, key=_sort_key)


def _sort_key(check: KeywordCheck) -> tuple[bool, bool, float]:
    # The agreement is smoothed, so that 0 of 5 is less alarming than 3 of 300.
    smoothed = (check.agreed + LEAST_JUDGED * LEAST_AGREEMENT) / (check.judged + LEAST_JUDGED)
    return not check.dead, not check.doubtful, smoothed


def _accepted_labels(model: BayesModel) -> Bools:
    """Shape (rules, labels + 1): the answers that agree with each rule. The last is no category.

    A keyword accepts its category and those under it. A veto accepts all that it does not rule out.
    """
    table, paths = model.featurizer.rule_table, model.rules.paths
    accepted = np.pad(table.targets, [(0, 0), (0, 1)])
    column_of = {path: column for column, path in enumerate(paths)}
    for column, path in enumerate(paths):
        for parent in filter(column_of.__contains__, (path[:n] for n in range(1, len(path)))):
            accepted[:, column] |= table.targets[:, column_of[parent]]
    accepted ^= table.is_veto[:, np.newaxis]
    return accepted


def _rival_votes(hits: Sparse, model: BayesModel, accepted: Bools) -> tuple[Ints, Ints]:
    """Find the hits whose text also has a vote for a label that their rule does not accept.

    Returns pairs as two arrays: the position of the hit in `hits.indices`, and that label.
    """
    votes = hits @ scipy.sparse.csr_array(model.featurizer.rule_table.votes)
    positions, labels = votes[_rows_of(hits)].nonzero()
    is_rival = ~accepted[hits.indices[positions], labels]
    return positions[is_rival], labels[is_rival]


def _conflicts(
    model: BayesModel, texts: Sequence[str], hits: Sparse, accepted: Bools, jobs: int | None
) -> tuple[Ints, Ints]:
    """For each rule, its texts with a conflict, and how often each label is the rival in one.

    Keywords in different clauses are different aspects of a text, and so are any two keywords for
    a multi-label model.
    """
    rivals = np.zeros(accepted.shape, np.int32)
    positions, _ = _rival_votes(hits, model, accepted)
    if model.task is Task.MULTI_LABEL or not len(positions):
        return np.zeros(len(accepted), np.intp), rivals
    mixed = np.unique(_rows_of(hits)[positions])
    by_text = [CLAUSE_END.split(texts[row]) for row in mixed.tolist()]
    row_of = np.repeat(mixed, list(map(len, by_text)))
    clause_hits = match_corpus(model, [clause for own in by_text for clause in own], jobs)
    # A keyword may match a clause, yet be overruled elsewhere in the text.
    clause_hits = clause_hits.multiply(hits[row_of]).tocsr()

    positions, labels = _rival_votes(clause_hits, model, accepted)
    rules = clause_hits.indices[positions]
    np.add.at(rivals, (rules, labels), 1)
    pairs = np.unique(row_of[_rows_of(clause_hits)[positions]] * len(accepted) + rules)
    return np.bincount(pairs % len(accepted), minlength=len(accepted)), rivals


def _choices(sample: TrainedSample, accepted: Bools) -> Ints:
    """Shaped like `accepted`: how the model labels each rule's texts when the keyword is hidden.

    A text that also has a keyword of another category may be about both, so it is left out.
    """
    model = sample.model
    hits = _typed_only(sample.hits, model)
    is_alone = np.ones(hits.nnz, bool)
    is_alone[_rival_votes(hits, model, accepted)[0]] = False
    alone, total = (np.bincount(hits.indices, own, len(accepted)) for own in (is_alone, None))
    is_judged = is_alone & (alone >= LEAST_ALONE * total)[hits.indices]
    rows, rules = _rows_of(hits)[is_judged], hits.indices[is_judged]

    own_terms, choices = _own_terms(model), np.zeros(accepted.shape, np.int32)
    for start in range(0, len(rows), CHUNK_TEXTS):
        chunk = slice(start, start + CHUNK_TEXTS)
        best = sample.best_components(rows[chunk], own_terms[rules[chunk]])
        labels = np.minimum(best, len(model.rules.paths))  # All background is one answer.
        np.add.at(choices, (rules[chunk][best >= 0], labels[best >= 0]), 1)
    return choices


def _typed_only(hits: Sparse, model: BayesModel) -> Sparse:
    """1 for each hit, except those of the words that training added to stand in for a keyword."""
    is_typed = np.array([not rule.keyword.stands_in for rule in model.rules.rules], bool)
    typed = hits.sign()
    typed.data *= is_typed[typed.indices]
    typed.eliminate_zeros()
    return typed


def _rows_of(matrix: Sparse) -> Ints:
    """The row of each entry of a CSR matrix."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _own_terms(model: BayesModel) -> Sparse:
    """Shape (rules, terms): 1 for the terms in each keyword, and for those that contain it."""
    inside = model.featurizer.keyword_terms(model.vocabulary)
    around = model.featurizer.read(model.vocabulary.terms, count=False).hits
    return (inside + around[: len(model.vocabulary)]).T.tocsr().sign()
