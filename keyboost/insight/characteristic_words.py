"""The words that set one group of texts apart from the others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from keyboost.insight.typed_words import are_typable, is_near_copy
from keyboost.settings import TextSettings
from keyboost.text.counting import count_terms, normalise_batches
from keyboost.text.tokens import Tokenizer

WORDS_SHOWN = 8
LEAST_TEXTS = 2  # A word in one text says little about a group.
# A word must be this many times as common inside the group as outside it.
LEAST_RATIO = 3
# scikit-learn's list of English stop words lacks these.
MORE_STOP_WORDS = frozenset({"did", "does", "doing", "got", "having", "just", "shall", "theirs"})


def characteristic_words(
    texts: Sequence[str], groups: Mapping[str, list[int]], settings: TextSettings
) -> dict[str, list[str]]:
    """For each group of rows, the words that are common in it and rare in the other groups.

    Words are ranked by their term in the group's divergence from the rest, p · log(p / q).
    Stop words, numbers, fragments and further forms of a word already chosen are left out.
    """
    rows = sorted({row for group in groups.values() for row in group})
    sample = [texts[row] for row in rows]
    whole_words = Tokenizer(replace(settings, features="words", segmentation="coarse"))
    counted = count_terms(normalise_batches(sample, settings.legacy), whole_words)
    words, counts = counted.terms, counted.counts
    everywhere = np.bincount(counts.indices, minlength=len(words))
    is_readable = are_typable(words, everywhere, sample)
    row_numbers = np.array(rows)

    def best_of(group: list[int]) -> list[str]:
        own_counts = counts[np.searchsorted(row_numbers, group)]
        terms, inside = np.unique(own_counts.indices, return_counts=True)
        # One more text outside, with every word, keeps the ratio finite.
        share_outside = (everywhere[terms] - inside + 1) / (len(rows) - len(group) + 1)
        ratio = inside / len(group) / share_outside
        fits = is_readable[terms] & (inside >= LEAST_TEXTS) & (ratio >= LEAST_RATIO)
        best: list[str] = []
        for term in terms[fits][np.argsort(-(inside * np.log(ratio))[fits], kind="stable")]:
            if words[term] not in MORE_STOP_WORDS and not is_near_copy(words[term], best):
                best.append(words[term])
            if len(best) == WORDS_SHOWN:
                break
        return best

    return {name: best_of(group) if group else [] for name, group in groups.items()}
