"""Splitting runs of Chinese into words. Segmenters never see Latin text, which they split badly."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from keyboost.base.errors import KeyboostError
from keyboost.settings import TextSettings
from keyboost.text.normalising import ROW_END, normalise_text

Segmenter = Callable[[str], list[str]]

# Search mode finds the dictionary words of these lengths inside a longer word.
PART_LENGTHS = (2, 3)
CACHED_WORDS = 100_000
DICTIONARY_LINE = re.compile(r"(?P<word>.+?)(?:\s+(?P<frequency>[0-9]{1,12}))?(?:\s+[a-z]+)?")


def build_segmenter(settings: TextSettings) -> Segmenter:
    """Load the segmenter that `settings` name, with the user's words added."""
    if settings.segmenter == "whitespace":
        return split_at_spaces
    if settings.segmenter == "rjieba":
        library, is_word = _load_rjieba(private=bool(settings.user_words))
    else:
        library, is_word = _load_jieba()
    for word, frequency in settings.user_words:
        library.add_word(word, frequency, None)
    if settings.segmentation == "coarse":
        return lambda text: list(library.cut(text))
    if settings.overlapping_words:
        return library.cut_for_search if settings.segmenter == "rjieba" else _listed(library)
    parts_of = lru_cache(CACHED_WORDS)(lambda word: finest_parts(word, is_word))
    return lambda text: [part for word in library.cut(text) for part in parts_of(word)]


def split_at_spaces(text: str) -> list[str]:
    return text.replace(ROW_END, f" {ROW_END} ").split(" ")


def finest_parts(word: str, is_word: Callable[[str], bool]) -> list[str]:
    """Split `word` into as many dictionary words as possible, such as 中华 + 人民 + 共和国."""
    spelling: dict[int, list[str]] = {0: []}  # the best split of each prefix of the word
    for end in range(1, len(word) + 1):
        ways = [
            [*spelling[end - length], word[end - length : end]]
            for length in PART_LENGTHS
            if end - length in spelling and is_word(word[end - length : end])
        ]
        if ways:
            spelling[end] = max(ways, key=len)
    return spelling.get(len(word), [word])


def parse_dictionary(text: str, source: str) -> tuple[tuple[str, int | None], ...]:
    """Read jieba's format: on each line a word, then optionally its frequency and its tag."""
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        if parts := DICTIONARY_LINE.fullmatch(normalise_text(line).strip()):
            frequency = int(parts["frequency"]) if parts["frequency"] else None
            if frequency == 0:  # jieba would delete the word, in every tokenizer of the process.
                raise KeyboostError(
                    f"{source}, line {number} has frequency 0; expected 1 or more, or none"
                )
            entries.append((parts["word"], frequency))
    return tuple(entries)


def _listed(library: Any) -> Segmenter:
    return lambda text: list(library.cut_for_search(text))


def _load_rjieba(private: bool) -> tuple[Any, Callable[[str], bool]]:
    import rjieba

    library = rjieba.Jieba() if private else rjieba
    return library, library.has_word


def _load_jieba() -> tuple[Any, Callable[[str], bool]]:
    import jieba

    # Loaded by hand: `initialize` logs, and trusts a cache file in the shared temporary folder.
    library = jieba.Tokenizer()
    library.FREQ, library.total = library.gen_pfdict(library.get_dict_file())
    library.initialized = True
    return library, library.FREQ.get
