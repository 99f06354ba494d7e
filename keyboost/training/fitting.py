"""Running EM, once for each language of the corpus."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Floats, Ints
from keyboost.base.progress import track
from keyboost.bayes.background import with_background
from keyboost.bayes.em import EM
from keyboost.bayes.label_sets import fit_scales
from keyboost.bayes.problem import Fold, Parameters, Problem
from keyboost.bayes.seeds import seed_nearest
from keyboost.models.languages import are_chinese
from keyboost.settings import Options
from keyboost.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

# Fewer texts than this in a second language are left with the first.
FEWEST_FOREIGN = 5
# A language is learnt if it has this many texts, or this share of them. Otherwise its keywords
# alone label it.
ENOUGH_TEXTS, ENOUGH_SHARE = 300, 0.05


class Part(NamedTuple):
    """Some texts of one language and one fold."""

    fold: Fold
    numbers: Ints  # their positions in the folds of the whole corpus, end to end
    held_out: Floats | None = None  # their scores in the last E-step, if that left them out

    def blocks(self, size: int) -> "list[Part]":
        """The part, cut into parts of at most so many texts."""
        if self.fold.size <= size:
            return [self]
        cuts = [slice(start, start + size) for start in range(0, self.fold.size, size)]
        rows, scores = np.arange(self.fold.size), self.held_out
        return [
            Part(
                self.fold.take(rows[cut]),
                self.numbers[cut],
                None if scores is None else scores[cut],
            )
            for cut in cuts
        ]


def fit(
    problem: Problem, vocabulary: Vocabulary, options: Options
) -> tuple[list[Parameters | None], list[Part]]:
    """The parameters of each language, and the corpus in parts."""
    method = options.chosen_method()
    languages = _by_language(problem, vocabulary, options)
    runs: dict[int, EM] = {}
    for language, parts in enumerate(languages):
        own = replace(problem, folds=[part.fold for part in parts])
        if _can_learn(own, problem, options):
            own = seed_nearest(own) if own.is_embedded else own
            own = with_background(own, method, options.jobs) if method.background else own
            runs[language] = EM(own, method, options.jobs)

    rounds = options.iters if runs else 0
    for number in track(range(1, rounds + 1), "EM", rounds, options.progress and bool(runs)):
        changed = sum(run.run_round() for run in runs.values())
        logger.info(f"Round {number}: {changed / problem.size:.1%} of labels changed")

    parameters: list[Parameters | None] = [None] * len(languages)
    for language, run in runs.items():
        parameters[language] = _parameters(run, options)
        if method.hold_out:
            parts = languages[language]
            parts[:] = [part._replace(held_out=run.scores.pop(k)) for k, part in enumerate(parts)]
    return parameters, [part for parts in languages for part in parts]


def _by_language(problem: Problem, vocabulary: Vocabulary, options: Options) -> list[list[Part]]:
    """The whole corpus, or its texts that are not Chinese and those that are."""
    whole = list(map(Part, problem.folds, problem.split(np.arange(problem.size))))
    if not options.chosen_method().by_language:
        return [whole]
    chinese = [are_chinese(f.values, vocabulary.is_chinese[f.terms]) for f in problem.folds]
    n_chinese = sum(map(np.count_nonzero, chinese))
    with_terms = sum(np.count_nonzero(np.diff(fold.values.indptr)) for fold in problem.folds)
    # An encoder reads a few foreign texts as well as the others, so they need no separate model.
    fewest = ENOUGH_TEXTS if problem.is_embedded else FEWEST_FOREIGN
    if min(n_chinese, with_terms - n_chinese) < fewest:
        return [whole]
    languages = [
        [
            Part(part.fold.take(rows), part.numbers[rows])
            for part, is_chinese in zip(whole, chinese, strict=True)
            if len(rows := np.flatnonzero(is_chinese == language))
        ]
        for language in (False, True)
    ]
    problems = (replace(problem, folds=[part.fold for part in parts]) for parts in languages)
    if options.label_all and not all(_can_learn(own, problem, options) for own in problems):
        return [whole]
    return languages


def _can_learn(part: Problem, whole: Problem, options: Options) -> bool:
    if part.is_embedded:
        return True
    is_large = part.size >= min(ENOUGH_TEXTS, ENOUGH_SHARE * whole.size)
    is_reached = any(
        len(fold.given.rows) or (fold.hits @ ~part.rules.is_veto).any() for fold in part.folds
    )
    return bool(options.iters and part.n_terms and is_large and is_reached)


def _parameters(run: EM, options: Options) -> Parameters:
    if not options.multi_label:
        return run.parameters()
    problem = run.problem
    scores = [own[:, : problem.n_labels] for own in run.scores.values()]
    matches = [problem.evidence(fold) for fold in problem.folds]
    return run.parameters()._replace(scales=fit_scales(scores, matches))
