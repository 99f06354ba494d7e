"""From options and texts to the arrays that the engine takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyboost.base.arrays import Ints
from keyboost.base.errors import KeyboostError
from keyboost.base.progress import track
from keyboost.base.threads import map_threads
from keyboost.bayes.problem import Fold, Problem
from keyboost.categories.keyword_words import with_stand_ins
from keyboost.categories.labels import LABEL_SEPARATOR
from keyboost.categories.taxonomy import KeywordSource, load_taxonomy
from keyboost.categories.tree import ancestor_table, label_of
from keyboost.files import read_text
from keyboost.models.features import Featurizer, Reading
from keyboost.settings import Options, TextSettings
from keyboost.text.normalising import normalise_text
from keyboost.text.segmenters import parse_dictionary
from keyboost.text.vocabulary import Vocabulary
from keyboost.training.folds import split
from keyboost.training.given import GivenLabels

# A category falls back on the words of its keywords if they never match. One with a single keyword
# does so already at this many matches, if that is at most this share of the mean category's.
FEW_MATCHES, FEW_BESIDE_MEAN = 20, 0.25


def build_featurizer(keywords: KeywordSource, options: Options) -> Featurizer:
    """Load the keywords, and check that the options suit them."""
    taxonomy, method = load_taxonomy(keywords, options.leaves_only), options.chosen_method()
    labels = list(map(label_of, taxonomy.label_paths()))
    if options.other is not None:
        path = (options.other,)
        if taxonomy.keywords.get(path) or path in taxonomy.parents():
            raise KeyboostError(
                f"{options.other!r} already has keywords or children; give --other a new name"
            )
        rest = {own: words for own, words in taxonomy.keywords.items() if own != path}
        taxonomy, labels = replace(taxonomy, keywords=rest), [*labels, options.other]
    if options.multi_label and (unfit := [name for name in labels if LABEL_SEPARATOR in name]):
        raise KeyboostError(
            f"the category {unfit[0]!r} holds {LABEL_SEPARATOR}, which separates the labels of "
            "a row under --multi-label; rename it"
        )
    text = text_settings(options)
    return Featurizer(taxonomy, text, method.first_match_decides, method.damp_counts)


def text_settings(options: Options) -> TextSettings:
    """The options that say how a text becomes terms, with their files read."""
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
    """A corpus as arrays. Its distinct texts are those of the folds, end to end, then the rest."""

    featurizer: Featurizer
    vocabulary: Vocabulary
    problem: Problem
    texts: list[str]  # of the folds
    matched_keywords: NDArray[np.object_]  # for each of those
    rest: Ints  # the rows of the corpus whose texts are labelled without being learnt from
    positions: Ints  # for each row of the corpus, the number of its distinct text

    def copies(self) -> Ints:
        """For each text of the folds, how many rows of the corpus have it."""
        return np.bincount(self.positions, minlength=len(self.texts))[: len(self.texts)]


def prepare(featurizer: Featurizer, texts: Sequence[str], options: Options) -> Prepared:
    """Split the corpus into folds, match the keywords and count the terms."""
    paths, method = featurizer.rules.paths, options.chosen_method()
    given = GivenLabels(options, list(map(label_of, paths)))
    missing = given.missing_from(texts)
    everything = [*texts, *missing] if missing else texts
    most = method.most_texts if options.iters else None
    rows, rest, positions = split(
        everything, len(paths), method.distinct_texts, most, given.covers(everything)
    )
    parts = [[everything[row].strip() for row in own.tolist()] for own in rows]

    work = map_threads(lambda part: featurizer.read(part, options.iters > 0), parts, options.jobs)
    readings = list(track(work, "Segmenting", len(parts), options.progress))
    if method.stand_ins and options.iters:
        featurizer, readings = _with_stand_ins(featurizer, readings, parts, options.multi_label)
    counts = [reading.term_counts for reading in readings]
    vocabulary = Vocabulary.learn(counts, method.min_df, method.max_df)

    def to_fold(k: int) -> tuple[Fold, float]:
        arrays, length = featurizer.to_fold(readings[k], vocabulary)
        return arrays._replace(given=given.among(parts[k])), length

    folds, lengths = zip(*map_threads(to_fold, range(len(parts)), options.jobs), strict=True)
    problem = Problem(
        folds=list(folds),
        n_terms=len(vocabulary),
        ancestors=np.array(ancestor_table(paths), np.intp).reshape(-1, len(paths)),
        rules=featurizer.rule_table,
        keyword_terms=featurizer.keyword_terms(vocabulary),
        count_scale=(sum(lengths) / sum(map(len, parts))) ** 0.5,
    )
    if method.background:
        problem = replace(problem, revealing_terms=featurizer.revealing_terms(vocabulary))
    matched = np.concatenate([reading.matched_keywords for reading in readings])
    used = [text for part in parts for text in part]
    return Prepared(featurizer, vocabulary, problem, used, matched, rest, positions[: len(texts)])


def _with_stand_ins(
    featurizer: Featurizer, readings: list[Reading], parts: list[list[str]], multi_label: bool
) -> tuple[Featurizer, list[Reading]]:
    """Match again, with the words of the keywords of the categories that have too few matches."""
    rules = featurizer.rules
    found = np.sum([reading.hits.sum(axis=0) for reading in readings], axis=0)
    matches = found @ featurizer.rule_table.votes
    # A list of keywords that seldom match, or one of several labels, is more likely just rare.
    is_name = (featurizer.rule_table.votes > 0).sum(axis=0) == (0 if multi_label else 1)
    is_needy = matches <= is_name * min(FEW_MATCHES, FEW_BESIDE_MEAN * matches.mean())
    scarce = [(r.path, r.keyword) for r in rules.rules if is_needy[list(r.labels)].all()]
    taxonomy = with_stand_ins(rules.taxonomy, scarce)
    if taxonomy == rules.taxonomy:
        return featurizer, readings
    wider = featurizer.with_keywords(taxonomy)
    return wider, [
        wider.read(part, count=False)._replace(term_counts=reading.term_counts)
        for part, reading in zip(parts, readings, strict=True)
    ]
