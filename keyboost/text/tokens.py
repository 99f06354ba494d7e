"""Normalised text to terms: words, and the smaller units that words share."""

import re
from functools import cached_property

from keyboost.settings import TextSettings
from keyboost.text.normalising import (
    ROW_END,
    SPACED_LETTERS,
    UNSPACED_LETTERS,
    from_codes,
    to_codes,
)
from keyboost.text.numbers import without_long_numbers
from keyboost.text.segmenters import Segmenter, build_segmenter

# A + or # that is no part of a word, as those of C++ and C# are. Apart, they are found faster.
STRAY_SIGNS = {
    "+": re.compile(r"\+(?:(?<![a-z]\+)(?<![a-z]\+\+)|(?=\w))"),
    "#": re.compile(r"#(?:(?<![a-z]#)|(?<=\w\w#)|(?=\w))"),
}
# Long enough to tell most roots apart, short enough to join invest, investor and investing.
STEM_LENGTH = 5
STEM_MARK = "*"


def split_scripts(normalised: str, legacy: bool = False) -> tuple[str, str]:
    """The text's English and the like, and its Chinese, with spaces in place of all else."""
    codes = to_codes(normalised if legacy else without_long_numbers(normalised))
    spaced = from_codes(SPACED_LETTERS.take(codes))
    for sign, stray in STRAY_SIGNS.items():
        if sign in spaced:
            spaced = stray.sub(" ", spaced)
    if normalised.isascii():
        return spaced, ROW_END * normalised.count(ROW_END)
    return spaced, from_codes(UNSPACED_LETTERS.take(codes))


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

    def terms(self, normalised: str) -> list[str]:
        """The terms of one text, with repeats. `count_terms` takes the same steps for many."""
        spaced, unspaced = split_scripts(normalised, self.settings.legacy)
        terms = [term for kind in self.word_terms(spaced.split()) for term in kind]
        if runs := unspaced.split():
            terms += self.run_words(" ".join(runs))
            terms += self.run_characters("".join(runs))
        return list(filter(str.strip, terms))

    def word_terms(self, words: list[str]) -> list[list[str]]:
        """For spaced words: themselves, their stems, or both lists. An unwanted word gives ""."""
        wanted = self._wanted(words)
        kinds = [wanted] if self.uses_words else []
        if self.uses_characters:
            kinds.append([word and stem(word) for word in wanted])
        return kinds

    def run_words(self, runs: str) -> list[str]:
        """The words of runs of Chinese, and what parts the runs. An unwanted word gives ""."""
        return self._wanted(self._segment(runs)) if self.uses_words and runs else []

    def run_characters(self, runs: str) -> str:
        if not self.uses_characters:
            return ""
        return runs.translate(self._stop_characters) if self._stop_characters else runs

    @cached_property
    def _segment(self) -> Segmenter:
        """Loaded for the first Chinese text, so that English does not wait for the dictionary."""
        return build_segmenter(self.settings)

    def _wanted(self, words: list[str]) -> list[str]:
        least, unwanted = self.settings.min_token_length, self._stop_words
        if least == 1 and not unwanted:
            return words
        return [w if w == ROW_END or (len(w) >= least and w not in unwanted) else "" for w in words]
