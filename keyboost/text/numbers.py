"""Keeping phone, card and identity numbers out of the terms, and so out of every model."""

import re

import numpy as np

from keyboost.base.arrays import Ints
from keyboost.text.normalising import to_codes

# The length of a local phone number. Years, postcodes and six-digit share codes are shorter.
LEAST_DIGITS = 7
# How many digits make a private number if only spaces separate their groups. Fewer are mostly two
# numbers, as in "2019 100", and more are a table or a text of numbered tokens.
SPACED_DIGITS = range(8, 49)
# The most characters between two digits of one number, as in "555 - 0123".
LONGEST_GAP = 3
# In a shorter text the regular expression alone is faster than NumPy.
LEAST_FOR_NUMPY = 1_000

# Western, Arabic, Persian, Devanagari, Bengali, Thai and Chinese digits.
_ZEROS = "0\u0660\u06f0\u0966\u09e6\u0e50"
DIGITS = (
    "".join(chr(ord(zero) + n) for zero in _ZEROS for n in range(10)) + "〇零一幺二三四五六七八九"
)
LONG_NUMBER = re.compile(
    rf"[{DIGITS}](?:[-—_./·() ]{{0,{LONGEST_GAP}}}[{DIGITS}]){{{LEAST_DIGITS - 1},}}"
)
_IS_DIGIT = np.zeros(ord(max(DIGITS)) + 2, bool)
_IS_DIGIT[list(map(ord, DIGITS))] = True


def without_long_numbers(normalised: str) -> str:
    """Replace each long number by a space, also where it is grouped or attached to a word.

    >>> without_long_numbers("tel138-1234-5678, since 2019")
    'tel , since 2019'
    """
    if len(normalised) < LEAST_FOR_NUMPY:
        return LONG_NUMBER.sub(_masked, normalised)
    parts: list[str] = []
    done = 0
    for start in _possible_starts(normalised).tolist():
        if start >= done and (number := LONG_NUMBER.match(normalised, start)):
            parts += normalised[done:start], _masked(number)
            done = number.end()
    return "".join([*parts, normalised[done:]])


def _possible_starts(text: str) -> Ints:
    """The positions of the digits that enough other digits follow closely."""
    if text.isascii():
        digits = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) - ord("0") < 10)
    else:
        digits = np.flatnonzero(_IS_DIGIT.take(to_codes(text), mode="clip"))
    gaps_so_far = np.cumsum(np.diff(digits, prepend=0) > LONGEST_GAP + 1)
    later = LEAST_DIGITS - 1
    starts: Ints = digits[:-later][gaps_so_far[later:] == gaps_so_far[:-later]]
    return starts


def _masked(number: re.Match[str]) -> str:
    groups = number[0].split()
    digits = "".join(groups)
    if len(groups) == 1 or len(digits) in SPACED_DIGITS or not digits.isnumeric():
        return " "
    return " ".join(group if len(group) < LEAST_DIGITS else "" for group in groups)
