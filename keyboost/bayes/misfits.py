"""Seeds for a label without keywords that collects off-topic texts."""

from dataclasses import replace

import numpy as np

from keyboost.bayes.em import EM
from keyboost.bayes.problem import Given, Problem
from keyboost.settings import Method

# The share of the texts without a keyword that seed the label. EM soon takes back the ordinary
# ones, while texts on a missing topic hold on to each other.
SEED_SHARE = 0.2


def seed_misfits(problem: Problem, label: int, method: Method, jobs: int | None) -> Problem:
    """Pre-label the texts whose terms, after a trial round, say least for any label."""
    trial = EM(problem, method, jobs)
    trial.run_round()
    prior_scores = trial.parameters().prior_scores
    folds = []
    for k, fold in enumerate(problem.folds):
        lengths = fold.values.sum(axis=1)
        rows = np.flatnonzero((np.diff(fold.hits.indptr) == 0) & (lengths > 0))
        fit = np.delete(trial.scores[k][rows] - prior_scores, label, axis=1).max(axis=1)
        worst = np.argsort(fit / lengths[rows], kind="stable")[: round(SEED_SHARE * len(rows))]
        folds.append(fold._replace(seeds=Given(rows[worst], np.full(len(worst), label))))
    return replace(problem, folds=folds)
