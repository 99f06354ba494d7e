"""Normalising text to lower case, half-width forms and simplified Chinese.

Unicode normalisation of a large corpus takes longer than segmenting it. So each character is
normalised once, when first seen, and texts go through a table of code points in NumPy.
"""

import re
import unicodedata
from codecs import utf_32_le_decode, utf_32_le_encode  # Quicker than looking the codec up by name.
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from keyboost.base.arrays import Ints

# Separates the texts of a batch, which go through every step as one string.
ROW_END = "\x01"
# What `mark_capitals` writes for a capital letter. It is a private-use character.
CAPITAL = "\ue000"

# As in R&amp;D, or R&amp;amp;D when escaped twice. Without the semicolon, &copy is left alone.
CHARACTER_REFERENCE = re.compile(
    r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)"
)

# Quotes, hyphens and dots that Unicode distinguishes but people type interchangeably.
SAME_MARKS = str.maketrans("‘’ʼ“”‐‑‒–−・•‧", "'''\"\"-----···")
VARIATION_SELECTORS = range(0xFE00, 0xFE10)
# Kana, Han and rare Han: scripts that put no space between words.
UNSPACED_RANGES = ((0x3041, 0x30FA), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))
# The same, to put between the brackets of a regular expression.
UNSPACED = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_RANGES)

_CODE_POINTS = 0x110000
# The table's entries for a character not seen yet, and for one that becomes none or several.
# Both are control codes, which no character is normalised to.
_UNSEEN, _RESIZED = 0, 2
_normalised = np.zeros(_CODE_POINTS, np.uint32)
# For normalised text: the character itself if it is of the table's kind, else a space.
SPACED_LETTERS = np.zeros(_CODE_POINTS, np.uint32)
UNSPACED_LETTERS = np.zeros(_CODE_POINTS, np.uint32)


def to_codes(text: str) -> Ints:
    """The code points of `text`, as a read-only array."""
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def from_codes(codes: Ints) -> str:
    """The inverse of `to_codes`."""
    return utf_32_le_decode(codes.data)[0]


def is_unspaced(character: str) -> bool:
    """Whether it is a Chinese character or Japanese kana."""
    return any(first <= ord(character) <= last for first, last in UNSPACED_RANGES)


@cache
def is_spaced_letter(character: str) -> bool:
    """Whether it is a letter, mark or digit of a script other than Chinese and kana."""
    return unicodedata.category(character)[0] in "LMN" and not is_unspaced(character)


def normalise_text(text: str, legacy: bool = False) -> str:
    """Normalise one text. With `legacy`, character references are left as they are.

    >>> normalise_text("ＮＢＡ經濟 R&amp;D")
    'nba经济 r&d'
    """
    return normalise_joined(text.replace(ROW_END, " "), legacy)


def normalise_rows(texts: Sequence[str], legacy: bool = False) -> str:
    """Normalise the texts and join them with ROW_END."""
    return normalise_joined(join_rows(texts), legacy)


def join_rows(texts: Sequence[str]) -> str:
    """Join the texts with ROW_END, which becomes a space where a text has it."""
    joined = ROW_END.join(texts)
    if joined.count(ROW_END) >= len(texts):
        joined = ROW_END.join(text.replace(ROW_END, " ") for text in texts)
    return joined


def normalise_joined(joined: str, legacy: bool = False) -> str:
    """Normalise texts that are already joined by ROW_END."""
    return _normalise(_composed(joined, legacy))


def mark_capitals(joined: str) -> str:
    """Like `normalise_joined`, position for position, but with CAPITAL for each of A to Z."""
    return _normalise(re.sub("[A-ZＡ-Ｚ]", CAPITAL, _composed(joined, legacy=False)))


def _composed(text: str, legacy: bool) -> str:
    if "&" in text and not legacy:
        text = CHARACTER_REFERENCE.sub(_referenced_character, text)
    return unicodedata.normalize("NFC", text)


def _referenced_character(reference: re.Match[str]) -> str:
    import html.entities

    name = reference[1]
    if name.startswith("#"):
        return html.unescape(f"&{name}")  # It drops control codes, so it never gives ROW_END.
    return html.entities.html5.get(name, f"&{name}")


def _normalise(text: str) -> str:
    if text.isascii():
        return text.encode().translate(_ASCII_NORMALISED).decode()
    codes = to_codes(text)
    normalised = _normalised.take(codes)
    if np.count_nonzero(normalised) < len(normalised):
        _add_to_tables(set(codes[normalised == _UNSEEN].tolist()))
        normalised = _normalised.take(codes)
    result = from_codes(normalised)
    if chr(_RESIZED) not in result:
        return result
    for code in set(codes[normalised == _RESIZED].tolist()):
        text = text.replace(chr(code), _spelling(chr(code)))
    return _normalise(text)


def _add_to_tables(codes: set[int]) -> None:
    for code in codes:
        spelling = _spelling(chr(code))
        if len(spelling) == 1:
            # + and # stay for C++ and C#; the tokenizer drops them elsewhere.
            spaced = is_spaced_letter(spelling) or spelling in f"+#{ROW_END}"
            unspaced = is_unspaced(spelling) or spelling == ROW_END
            SPACED_LETTERS[ord(spelling)] = ord(spelling if spaced else " ")
            UNSPACED_LETTERS[ord(spelling)] = ord(spelling if unspaced else " ")
        # Written last, since other threads take it as the sign that the character is known.
        _normalised[code] = ord(spelling) if len(spelling) == 1 else _RESIZED


def _spelling(character: str) -> str:
    category = unicodedata.category(character)
    if character == ROW_END:
        return character
    if category == "Cf" or ord(character) in VARIATION_SELECTORS:
        return ""  # invisible
    if category in ("Cc", "Cs") or character.isspace():
        return " "
    plain = unicodedata.normalize("NFKC", character).casefold().translate(SAME_MARKS)
    if len(plain) > 1:
        # Spell out ﬁ, ß and Ⅲ, but not ™ or ½, which would join the word before them.
        return plain if category[0] == "L" or category == "Nl" else character
    if not is_unspaced(plain):
        return plain
    simplify = _simplifier().convert
    return str(simplify(simplify(plain)))  # Twice, since 薴 gives 苧, which gives 苎.


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


# ASCII text goes through the same tables as bytes, which is several times as fast.
_add_to_tables(set(range(128)))
_ASCII_NORMALISED = _normalised[:256].astype(np.uint8).tobytes()
ASCII_SPACED_LETTERS = SPACED_LETTERS[:256].astype(np.uint8).tobytes()
