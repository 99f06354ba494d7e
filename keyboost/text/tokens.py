"""Splitting normalised text into terms: words, stems and Chinese characters."""

import re
from functools import cached_property

from keyboost.settings import TextSettings
from keyboost.text.normalising import (
    ASCII_SPACED_LETTERS,
    ROW_END,
    SPACED_LETTERS,
    UNSPACED_LETTERS,
    from_codes,
    to_codes,
)
from keyboost.text.numbers import without_long_numbers
from keyboost.text.segmenters import Segmenter, build_segmenter

# A + or # that does not end a word such as C++ or C#. Two patterns are faster than one.
STRAY_SIGNS = {
    "+": re.compile(r"\+(?:(?<![a-z]\+)(?<![a-z]\+\+)|(?=\w))"),
    "#": re.compile(r"#(?:(?<![a-z]#)|(?<=\w\w#)|(?=\w))"),
}
# Long enough to tell most roots apart, short enough to join invest, investor and investing.
STEM_LENGTH = 5
STEM_MARK = "*"


def split_scripts(normalised: str, legacy: bool = False) -> tuple[str, str]:
    """Two copies of the text: one with only its English and the like, one with only its Chinese.

    All else becomes spaces, as do long numbers unless `legacy` is set.
    """
    text = normalised if legacy else without_long_numbers(normalised)
    if text.isascii():
        spaced = text.encode().translate(ASCII_SPACED_LETTERS).decode()
        unspaced = ROW_END * text.count(ROW_END)
    else:
        codes = to_codes(text)
        spaced = from_codes(SPACED_LETTERS.take(codes))
        unspaced = from_codes(UNSPACED_LETTERS.take(codes))
    for sign, stray in STRAY_SIGNS.items():
        if sign in spaced:
            spaced = stray.sub(" ", spaced)
    return spaced, unspaced


def stems(words: list[str]) -> list[str]:
    """The start of each word, which related words share as Chinese words share a character.

    >>> stems(["investors", "cats", ""])
    ['inves*', 'cat*', '']
    """
    return [word and word.removesuffix("s")[:STEM_LENGTH] + STEM_MARK for word in words]


def stem(word: str) -> str:
    """`stems` for one word."""
    return stems([word])[0]


class Tokenizer:
    """Splits normalised text into terms, as `settings` say.

    >>> from keyboost.text.normalising import normalise_text
    >>> Tokenizer(TextSettings()).terms(normalise_text("cats 足球"))
    ['cats', 'cat*', '足球', '足', '球']
    """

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
        """Lists of the words, of their stems, or of both. A stop word or short word gives ""."""
        kept = self._filtered(words)
        kinds = [kept] if self.uses_words else []
        if self.uses_characters:
            kinds.append(stems(kept))
        return kinds

    def run_words(self, runs: str) -> list[str]:
        """Segment runs of Chinese, keeping their separators. A stop word or short word gives ""."""
        return self._filtered(self._segment(runs)) if self.uses_words and runs else []

    def run_characters(self, runs: str) -> str:
        """The characters of runs of Chinese that count as terms."""
        if not self.uses_characters:
            return ""
        return runs.translate(self._stop_characters) if self._stop_characters else runs

    @cached_property
    def _segment(self) -> Segmenter:
        """Loaded for the first Chinese text, so that English does not wait for the dictionary."""
        return build_segmenter(self.settings)

    def _filtered(self, words: list[str]) -> list[str]:
        least, stop_words = self.settings.min_token_length, self._stop_words
        if least == 1 and not stop_words:
            return words
        return [
            w if w == ROW_END or (len(w) >= least and w not in stop_words) else "" for w in words
        ]
