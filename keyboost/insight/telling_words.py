"""The words that set one group of texts apart from the others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from keyboost.settings import TextSettings
from keyboost.text.counting import count_terms, normalise_batches
from keyboost.text.tokens import Tokenizer

WORDS_SHOWN = 10
# A word in one text, or of one character, says little to a reader.
LEAST_TEXTS, LEAST_CHARACTERS = 2, 2
# Keeps out "the" and its like, which are common everywhere and a little more so somewhere.
LEAST_RATIO = 3


def telling_words(
    texts: Sequence[str], groups: Mapping[str, list[int]], settings: TextSettings
) -> dict[str, list[str]]:
    """For each group of rows, the words that are common in it and rare in the other groups.

    A word's worth is its part in the divergence of the group from the rest: p · log(p / q).
    """
    rows = sorted({row for group in groups.values() for row in group})
    whole_words = replace(settings, features="words", segmentation="coarse")
    counted = count_terms(normalise_batches([texts[row] for row in rows]), Tokenizer(whole_words))
    words, counts = counted.terms, counted.counts
    is_readable = np.array([len(w) >= LEAST_CHARACTERS and not w.isdigit() for w in words], bool)
    everywhere = np.bincount(counts.indices, minlength=len(words))

    def best_of(group: list[int]) -> list[str]:
        terms, inside = np.unique(counts[np.searchsorted(rows, group)].indices, return_counts=True)
        # One more text outside, with every word, keeps the ratio finite.
        share_outside = (everywhere[terms] - inside + 1) / (len(rows) - len(group) + 1)
        ratio = inside / len(group) / share_outside
        fits = is_readable[terms] & (inside >= LEAST_TEXTS) & (ratio >= LEAST_RATIO)
        order = np.argsort(-(inside * np.log(ratio))[fits], kind="stable")[:WORDS_SHOWN]
        return [words[term] for term in terms[fits][order]]

    return {name: best_of(group) if group else [] for name, group in groups.items()}
