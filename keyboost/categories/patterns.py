"""The ways in which a text may spell a keyword."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from keyboost.categories.english import COMMON_WORDS
from keyboost.categories.keyword import Keyword
from keyboost.text.normalising import UNSPACED, is_spaced_letter, normalise_text

# Scripts in which a word has no boundary to respect: Chinese, Japanese, Thai, Lao, Tibetan, Burmese
# and Khmer use no spaces, and Korean, Hebrew and Arabic attach particles to their words.
_UNBOUNDED = (
    UNSPACED
    + "\u3005\u30fc-\u30ff\u0e01-\u0e4e\u0e81-\u0ecd\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3"
    + "\u1100-\u11ff\uac00-\ud7a3\u05d0-\u05ea\u0620-\u065f\u066e-\u06d3\u0750-\u077f"
)
# A space or hyphen in a keyword, or a change of script as in A股.
_BOUNDED = rf"[^\W{_UNBOUNDED}]"
_GAP = (
    rf" |(?<=[\w*])-(?=[\w*])"
    rf"|(?<={_BOUNDED}|[+#%])(?=[{_UNBOUNDED}])|(?<=[{_UNBOUNDED}])(?={_BOUNDED})"
)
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
def is_bounded_letter(character: str) -> bool:
    """Whether it is a letter or digit of a script whose keywords match only whole words."""
    if character.isascii():
        return character.isalnum()
    return is_spaced_letter(character) and not re.match(f"[{_UNBOUNDED}]", character)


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
    if text.isalnum() and (text.isascii() or not any(map(is_spaced_letter, text))):
        return [text]  # Most keywords are like this, and need not wait for _GAP to compile.
    return [piece for piece in re.split(_GAP, text) if piece]


def _gaps_between(left: str, right: str) -> list[str]:
    """A space or a hyphen, or also nothing where that joins no words: A股, COVID19."""
    ends = left[-1] + right[0]
    is_unbounded = any(end.isalpha() and not is_bounded_letter(end) for end in ends)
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
