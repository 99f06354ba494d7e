"""The ways in which a text may spell a keyword."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from keyboost.categories.english import COMMON_WORDS
from keyboost.categories.keyword import Keyword
from keyboost.text.normalising import UNSPACED_RANGES, is_spaced_letter, normalise_text

# Scripts in which a word has no boundary to respect: Chinese, Japanese, Thai, Lao, Tibetan, Burmese
# and Khmer use no spaces, and Korean, Hebrew and Arabic attach particles to their words.
UNBOUNDED_RANGES = (
    *UNSPACED_RANGES,
    *((0x3005, 0x3005), (0x30FC, 0x30FF)),  # Japanese marks of repetition and length
    *((0x0E01, 0x0E4E), (0x0E81, 0x0ECD), (0x0F40, 0x0FBC), (0x1000, 0x103F), (0x1780, 0x17D3)),
    *((0x1100, 0x11FF), (0xAC00, 0xD7A3)),  # Korean
    *((0x05D0, 0x05EA), (0x0620, 0x065F), (0x066E, 0x06D3), (0x0750, 0x077F)),  # Hebrew, Arabic
)
SPACE_OR_HYPHEN = re.compile(r" |(?<=[\w*])-(?=[\w*])")
# The letters that a * stands for. A * itself counts, so that f*ck still matches as typed.
ANY_LETTERS = r"[\w*]{0,30}?"


class Pattern(NamedTuple):
    """How to find one keyword in normalised text."""

    beginnings: list[str]  # Every match starts with one of these.
    regex: str  # The whole match, or "" if each beginning is a whole match.
    starts_word: bool  # Whether it needs a word boundary before it,
    ends_word: bool  # and after it.
    capitals: tuple[str, ...]  # Its words that the text must have in capitals.


@cache
def is_unbounded_letter(character: str) -> bool:
    """Whether it belongs to a script whose keywords match anywhere."""
    return any(first <= ord(character) <= last for first, last in UNBOUNDED_RANGES)


@cache
def is_bounded_letter(character: str) -> bool:
    """Whether it is a letter or digit of a script whose keywords match only whole words."""
    return is_spaced_letter(character) and not is_unbounded_letter(character)


def letter_test(legacy: bool) -> Callable[[str], bool]:
    """The test for a character that continues a word."""
    return is_spaced_letter if legacy else is_bounded_letter


def canonical(keyword: Keyword, legacy: bool = False) -> tuple[Keyword, tuple[str, ...]]:
    """A key that is equal for keywords that match alike, such as long-term and Long Term."""
    text = normalise_text(keyword.text, legacy)
    if legacy:
        return keyword._replace(text=text), ()
    return keyword._replace(text=" ".join(_split_at_gaps(text))), _capitals(keyword.text)


def pattern_of(keyword: Keyword, text: str, legacy: bool = False) -> Pattern:
    """The pattern of `keyword`, whose normalised text is `text`."""
    is_letter, core = letter_test(legacy), text.strip("* ") if keyword.wildcards else text
    ends_word = is_letter(text[-1]) and not keyword.prefix
    pieces = core.split() if legacy else _split_at_gaps(core)
    gaps = [[" "] if legacy else _gaps_between(*pair) for pair in pairwise(pieces)]

    # The automaton looks for the first two pieces, up to any wildcard, and a regex for the rest.
    literal = [piece.partition("*")[0] if keyword.wildcards else piece for piece in pieces[:2]]
    beginnings = literal[:1]
    if gaps and literal[0] == pieces[0] and literal[1]:
        beginnings = [gap.join(literal) for gap in gaps[0]]
        beginnings += [f"{literal[0]}{gap} " for gap in gaps[0] if gap]

    regex = ""
    if beginnings != [core]:
        parts = [re.escape(piece) for piece in pieces]
        if keyword.wildcards:
            parts = [part.replace(r"\*", ANY_LETTERS) for part in parts]
        joints = [f"(?:[{''.join(gap)}] *){'?' * ('' in gap)}" for gap in gaps]
        regex = "".join(part + joint for part, joint in zip(parts, [*joints, ""], strict=True))
        if keyword.wildcards and ends_word:
            regex += "(?![a-z0-9])"  # Makes a * go on to the end of the word.
    capitals = () if legacy else _capitals(keyword.text)
    return Pattern(beginnings, regex, is_letter(text[0]), ends_word, capitals)


def _split_at_gaps(text: str) -> list[str]:
    """Split at spaces and hyphens, and where the script changes, as in A股 or C++工程师."""

    def changes_script(left: str, right: str) -> bool:
        if is_unbounded_letter(left):
            return is_bounded_letter(right)
        return is_unbounded_letter(right) and (is_bounded_letter(left) or left in "+#%")

    spaced = text[:1] + "".join(" " * changes_script(*pair) + pair[1] for pair in pairwise(text))
    return [piece for piece in SPACE_OR_HYPHEN.split(spaced) if piece]


def _gaps_between(left: str, right: str) -> list[str]:
    """A space or a hyphen, or also nothing where that joins no words: A股, COVID19."""
    ends = left[-1] + right[0]
    is_unbounded = any(map(is_unbounded_letter, ends))
    return (
        [" ", "-", ""] if is_unbounded or (ends[0].isalpha() and ends[1].isdigit()) else [" ", "-"]
    )


def _capitals(typed: str) -> tuple[str, ...]:
    """The everyday words that were typed in capitals: IT, or the US of US Open."""
    words = re.findall(r"\w+", typed)
    if len(words) > 1:
        # Capitals mark no word in NEW YORK, and the A of "vitamin A" is no abbreviation.
        words = [] if typed.isupper() else [word for word in words if len(word) > 1]
    normalised = (normalise_text(word) for word in words if word.isupper())
    return tuple(word for word in normalised if word in COMMON_WORDS)
