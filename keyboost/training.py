"""The training pipeline: keywords and texts in, a classifier and a label for each text out."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from keyboost import diagnosis
from keyboost.arrays import Floats, Ints
from keyboost.bayes.em import EM, Fold, Parameters, Problem
from keyboost.bayes_model import BayesModel
from keyboost.checks import as_texts
from keyboost.classifier import Classifier
from keyboost.features import Featurizer
from keyboost.files import Predictions, read_text
from keyboost.folds import deal
from keyboost.parallel import map_threads
from keyboost.progress import track
from keyboost.ranking import Decisions
from keyboost.settings import Method, Options, TextSettings
from keyboost.taxonomy import KeywordSource, load_taxonomy
from keyboost.text.folding import fold
from keyboost.text.segmenters import parse_dictionary
from keyboost.text.vocabulary import Vocabulary
from keyboost.tree import ancestor_table

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    classifier: Classifier
    texts: Sequence[str]
    decisions: Decisions
    keyword_labels: Ints  # what the keywords alone gave each text, like `decisions.labels`
    folds: list[Fold]
    positions: Ints  # for each text, its row in the folds laid end to end

    def predictions(self, with_keywords: bool = True) -> Predictions:
        """For each text: its label, confidence, runner-up and matched keywords."""
        return self.classifier.predictions(self.decisions, self.texts if with_keywords else None)

    def sizes(self) -> list[diagnosis.Size]:
        """How many texts each label had before and after EM."""
        names = self.classifier.ranker.names.tolist()
        return diagnosis.sizes(
            names, len(self.classifier.labels), self.keyword_labels, self.decisions.labels
        )


def train(keywords: KeywordSource, texts: Iterable[object], **settings: Any) -> Training:
    """Label `texts` from a keyword file or dict. `settings` are the fields of `Options`."""
    options = Options(**settings)
    method = options.chosen_method()
    featurizer = Featurizer(
        load_taxonomy(keywords, options.leaves_only),
        text_settings(options),
        method.first_match_decides,
        method.damp_counts,
    )
    rows = as_texts(texts)
    diagnosis.check_inputs(featurizer.rules, rows)

    dealt = deal(rows, len(featurizer.rules.paths), method.distinct_texts)
    vocabulary, problem = _read(dealt.folds, featurizer, method, options)
    keyword_labels = diagnosis.check_matches(featurizer.rules, problem, dealt.positions)
    parameters, held_out = _run_em(problem, method, options)
    model = BayesModel(featurizer, vocabulary, parameters)
    classifier = Classifier(model, jobs=options.jobs)

    def decide(k: int) -> Decisions:
        texts, scores = problem.folds[k], held_out.pop(k, None)
        sureness = None if scores is None else model.fold_probabilities(texts, scores)
        probabilities = model.fold_probabilities(texts)
        return classifier.ranker.decide(probabilities, options.min_confidence, sureness)

    by_fold = map_threads(decide, range(len(problem.folds)), options.jobs)
    columns = (np.concatenate(column)[dealt.positions] for column in zip(*by_fold, strict=True))
    return Training(
        classifier, rows, Decisions(*columns), keyword_labels, problem.folds, dealt.positions
    )


def text_settings(options: Options) -> TextSettings:
    method = options.chosen_method()
    stop_words = read_text(options.stop_words).splitlines() if options.stop_words else []
    dictionary = read_text(options.user_dict) if options.user_dict else ""
    return TextSettings(
        features=method.features,
        segmentation=options.segmentation,
        overlapping_words=method.overlapping_words,
        segmenter=options.segmenter,
        min_token_length=options.min_token_length,
        stop_words=tuple(sorted({word for line in stop_words for word in fold(line).split()})),
        user_words=parse_dictionary(dictionary, str(options.user_dict)),
    )


def _read(
    folds: list[list[str]], featurizer: Featurizer, method: Method, options: Options
) -> tuple[Vocabulary, Problem]:
    work = map_threads(lambda texts: featurizer.read(texts, options.iters > 0), folds, options.jobs)
    readings = dict(enumerate(track(work, "Segmenting", len(folds), options.progress)))
    counts = (reading.term_counts for reading in readings.values())
    vocabulary = Vocabulary.learn(list(counts), method.min_df, method.max_df)

    def to_fold(k: int) -> tuple[Fold, float]:
        return featurizer.to_fold(readings.pop(k), vocabulary)  # Popped, to free its memory.

    arrays, lengths = zip(*map_threads(to_fold, range(len(folds)), options.jobs), strict=True)
    paths = featurizer.rules.paths
    return vocabulary, Problem(
        folds=list(arrays),
        n_terms=len(vocabulary),
        ancestors=np.array(ancestor_table(paths), np.intp).reshape(-1, len(paths)),
        rules=featurizer.rule_table,
        keyword_terms=featurizer.keyword_terms(vocabulary),
        count_scale=(sum(lengths) / sum(map(len, folds))) ** 0.5,
    )


def _run_em(
    problem: Problem, method: Method, options: Options
) -> tuple[Parameters, dict[int, Floats]]:
    """The parameters, and for each fold its scores from the last E-step."""
    if not problem.n_terms:
        if options.iters:
            logger.warning(
                "no word is in enough texts, and few enough, to learn from (see --min-df and "
                "--max-df); the labels come from the keywords alone"
            )
        n_rules, n_labels = problem.rules.targets.shape
        return Parameters(np.zeros((0, n_labels)), np.zeros(n_labels), np.zeros(n_rules), None), {}
    em = EM(problem, method, options.jobs)
    for number in track(range(1, options.iters + 1), "EM", options.iters, options.progress):
        changed = em.run_round(last=number == options.iters)
        logger.info("Round %d: %.1f%% of labels changed", number, 100 * changed)
    return em.parameters(), dict(enumerate(em.posteriors)) if method.hold_out else {}
