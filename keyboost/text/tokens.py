"""Folded text to terms: words, and the smaller units that words share."""

import re
from functools import cached_property
from typing import NamedTuple

from keyboost.settings import TextSettings
from keyboost.text.folding import ROW_END, SPACED_LETTERS, UNSPACED_LETTERS, from_codes, to_codes
from keyboost.text.segmenters import Segmenter, build_segmenter, split_at_spaces

SPACE = ord(" ")
# A + or # that does not end a word, as those of C++ and C# do.
STRAY_SIGN = re.compile(r"[+#](?:(?<![a-z][+#])(?<![a-z]\+\+)|(?=\w))")
# Long enough to tell most roots apart, short enough to join invest, investor and investing.
STEM_LENGTH = 5
STEM_MARK = "*"


class Tokens(NamedTuple):
    """Each part keeps the order of the text and its ROW_ENDs, and may hold spaces."""

    spaced_words: list[str]  # English and the like
    unspaced_words: list[str]  # Chinese
    characters: str  # Chinese


def stem(word: str) -> str:
    """What a character is to Chinese words: a unit that related words share."""
    return word.removesuffix("s")[:STEM_LENGTH] + STEM_MARK


class Tokenizer:
    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        self.uses_words = settings.features != "characters"
        self.uses_characters = settings.features != "words"
        self._stop_words = frozenset(settings.stop_words)
        self._stop_characters = {ord(word): None for word in self._stop_words if len(word) == 1}

    def split(self, folded: str) -> Tokens:
        codes = to_codes(folded)
        spaced = from_codes(SPACED_LETTERS.take(codes))
        if "+" in spaced or "#" in spaced:
            spaced = STRAY_SIGN.sub(" ", spaced)
        spaced_words = self._wanted(split_at_spaces(spaced))
        if folded.isascii():
            return Tokens(spaced_words, [], "")

        letters = UNSPACED_LETTERS.take(codes)
        # The segmenter makes a token of each space, so keep only one after each run.
        keep = letters != SPACE
        keep[1:] |= letters[:-1] > SPACE
        runs = from_codes(letters[keep])
        has_runs = bool(runs.strip(ROW_END))
        words = self._wanted(self._segment(runs)) if self.uses_words and has_runs else []
        if self._stop_characters:
            runs = runs.translate(self._stop_characters)
        return Tokens(spaced_words, words, runs if self.uses_characters else "")

    def terms(self, folded: str) -> list[str]:
        """The terms of one text, with repeats. `count_terms` is the same for many texts."""
        spaced_words, unspaced_words, characters = self.split(folded)
        terms = [term for term in (*unspaced_words, *characters) if term != " "]
        if self.uses_words:
            terms += spaced_words
        if self.uses_characters:
            terms += map(stem, spaced_words)
        return terms

    @cached_property
    def _segment(self) -> Segmenter:
        """Loaded for the first Chinese text, so that English does not wait for the dictionary."""
        return build_segmenter(self.settings)

    def _wanted(self, words: list[str]) -> list[str]:
        least, unwanted = self.settings.min_token_length, self._stop_words
        if least == 1 and not unwanted:
            return words
        return [w for w in words if w == ROW_END or (len(w) >= least and w not in unwanted)]
