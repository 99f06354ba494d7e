"""Expectation-maximisation over folds of the corpus. docs/method.md has the equations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from keyboost.arrays import Floats, Ints, Sparse
from keyboost.bayes.keywords import RuleTable, agreement_rate, vote
from keyboost.bayes.scoring import DOUBT_PER_DISAGREEMENT, softmax
from keyboost.bayes.shrinkage import Counts, Shrinkage
from keyboost.parallel import map_threads
from keyboost.settings import Method

Result = TypeVar("Result")

# Posteriors are sharpened by SHARPNESS at REFERENCE_SIZE texts a label, and by less with fewer,
# where hard labels would freeze early mistakes. Past LARGEST_SIZE they are hard enough.
SHARPNESS = 4.0
SHARPNESS_POWER = 0.25
REFERENCE_SIZE = 1_000
LARGEST_SIZE = 2_000
# A label is held back once it has this many times the usual number of texts for each match.
GROWTH_ALLOWANCE = 1.2
GROWTH_POWER = 2
# A few weights for each label need no more held-out texts than this.
TEXTS_FOR_WEIGHTS = 20_000
# Above this many terms × labels over all folds, their counts are made twice rather than kept.
MOST_KEPT_CELLS = 50_000_000


class Fold(NamedTuple):
    """Some of the texts, over only the terms that they use."""

    terms: Ints  # (n,), columns of the vocabulary
    values: Sparse  # (texts, n), counts or damped counts
    hits: Sparse  # (texts, rules), each rule's share of the text's vote


@dataclass(frozen=True)
class Problem:
    folds: list[Fold]
    n_terms: int
    ancestors: Ints  # (depths, labels), as Shrinkage takes them
    rules: RuleTable
    keyword_terms: Sparse  # (terms, rules), the terms of each keyword itself
    count_scale: float = 1.0  # turns damped values back to the scale of counts


class Parameters(NamedTuple):
    """A text's scores are values @ term_scores + hits @ rule scores + prior_scores."""

    term_scores: Floats  # (terms, labels)
    prior_scores: Floats  # (labels,)
    rule_weights: Floats  # (rules,)
    doubt: float | None  # as `calibrate` takes it


class EM:
    """Call `run_round` once for each round, then `parameters`."""

    counts: Counts
    log_prior: Floats

    def __init__(self, problem: Problem, method: Method, jobs: int | None = None) -> None:
        self.problem, self.method, self.jobs = problem, method, jobs
        self.folds, self.rules = problem.folds, problem.rules
        self.n_labels = self.rules.targets.shape[1]
        self.rounds = 0

        corpus_counts = np.zeros(problem.n_terms)
        for fold, counts in self._each(lambda k: self.folds[k].values.sum(axis=0)):
            corpus_counts[self.folds[fold].terms] += counts * problem.count_scale
        self.shrinkage = Shrinkage(problem.ancestors, corpus_counts, method)
        size = sum(fold.values.shape[0] for fold in self.folds) / self.n_labels
        relative_size = min(size, LARGEST_SIZE) / REFERENCE_SIZE
        self.sharpness = SHARPNESS * relative_size**SHARPNESS_POWER if method.temper else 1.0

        # Posteriors are kept by column, since NumPy is slow along short rows.
        self.posteriors = [np.asfortranarray(self._votes(fold)) for fold in self.folds]
        self.labels = [np.where(p.any(axis=1), p.argmax(axis=1), -1) for p in self.posteriors]
        self._voted = [np.nonzero(posteriors) for posteriors in self.posteriors]
        self._hit_counts = np.sum([fold.hits.sum(axis=0) for fold in self.folds], axis=0)
        self._agreeing: Floats = self._hit_counts / 2
        self._keeps_counts = sum(len(f.terms) for f in self.folds) * self.n_labels < MOST_KEPT_CELLS
        self._kept_counts: dict[int, Floats] = {}

    def run_round(self, last: bool = False) -> float:
        """One M-step, then one E-step. Returns the share of texts whose label changed.

        The last round leaves scores in `posteriors`, on the scale of `parameters`.
        """
        self._maximise()
        changed = self._expect(last)
        self.rounds += 1
        return changed

    def parameters(self) -> Parameters:
        scale = 1 / self.sharpness
        term_scores = self.shrinkage.term_scores(self.counts, out=self.counts.by_label)
        voting = ~self.rules.is_veto
        agreement = agreement_rate(self._agreeing[voting].sum(), self._hit_counts[voting].sum())
        doubt = float(DOUBT_PER_DISAGREEMENT * (1 - agreement)) if self.method.temper else None
        return Parameters(term_scores, self.log_prior * scale, self._rule_weights() * scale, doubt)

    def _maximise(self) -> None:
        sizes = sum(posteriors.sum(axis=0, dtype=np.float64) for posteriors in self.posteriors)
        self.log_prior = np.log((sizes + 1) / (np.sum(sizes) + self.n_labels)).astype(np.float32)
        self._restraint = self._growth_restraint(np.asarray(sizes))

        previous = self.counts if self.rounds and not self.method.hold_out else None
        ballots = np.maximum(self.rules.ballots, 0) * self.method.keyword_count
        by_label = self.problem.keyword_terms @ ballots
        self._kept_counts.clear()
        for fold, counts in self._each(self._fold_counts):
            _add_rows(by_label, self.folds[fold].terms, counts)
            if self._keeps_counts:
                self._kept_counts[fold] = counts
        self.counts = Counts(np.arange(len(by_label)), by_label, _column_sums(by_label))

        # Weights fitted on the counts that made the estimates would run to the leaf.
        if previous is not None:
            self.shrinkage.learn(self.shrinkage.credit(previous, by_label))
        elif self.rounds:
            texts = np.cumsum([fold.values.shape[0] for fold in self.folds])
            enough = range(len(self.folds))[: np.searchsorted(texts, TEXTS_FOR_WEIGHTS) + 1]
            credits = map_threads(self._held_out_credit, enough, self.jobs)
            self.shrinkage.learn(sum(credits, np.zeros(1)))

    def _expect(self, last: bool) -> float:
        rule_scores = self.rules.scores(self._rule_weights())

        def expect_fold(k: int) -> tuple[int, Floats]:
            fold, counts = self.folds[k], self._counts_for(k)[0]
            term_scores = self.shrinkage.term_scores(counts, out=counts.by_label)
            scores = np.asfortranarray(fold.values @ term_scores)
            scores *= self.sharpness
            scores += self.log_prior
            agreeing = self._agreement(fold.hits, scores)
            scores += fold.hits @ rule_scores
            self.posteriors[k] = scores / self.sharpness if last else softmax(scores)
            before, self.labels[k] = self.labels[k], scores.argmax(axis=1)
            return int(np.count_nonzero(before != self.labels[k])), agreeing

        changed, agreeing = zip(*(result for _, result in self._each(expect_fold)), strict=True)
        self._agreeing = np.sum(agreeing, axis=0)
        self._kept_counts.clear()
        return float(sum(changed) / sum(map(len, self.labels)))

    def _fold_counts(self, k: int) -> Floats:
        """Shape (the fold's terms, labels): what its texts add to each label's counts."""
        if k in self._kept_counts:
            return self._kept_counts[k]
        posteriors, voted = self.posteriors[k], self._voted[k]
        membership = posteriors * self._restraint
        membership[voted] = posteriors[voted]
        weights = np.full((len(posteriors), 1), self.problem.count_scale, np.float32)
        if self.rounds and self.method.sureness_power:
            weights *= posteriors.max(axis=1, keepdims=True) ** self.method.sureness_power
        membership *= weights
        counts: Floats = self.folds[k].values.T @ np.ascontiguousarray(membership)
        return counts

    def _counts_for(self, k: int) -> tuple[Counts, Floats | None]:
        """The counts that score fold `k`, and its own if they were left out."""
        terms = self.folds[k].terms
        by_label = self.counts.by_label.take(terms, axis=0)
        if not self.method.hold_out:
            return Counts(terms, by_label, self.counts.totals), None
        own = self._fold_counts(k)
        by_label -= own
        np.maximum(by_label, 0, out=by_label)
        return Counts(terms, by_label, np.maximum(self.counts.totals - _column_sums(own), 0)), own

    def _held_out_credit(self, k: int) -> Floats:
        others, own = self._counts_for(k)
        assert own is not None
        return self.shrinkage.credit(others, own)

    def _growth_restraint(self, sizes: Floats) -> Floats:
        """Shape (labels,): how much a text counts for a label whose keywords it lacks."""
        if not (self.method.limit_growth and self.rounds):
            return np.ones(self.n_labels, np.float32)
        matched = np.ones(self.n_labels)
        for posteriors, voted in zip(self.posteriors, self._voted, strict=True):
            matched += np.bincount(voted[1], posteriors[voted], self.n_labels)
        allowed = GROWTH_ALLOWANCE * matched * sizes.sum() / matched.sum()
        restraint: Floats = (allowed / np.maximum(sizes, allowed)) ** GROWTH_POWER
        return restraint.astype(np.float32)

    def _agreement(self, hits: Sparse, text_scores: Floats) -> Floats:
        """Shape (rules,): the hits on which the text alone gives the rule's labels."""
        matched = np.flatnonzero(np.diff(hits.indptr))
        posteriors = softmax(text_scores.T.take(matched, axis=1).T)
        agreeing: Floats = ((hits[matched].T @ posteriors) * self.rules.targets).sum(axis=1)
        return agreeing

    def _rule_weights(self) -> Floats:
        agreement = agreement_rate(self._agreeing, self._hit_counts)
        trust = agreement if self.method.learn_trust else np.ones_like(agreement)
        return self.rules.weights(trust) * self.method.keyword_evidence

    def _votes(self, fold: Fold) -> Floats:
        return vote(fold.hits @ self.rules.ballots)

    def _each(self, work: Callable[[int], Result]) -> Iterator[tuple[int, Result]]:
        return enumerate(map_threads(work, range(len(self.folds)), self.jobs))


def _add_rows(counts: Floats, rows: Ints, more: Floats) -> None:
    """`counts[rows] += more`, several times faster for moving whole rows as single items."""
    row_type = f"V{counts.strides[0]}"
    counts.view(row_type).put(rows, (counts.take(rows, axis=0) + more).view(row_type))


def _column_sums(counts: Floats) -> Floats:
    sums: Floats = np.einsum("ij->j", counts, dtype=np.float64)
    return sums
