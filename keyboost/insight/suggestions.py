"""New keywords: words that keep to one category and reach texts that no keyword does yet."""

from collections.abc import Container, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from keyboost.categories.tree import CategoryPath, label_of
from keyboost.insight.corpus_sample import TrainedSample, columns_in
from keyboost.insight.typed_words import is_near_copy
from keyboost.text.normalising import normalise_text

PER_CATEGORY = 10
# Each choice lowers the worth of the words that share its texts, so the next is among these.
SHORTLIST = 60
# A wrong keyword costs more than a missing one. With this power, a word that is 4 points purer
# is worth one with twice the texts; lower powers fell short of 85% right on the public corpora.
PURITY_POWER = 16
# However little else there is, most of a word's texts must have the category.
LEAST_SHARE = 0.5
# A text that some keyword already reaches still gains a little from a second one.
COVERED_WORTH = 0.1
# A word is safe if it keeps this share after two more texts that go elsewhere. Unsafe words
# cost a corpus of 30 texts a category six points of accuracy.
SAFE_SHARE, DOUBTING_TEXTS = 0.65, 2


class Suggestion(NamedTuple):
    word: str
    texts: int  # in the sample
    share: float  # of those, the part that the model gives to the category
    is_safe: bool  # to take unread


def suggest_keywords(
    sample: TrainedSample, confused: Container[str] = ()
) -> dict[CategoryPath, list[Suggestion]]:
    """Up to PER_CATEGORY for each label, the best first. None is safe for a `confused` label."""
    return {
        path: list(islice(_suggestions(sample, label, label_of(path) in confused), PER_CATEGORY))
        for label, path in enumerate(sample.model.paths)
    }


def _suggestions(sample: TrainedSample, label: int, is_confused: bool) -> Iterator[Suggestion]:
    presence, frequencies = sample.presence, sample.frequencies
    members = (sample.labels == label).astype(np.float32)
    member_counts = presence @ members
    # As if each word had one more text, elsewhere, so that a rare one cannot look perfect.
    purity = presence @ (members * sample.confidence) / (frequencies + 1)
    eligible = sample.typable & (member_counts > LEAST_SHARE * frequencies)
    quality = eligible * purity**PURITY_POWER
    text_worth = members * np.where(sample.hits.sum(axis=1) > 0, COVERED_WORTH, 1)
    worth = quality * (presence @ text_worth)

    rules, path = sample.model.rules.rules, sample.model.paths[label]
    in_use = {normalise_text(rule.keyword.text) for rule in rules}
    own = [normalise_text(rule.keyword.text) for rule in rules if rule.path == path]
    shortlist = np.argsort(-worth, kind="stable")[: min(SHORTLIST, eligible.sum())].tolist()
    while shortlist:
        term = max(shortlist, key=lambda t: quality[t] * text_worth[columns_in(presence, t)].sum())
        shortlist.remove(term)
        word, rows = sample.word(term), columns_in(presence, term)
        if word not in in_use and not is_near_copy(word, own):
            own.append(word)
            text_worth[rows] = members[rows] * COVERED_WORTH
            count = float(member_counts[term])
            is_safe = not is_confused and count >= SAFE_SHARE * (len(rows) + DOUBTING_TEXTS)
            yield Suggestion(word, len(rows), count / len(rows), is_safe)
