"""New keywords: words that are specific to one category and reach texts that no keyword does."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Floats, Ints
from keyboost.categories.tree import CategoryPath, label_of
from keyboost.insight.corpus_sample import TrainedSample, columns_in
from keyboost.insight.typed_words import is_near_copy
from keyboost.models.tasks import Task
from keyboost.text.normalising import normalise_text

PER_CATEGORY = 10
# Words are chosen greedily from this many candidates.
SHORTLIST = 60
# A wrong keyword costs more than a missing one. With this power, a word that is 4 points more
# precise is worth as much as one with twice the texts.
PRECISION_POWER = 16
# The share of a word's texts that have the category must be more than this far along the way from
# the category's share of the corpus to 1. Otherwise any common word would suit a large category.
LEAST_GAIN = 0.5
# A text that a keyword already reaches still gains a little from a second one.
COVERED_WORTH = 0.1
# A word is safe if it would keep this share after two more texts of other categories. Taking the
# unsafe words as well cost a corpus with 30 texts for each category six points of accuracy.
SAFE_SHARE, EXTRA_TEXTS = 0.65, 2


class Suggestion(NamedTuple):
    """A word that could be a keyword of a category."""

    word: str
    texts: int  # the texts of the sample that have it
    share: float  # the share of those that the model gives to the category
    is_safe: bool  # whether it can be used without being checked


def suggest_keywords(
    sample: TrainedSample, confused: Container[str] = ()
) -> dict[CategoryPath, list[Suggestion]]:
    """Up to PER_CATEGORY words for each label, best first. None is safe for a `confused` label."""
    keywords: dict[CategoryPath, list[str]] = defaultdict(list)
    for rule in sample.model.rules.rules:
        if not rule.keyword.stands_in:
            keywords[rule.path].append(normalise_text(rule.keyword.text))
    in_use = {word for own in keywords.values() for word in own}
    members, found = sample.members.T.tocsr(), {}
    for label, path in enumerate(sample.model.rules.paths):
        words = _suggestions(sample, columns_in(members, label), keywords[path], in_use)
        found[path] = list(islice(words, PER_CATEGORY))
        if label_of(path) in confused:
            found[path] = [suggestion._replace(is_safe=False) for suggestion in found[path]]
    return found


def _suggestions(
    sample: TrainedSample, rows: Ints, keywords: list[str], in_use: Collection[str]
) -> Iterator[Suggestion]:
    """Words for the category whose texts are `rows`. It appends each to the `keywords`."""
    terms, presence, quality, text_worth = _shortlist(sample, rows)
    remaining = list(range(len(terms)))
    while remaining:
        best = remaining.pop(int((quality * (presence @ text_worth))[remaining].argmax()))
        word = sample.word(terms[best])
        if word not in in_use and not is_near_copy(word, keywords):
            keywords.append(word)
            text_worth[presence[best] > 0] = COVERED_WORTH
            inside, texts = int(presence[best].sum()), int(sample.frequencies[terms[best]])
            # Among so many words, some fall into the category's texts by chance (Bonferroni).
            by_chance = scipy.special.bdtrc(inside - 1, texts, len(rows) / len(sample.texts))
            is_significant = bool(by_chance * np.count_nonzero(sample.typable) < 1)
            is_safe = is_significant and inside >= SAFE_SHARE * (texts + EXTRA_TEXTS)
            yield Suggestion(word, texts, inside / texts, is_safe)


def _shortlist(sample: TrainedSample, rows: Ints) -> tuple[Ints, Floats, Floats, Floats]:
    """The best terms, their presence in `rows`, their quality, and the worth of each row."""
    values = sample.values[rows]
    terms = np.unique(values.indices[sample.typable[values.indices]])
    presence = (values[:, terms] != 0).T.astype(np.float32).tocsr()
    frequencies, usual = sample.frequencies[terms], len(rows) / len(sample.texts)
    # A multi-label model's confidence is that of a whole set, which says little about one label.
    is_single = sample.model.task is Task.SINGLE_LABEL
    confidence = sample.confidence[rows] if is_single else np.ones(len(rows))
    # One more text outside the category keeps a rare word from looking perfect.
    quality = (presence @ confidence / (frequencies + 1)) ** PRECISION_POWER
    text_worth = np.where(np.diff(sample.hits[rows].indptr) > 0, COVERED_WORTH, 1)

    least_share = usual + LEAST_GAIN * (1 - usual)
    eligible = np.flatnonzero(np.diff(presence.indptr) > least_share * frequencies)
    worth = (quality * (presence @ text_worth))[eligible]
    best = eligible[np.argsort(-worth, kind="stable")[:SHORTLIST]]
    return terms[best], presence[best].toarray(), quality[best], text_worth
