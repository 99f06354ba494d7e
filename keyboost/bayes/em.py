"""Expectation-maximisation over folds of the corpus. docs/method.md has the equations."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from keyboost.base.arrays import Floats, Ints, along_longer_side
from keyboost.base.threads import map_threads
from keyboost.bayes.correction import Correction
from keyboost.bayes.gaussians import Gaussians
from keyboost.bayes.growth import growth_penalties
from keyboost.bayes.membership import Membership
from keyboost.bayes.problem import Fold, Parameters, Problem
from keyboost.bayes.scoring import DOUBT_OF_BACKGROUND, DOUBT_PER_DISAGREEMENT, TINY, softmax
from keyboost.bayes.shrinkage import Shrinkage
from keyboost.bayes.tally import Tally
from keyboost.settings import Method

Result = TypeVar("Result")

# Scores are multiplied by SHARPNESS at a relative size of 1, and by less in a smaller corpus,
# where hard labels would freeze early mistakes.
SHARPNESS = 3.3
SHARPNESS_POWER = 0.25
# Where the terms say little, as they do of tone, their scores are scaled up by a gain, until the
# best component leads the mean by this much at a relative size of 1. The prior and the texts
# without keywords then count less by the same factor, since both would lead EM astray.
LEAST_LEAD, MOST_GAIN = 5.0, 30.0
# Naive Bayes overrates the terms, so the prior counts for a little more than once. Where keywords
# match under this share of the labelled texts, the sizes are mostly guesswork and it counts less.
PRIOR_WEIGHT, ENOUGH_RECALL = 1.1, 0.26
# Log-odds of a keyword against one rival component. With more rivals it gains their logarithm.
KEYWORD_LOG_ODDS = 1.4
# In a corpus that is mostly off topic, it gains this much more if its category's keywords miss none
# of its texts, and less as the root of their recall.
LOG_ODDS_OF_FULL_RECALL = 9.0
# The keywords' extra counts are at most this share of a category's, or in a handful of texts they
# would drown the real ones.
MOST_KEYWORD_SHARE = 0.25
# In terms × components over all folds. With less work, threads cost more than they save.
FEWEST_CELLS_FOR_THREADS = 500_000
# Changes of label are counted on the first texts of each fold, which are a random sample.
WATCHED = slice(3_000)


class EM:
    """Call `run_round` once for each round, then `parameters`.

    After a round, `scores` has each fold's scores from its text alone, without its keywords'.
    """

    def __init__(self, problem: Problem, method: Method, jobs: int | None = None) -> None:
        self.problem, self.method = problem, method
        cells = sum(len(fold.terms) for fold in problem.folds) * problem.n_components
        self.jobs = jobs if cells >= FEWEST_CELLS_FOR_THREADS else 1
        ancestors = np.pad(
            problem.ancestors, [(0, 0), (0, problem.n_background)], constant_values=-1
        )
        corpus_counts = self._corpus_counts()
        self.shrinkage = Shrinkage(ancestors, corpus_counts, method)
        mean_count = corpus_counts.sum() / problem.n_components
        self._keyword_count = min(method.keyword_count, MOST_KEYWORD_SHARE * mean_count)
        self.membership = Membership(problem, method)
        self.gaussians = Gaussians(problem) if problem.is_embedded else None
        has_given = any(len(fold.given.rows) for fold in problem.folds)
        self.correction = Correction(problem) if has_given and method.learn_from_given else None
        self.sharpness = (
            SHARPNESS * problem.relative_size**SHARPNESS_POWER if method.temper else 1.0
        )

        self.tally: Tally | None = None
        self._gain = 1.0
        self._rule_weights: Floats
        self._matched = sum(np.count_nonzero(np.diff(f.hits.indptr)) for f in problem.folds)
        self.scores: dict[int, Floats] = {}  # for each fold, (texts, components)
        self._labels = [_best(prelabels[WATCHED]) for prelabels in self.membership.posteriors]

    def run_round(self) -> float:
        """One M-step, then one E-step. Returns about how many texts changed their label."""
        if self.scores:
            self._each(self._update)
        self._maximise()
        self.scores = dict(enumerate(self._each(self._expect)))
        self._gain = self._find_gain() if self.method.temper else 1.0
        self._each(self._add_prior)
        if self.correction:
            self.correction.fit([self.total_scores(k, f.given.rows) for k, f in self._folds()])
            self._each(self._correct)
            self._rule_weights = np.maximum(self._rule_weights + self.correction.rule_changes, 0)
            self._rule_scores = self.problem.rules.scores(self._rule_weights)
        if self.problem.keyword_recall is not None:
            self._limit_growth(self.problem.keyword_recall)
        return sum(self._each(self._count_changes))

    def total_scores(self, k: int, rows: Ints | slice = slice(None)) -> Floats:
        """The scores of some texts of fold `k`, with the evidence of their keywords."""
        scores, hits = self.scores[k][rows].copy(order="K"), self.problem.folds[k].hits
        if not isinstance(rows, slice) or len(scores) < hits.shape[0]:
            hits = hits[rows]
        scores[:, : self.problem.n_labels] += hits @ self._rule_scores
        return scores

    def parameters(self) -> Parameters:
        assert self.tally, "no round has run"
        counts, self.tally = self.tally.whole, None
        term_scores = self.shrinkage.term_scores(counts, out=counts.by_label)
        term_scores *= self._gain
        parameters = Parameters(term_scores, self._prior_scores, self._rule_weights)
        if self.method.temper:
            doubt, none_doubt = self._doubts()
            parameters = parameters._replace(doubt=doubt, none_doubt=none_doubt)
        for part in (self.gaussians, self.correction):
            parameters = part.added_to(parameters) if part else parameters
        return parameters

    def _update(self, k: int) -> None:
        scores = self.total_scores(k)
        del self.scores[k]
        scores *= self.sharpness
        # An embedding says as much of a text without keywords as of one with them.
        self.membership.update(k, scores, 1 if self.gaussians else 1 / self._gain)

    def _maximise(self) -> None:
        problem, is_first = self.problem, self.tally is None
        self._sizes = self.membership.start_round()
        log_prior = np.log((self._sizes + 1) / (self._sizes.sum() + len(self._sizes)))
        if self.method.temper:
            recall = self._matched / (self._sizes[: problem.n_labels].sum() + TINY)
            log_prior *= PRIOR_WEIGHT * min(recall / ENOUGH_RECALL, 1) ** 0.5 / self._gain
        log_odds = np.full(problem.n_labels, KEYWORD_LOG_ODDS + np.log(problem.n_components))
        if problem.n_background and not is_first:
            # A text without a category's keywords is less likely to be of it.
            absence = np.log(1 - self._keyword_rates())
            log_prior[: problem.n_labels] += absence
            log_odds -= absence
        if problem.keyword_recall is not None:
            log_odds += LOG_ODDS_OF_FULL_RECALL * np.sqrt(problem.keyword_recall)
        self._prior_scores = (log_prior / self.sharpness).astype(np.float32)
        log_odds = problem.rules.votes @ log_odds
        self._rule_weights = log_odds * self.method.keyword_evidence / self.sharpness
        self._rule_scores = problem.rules.scores(self._rule_weights)

        last_counts = self.tally.whole if self.tally and self.method.learn_weights else None
        self.tally = None  # Its memory is needed.
        self.tally = Tally(problem, self.membership.of_fold, self._keyword_count, self.jobs)
        # Weights fitted on the very counts that made the estimates would all go to the leaf.
        if last_counts:
            self.shrinkage.learn(self.shrinkage.credit(last_counts, self.tally.whole.by_label))
        if self.gaussians:
            self.gaussians.fit(self.membership.of_fold)

    def _expect(self, k: int) -> Floats:
        """Score fold `k` by its terms."""
        assert self.tally
        counts = self.tally.of_terms(k, self.method.hold_out)
        self.membership.release(k)
        term_scores = self.shrinkage.term_scores(counts, out=counts.by_label)
        return along_longer_side(self.problem.folds[k].values @ term_scores)

    def _find_gain(self) -> float:
        def lead_of(k: int) -> float:
            centred = self.scores[k] - self.scores[k].mean(axis=0)
            return float((centred.max(axis=1) - centred.mean(axis=1)).sum())

        lead = self.sharpness * sum(self._each(lead_of)) / self.problem.size
        wanted = LEAST_LEAD * min(self.problem.relative_size, 1) ** 0.5
        return float(np.clip(wanted / (lead + TINY), 1, MOST_GAIN))

    def _add_prior(self, k: int) -> None:
        self.scores[k] *= self._gain
        self.scores[k] += self._prior_scores
        if self.gaussians:
            self.scores[k] += self.gaussians.held_out_scores(k)

    def _correct(self, k: int) -> None:
        assert self.correction
        self.scores[k] += self.correction.scores(k)

    def _limit_growth(self, recall: Floats) -> None:
        problem = self.problem
        folds = ((self.total_scores(k), problem.evidence(fold)) for k, fold in self._folds())
        penalties = growth_penalties(folds, recall)
        for scores in (self._prior_scores, *self.scores.values()):
            scores[..., : problem.n_labels] -= penalties
        # A keyword makes up for the penalty.
        self._rule_weights += problem.rules.votes @ penalties
        self._rule_scores = problem.rules.scores(self._rule_weights)

    def _count_changes(self, k: int) -> float:
        """About how many labels of fold `k` this round has changed."""
        before, self._labels[k] = self._labels[k], self.total_scores(k, WATCHED).argmax(axis=1)
        self._labels[k][self._labels[k] >= self.problem.n_labels] = -1
        return float(np.mean(before != self._labels[k])) * self.problem.folds[k].size

    def _keyword_rates(self) -> Floats:
        """Shape (labels,): the share of each label's texts that hold one of its keywords."""
        rules, n_labels = self.problem.rules, self.problem.n_labels
        with_keyword = sum(
            (rules.matches(fold.hits) * self.membership.posteriors[k][:, :n_labels]).sum(axis=0)
            for k, fold in self._folds()
        )
        rates: Floats = with_keyword / (self._sizes[:n_labels] + 2)
        return rates

    def _doubts(self) -> tuple[float, float]:
        """As `calibrate` takes them: for a text that gets a label, and for one that gets none."""
        sizes = self._sizes[: self.problem.n_labels]
        on_topic = (sizes.sum() + 1) / (self._sizes.sum() + 1)
        belief = 1 - DOUBT_PER_DISAGREEMENT * self._disagreement()
        # The texts of a category that nothing has reached are hidden among the others.
        belief *= 1 - np.mean(sizes < 1) * on_topic
        belief *= 1 - DOUBT_OF_BACKGROUND * bool(self.problem.n_background)
        return float(1 - belief), float((1 - belief) * on_topic**0.5)

    def _disagreement(self) -> float:
        """The share of the keywords' votes that the rest of the text does not bear out."""
        agreeing, total = 1.0, 2.0  # With few votes it starts from one half.
        for k, fold in self._folds():
            rows = np.flatnonzero(np.diff(fold.hits.indptr))
            votes = fold.hits[rows] @ self.problem.rules.votes
            posteriors = softmax(self.scores[k][rows] * self.sharpness)[:, : self.problem.n_labels]
            agreeing, total = agreeing + (votes * posteriors).sum(), total + votes.sum()
        return float(1 - agreeing / total)

    def _corpus_counts(self) -> Floats:
        counts = np.zeros(self.problem.n_terms)
        for fold in self.problem.folds:
            counts[fold.terms] += fold.values.T @ np.ones(fold.size, np.float32)
        return counts * self.problem.count_scale

    def _folds(self) -> "enumerate[Fold]":
        return enumerate(self.problem.folds)

    def _each(self, work: Callable[[int], Result]) -> list[Result]:
        return list(map_threads(work, range(len(self.problem.folds)), self.jobs))


def _best(shares: Floats) -> Ints:
    return np.where(shares.any(axis=1), shares.argmax(axis=1), -1)
