"""The training pipeline: keywords and texts in, a classifier and a label for each text out."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.checks import as_texts
from keyboost.base.progress import track
from keyboost.base.threads import map_threads
from keyboost.bayes.em import EM
from keyboost.bayes.problem import Fold, Parameters, Problem
from keyboost.bayes.seeds import seed_misfits
from keyboost.categories.taxonomy import KeywordSource
from keyboost.categories.tree import CategoryPath
from keyboost.files import Predictions, ReadOptions
from keyboost.files.options import DEFAULT_OPTIONS
from keyboost.models.bayes_model import BayesModel
from keyboost.models.classifier import Classifier
from keyboost.models.ranking import Decisions, Ranker
from keyboost.settings import Options
from keyboost.training import diagnosis
from keyboost.training.preparing import build_featurizer, prepare

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    decisions: Decisions
    matched_keywords: list[str]  # for each text
    keyword_votes: Floats  # how many texts the keywords alone gave each label
    folds: list[Fold]
    positions: Ints  # for each text, its row in the folds laid end to end
    result_reading: ReadOptions = DEFAULT_OPTIONS  # for `files.read_result`, if a file was written

    def predictions(self) -> Predictions:
        """For each text: its label, confidence, runner-up and matched keywords."""
        return self.classifier.predictions(self.decisions, self.matched_keywords)

    def sizes(self) -> list[diagnosis.Size]:
        """How many texts each label had before and after EM."""
        return diagnosis.sizes(self.classifier.ranker, self.keyword_votes, self.decisions.labels)

    def suspicions(self) -> list[diagnosis.Suspicion]:
        """Categories that swelled or shrank, and pairs that the model confuses."""
        return diagnosis.suspicions(self.classifier.ranker, self.keyword_votes, self.decisions)


def train(keywords: KeywordSource, texts: Iterable[object], **settings: Any) -> Training:
    """Label `texts` from a keyword file or dict. `settings` are the fields of `Options`."""
    options = Options(**settings)
    featurizer = build_featurizer(keywords, options)
    paths = featurizer.rules.paths
    problem, positions, matched_keywords, to_model = prepare(featurizer, as_texts(texts), options)
    votes = diagnosis.check_matches(paths, problem, positions, options)

    parameters, held_out = _run_em(problem, paths, options)
    model = to_model(parameters)
    classifier = Classifier(model, jobs=options.jobs)

    by_row = _decide(model, classifier.ranker, problem.folds, held_out, options)
    decisions = Decisions._make(column[positions] for column in by_row)
    return Training(classifier, decisions, matched_keywords, votes, problem.folds, positions)


def _run_em(
    problem: Problem, paths: list[CategoryPath], options: Options
) -> tuple[Parameters, dict[int, Floats]]:
    """The parameters, and each fold's scores from the last E-step if that held the fold out."""
    method = options.chosen_method()
    if not problem.n_terms and problem.keyword_offsets is None:
        nothing = np.zeros((0, problem.n_labels))
        return Parameters(nothing, nothing.sum(axis=0), np.zeros(len(problem.rules.targets))), {}
    if options.other is not None:
        problem = seed_misfits(problem, paths.index((options.other,)), method, options.jobs)
    em = EM(problem, method, options.jobs)
    for number in track(range(1, options.iters + 1), "EM", options.iters, options.progress):
        logger.info(f"Round {number}: {em.run_round():.1%} of labels changed")
    return em.parameters(), em.scores if method.hold_out else {}


def _decide(
    model: BayesModel,
    ranker: Ranker,
    folds: list[Fold],
    held_out: dict[int, Floats],
    options: Options,
) -> Decisions:
    """Labels come from the model as it is saved, or from the user; confidence from `held_out`."""

    def decide_fold(k: int) -> Decisions:
        fold = folds[k]
        probabilities = model.fold_probabilities(fold)
        sureness = (
            model.fold_probabilities(fold, held_out.pop(k)) if k in held_out else probabilities
        )
        fold.given.impose(probabilities)
        fold.given.impose(sureness)
        return ranker.decide(probabilities, options.min_confidence, sureness)

    by_fold = map_threads(decide_fold, range(len(folds)), options.jobs)
    return Decisions(*map(np.concatenate, zip(*by_fold, strict=True)))
