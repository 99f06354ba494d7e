"""From options and texts to the problem that the engine solves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Ints
from keyboost.base.errors import KeyboostError
from keyboost.base.progress import track
from keyboost.base.threads import map_threads
from keyboost.bayes.problem import Fold, Parameters, Problem
from keyboost.categories.taxonomy import KeywordSource, load_taxonomy
from keyboost.categories.tree import ancestor_table, label_of
from keyboost.files import read_text
from keyboost.models.bayes_model import BayesModel
from keyboost.models.features import Featurizer
from keyboost.settings import Options, TextSettings
from keyboost.text.normalising import normalise_text
from keyboost.text.segmenters import parse_dictionary
from keyboost.text.vocabulary import Vocabulary
from keyboost.training import diagnosis
from keyboost.training.folds import deal
from keyboost.training.given import GivenLabels


def build_featurizer(keywords: KeywordSource, options: Options) -> Featurizer:
    taxonomy, method = load_taxonomy(keywords, options.leaves_only), options.chosen_method()
    if options.other is not None:
        path = (options.other,)
        if taxonomy.keywords.get(path) or path in taxonomy.parents():
            raise KeyboostError(
                f"{options.other!r} already has keywords or children; give --other a new name"
            )
        taxonomy = replace(taxonomy, keywords={**taxonomy.keywords, path: ()})
    text = text_settings(options)
    return Featurizer(taxonomy, text, method.first_match_decides, method.damp_counts)


def text_settings(options: Options) -> TextSettings:
    method = options.chosen_method()
    stop_words = read_text(options.stop_words) if options.stop_words else ""
    dictionary = read_text(options.user_dict) if options.user_dict else ""
    return TextSettings(
        features=method.features,
        segmentation=options.segmentation,
        overlapping_words=method.overlapping_words,
        segmenter=options.segmenter,
        min_token_length=options.min_token_length,
        stop_words=tuple(sorted(set(normalise_text(stop_words).split()))),
        user_words=parse_dictionary(dictionary, str(options.user_dict)),
    )


class Prepared(NamedTuple):
    """A corpus as arrays. It keeps no text, whose memory EM can use."""

    problem: Problem
    positions: Ints  # for each text, its row in the folds laid end to end
    matched_keywords: list[str]  # for each text
    to_model: Callable[[Parameters], BayesModel]


def prepare(featurizer: Featurizer, texts: list[str], options: Options) -> Prepared:
    paths, method = featurizer.rules.paths, options.chosen_method()
    diagnosis.check_inputs(paths, texts)
    given = GivenLabels(options, list(map(label_of, paths)))
    folds, positions = deal(texts + given.missing_from(texts), len(paths), method.distinct_texts)
    positions = positions[: len(texts)]

    work = map_threads(lambda part: featurizer.read(part, options.iters > 0), folds, options.jobs)
    readings = list(track(work, "Segmenting", len(folds), options.progress))
    counts = [reading.term_counts for reading in readings]
    vocabulary = Vocabulary.learn(counts, method.min_df, method.max_df)
    matched = np.concatenate([reading.matched_keywords for reading in readings])[positions].tolist()

    def to_fold(k: int) -> tuple[Fold, float]:
        arrays, length = featurizer.to_fold(readings[k], vocabulary)
        return arrays._replace(given=given.among(folds[k])), length

    arrays, lengths = zip(*map_threads(to_fold, range(len(folds)), options.jobs), strict=True)
    problem = Problem(
        folds=list(arrays),
        n_terms=len(vocabulary),
        ancestors=np.array(ancestor_table(paths), np.intp).reshape(-1, len(paths)),
        rules=featurizer.rule_table,
        keyword_terms=featurizer.keyword_terms(vocabulary),
        count_scale=(sum(lengths) / sum(map(len, folds))) ** 0.5,
    )
    if options.encoder is None or not options.iters:
        return Prepared(problem, positions, matched, partial(BayesModel, featurizer, vocabulary))

    from keyboost.models.encoded import EncodedModel, add_vectors  # It imports PyTorch.

    encoder, problem = add_vectors(problem, folds, featurizer.rules, options)
    to_model = partial(EncodedModel, featurizer, vocabulary, encoder=encoder)
    return Prepared(problem, positions, matched, to_model)
