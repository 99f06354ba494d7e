"""Expectation-maximisation over folds of the corpus. docs/method.md has the equations."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.threads import map_threads
from keyboost.bayes.correction import Correction
from keyboost.bayes.gaussians import Gaussians
from keyboost.bayes.keywords import Trust
from keyboost.bayes.membership import Membership
from keyboost.bayes.problem import Parameters, Problem
from keyboost.bayes.scoring import DOUBT_PER_DISAGREEMENT
from keyboost.bayes.shrinkage import Shrinkage
from keyboost.bayes.tally import Tally
from keyboost.settings import Method

Result = TypeVar("Result")

# Scores are multiplied by SHARPNESS at a relative size of 1, and by less in a smaller corpus,
# where hard labels would freeze early mistakes.
SHARPNESS = 4.0
SHARPNESS_POWER = 0.25
# A few weights for each label need no more held-out texts than this.
TEXTS_FOR_WEIGHTS = 20_000
# In terms × labels over all folds. With less work, passing the GIL around costs more than it saves.
FEWEST_CELLS_FOR_THREADS = 500_000


class EM:
    """Call `run_round` once for each round, then `parameters`."""

    def __init__(self, problem: Problem, method: Method, jobs: int | None = None) -> None:
        self.problem, self.method = problem, method
        cells = sum(len(fold.terms) for fold in problem.folds) * problem.n_labels
        self.jobs = jobs if cells >= FEWEST_CELLS_FOR_THREADS else 1
        self.shrinkage = Shrinkage(problem.ancestors, self._corpus_counts(), method)
        self.membership = Membership(problem, method)
        self.trust = Trust(problem.rules, [fold.hits for fold in problem.folds], method)
        self.gaussians = None if problem.keyword_offsets is None else Gaussians(problem)
        has_given = any(len(fold.given.rows) for fold in problem.folds)
        self.correction = Correction(problem) if has_given and method.learn_from_given else None
        self.sharpness = (
            SHARPNESS * problem.relative_size**SHARPNESS_POWER if method.temper else 1.0
        )

        self.tally: Tally | None = None
        self.scores: dict[int, Floats] = {}  # for each fold, (texts, labels) from the last E-step
        self._labels = [_best(prelabels) for prelabels in self.membership.posteriors]

    def run_round(self) -> float:
        """One M-step, then one E-step. Returns the share of texts whose label changed."""
        if self.scores:
            self._each(lambda k: self.membership.update(k, self.scores.pop(k) * self.sharpness))
        self._maximise()
        self.trust.learn(self._each(self._expect))
        if self.correction:
            self.correction.fit(self.scores)
        return sum(self._each(self._finish)) / self.problem.size

    def parameters(self) -> Parameters:
        assert self.tally, "no round has run"
        counts, self.tally = self.tally.whole, None
        parameters = Parameters(
            self.shrinkage.term_scores(counts, out=counts.by_label),
            self._prior_scores,
            self.trust.weights() / self.sharpness,
            DOUBT_PER_DISAGREEMENT * self.trust.disagreement() if self.method.temper else None,
        )
        for part in (self.gaussians, self.correction):
            parameters = part.added_to(parameters) if part else parameters
        return parameters

    def _maximise(self) -> None:
        sizes = self.membership.settle()
        log_prior = np.log((sizes + 1) / (sizes.sum() + len(sizes)))
        self._prior_scores = (log_prior / self.sharpness).astype(np.float32)
        self._rule_scores = self.problem.rules.scores(self.trust.weights() / self.sharpness)

        is_first = self.tally is None
        last_counts = self.tally.whole if self.tally and not self.method.hold_out else None
        self.tally = None  # Its memory is needed.
        tally = Tally(self.problem, self.membership.of_fold, self.method.keyword_count, self.jobs)
        # Weights fitted on the very counts that made the estimates would run to the leaf.
        if last_counts:
            self.shrinkage.learn(self.shrinkage.credit(last_counts, tally.whole.by_label))
        elif not is_first:
            self.shrinkage.learn(self._held_out_credit(tally))
        self.tally = tally
        if self.gaussians:
            self.gaussians.fit(self.membership.of_fold, is_first)

    def _expect(self, k: int) -> Floats:
        """Score fold `k`. Returns how far its texts, before keywords, agree with each rule."""
        assert self.tally
        fold = self.problem.folds[k]
        counts = self.tally.of_terms(k, less=self.tally.own(k) if self.method.hold_out else None)
        scores = fold.values @ self.shrinkage.term_scores(counts, out=counts.by_label)
        scores += self._prior_scores
        if self.gaussians:
            scores += self.gaussians.held_out_scores(k)
        agreeing = self.trust.agreeing(fold.hits, scores, self.sharpness)
        scores += fold.hits @ self._rule_scores
        self.scores[k] = scores
        self.membership.release(k)
        return agreeing

    def _finish(self, k: int) -> int:
        """Correct the scores of fold `k`. Returns how many of its labels changed."""
        if self.correction:
            self.scores[k] += self.correction.scores(k)
        before, self._labels[k] = self._labels[k], self.scores[k].argmax(axis=1)
        self.scores[k] = np.asfortranarray(self.scores[k])
        return int(np.count_nonzero(before != self._labels[k]))

    def _held_out_credit(self, tally: Tally) -> Floats:
        def credit_of(k: int) -> Floats:
            own = tally.own(k)
            return self.shrinkage.credit(tally.of_terms(k, less=own), own)

        texts = np.cumsum([fold.size for fold in self.problem.folds])
        enough = range(len(texts))[: np.searchsorted(texts, TEXTS_FOR_WEIGHTS) + 1]
        credit: Floats = np.sum(list(map_threads(credit_of, enough, self.jobs)), axis=0)
        return credit

    def _corpus_counts(self) -> Floats:
        folds, counts = self.problem.folds, np.zeros(self.problem.n_terms)
        for fold, own in zip(folds, self._each(lambda k: folds[k].values.sum(axis=0)), strict=True):
            counts[fold.terms] += own * self.problem.count_scale
        return counts

    def _each(self, work: Callable[[int], Result]) -> list[Result]:
        return list(map_threads(work, range(len(self.problem.folds)), self.jobs))


def _best(shares: Floats) -> Ints:
    return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)
