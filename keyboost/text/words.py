"""Numbering the words of a large text in NumPy.

A Python dict costs a cache miss and the GIL for every word, which took longer than segmenting.
Here a word is a 64-bit key made from its bytes, and only distinct words ever become strings.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from keyboost.base.arrays import Ints
from keyboost.text.normalising import ROW_END

SPACE = ord(" ")
KEY_BYTES = 8
# For each length up to KEY_BYTES, a mask of that many bytes.
MASKS = np.array([(1 << 8 * length) - 1 for length in range(KEY_BYTES + 1)], np.uint64)
# An odd multiplier that spreads bits well (2**64 over the golden ratio).
MIXER = np.uint64(0x9E3779B97F4A7C15)
# The few words that are longer than this many bytes are hashed one by one.
LONGEST_MIXED = 256


@dataclass(frozen=True)
class Words:
    """Distinct words, in the order of their keys."""

    keys: Ints
    spelled: bytes  # UTF-8, each word followed by a space

    def __len__(self) -> int:
        return len(self.keys)

    def subset(self, numbers: Ints) -> "Words":
        """The words with these numbers, which must be ascending."""
        return Words(self.keys[numbers], _pick(self.spelled, numbers))

    @cached_property
    def strings(self) -> list[str]:
        return self.spelled.decode().split(" ")[:-1]


class Numbered(NamedTuple):
    """Rows of words, with each word replaced by its number."""

    words: Words
    numbers: Ints
    row_ends: Ints  # positions in `numbers`


def number_words(text: bytes) -> Numbered:
    """Read UTF-8 text whose words are parted by spaces, and its rows by ROW_END."""
    octets = np.frombuffer(b"".join([b" ", text, ROW_END.encode(), b" " * KEY_BYTES]), np.uint8)
    in_word = octets > SPACE
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts, lengths = edges[0::2] + 1, edges[1::2] - edges[0::2]
    del in_word, edges
    keys, examples, numbers = _distinct(_keys(octets, starts, lengths))
    words = Words(keys, _spell(octets, starts[examples], lengths[examples]))
    row_ends = np.searchsorted(starts, np.flatnonzero(octets == ord(ROW_END)))
    return Numbered(words, numbers, row_ends)


def merge_words(parts: Sequence[Words]) -> tuple[Words, list[Ints]]:
    """The words of all the parts, and for each part the new numbers of its words."""
    keys, examples, numbers = _distinct(np.concatenate([part.keys for part in parts]))
    words = Words(keys, _pick(b"".join(part.spelled for part in parts), examples))
    return words, np.split(numbers, np.cumsum([len(part) for part in parts[:-1]], dtype=np.intp))


def _distinct(keys: Ints) -> tuple[Ints, Ints, Ints]:
    """`np.unique` with an index and an inverse, without the stable sort that it would need."""
    order = np.argsort(keys)
    keys = keys.take(order)
    is_new = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    numbers = np.empty(len(keys), np.int32)
    numbers[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return keys[is_new], order[is_new], numbers


def _keys(octets: Ints, starts: Ints, lengths: Ints) -> Ints:
    """A word of up to KEY_BYTES is its own key; the rest of a longer one is mixed in."""
    windows = np.ndarray(len(octets) - KEY_BYTES + 1, "<u8", octets, strides=(1,))
    keys: Ints = windows[starts] & MASKS.take(lengths, mode="clip")
    unfinished, done = np.flatnonzero(lengths > KEY_BYTES), KEY_BYTES
    while len(unfinished) and done < LONGEST_MIXED:
        left = lengths[unfinished] - done
        mixed = keys[unfinished] * MIXER
        mixed ^= mixed >> np.uint64(32)
        part = windows[starts[unfinished] + done] & MASKS.take(left, mode="clip")
        keys[unfinished] = mixed * MIXER + part
        unfinished, done = unfinished[left > KEY_BYTES], done + KEY_BYTES
    for word in unfinished.tolist():
        whole = octets[starts[word] : starts[word] + lengths[word]].tobytes()
        keys[word] = int.from_bytes(blake2b(whole, digest_size=KEY_BYTES).digest(), "little")
    return keys


def _pick(spelled: bytes, numbers: Ints) -> bytes:
    octets = np.frombuffer(spelled, np.uint8)
    bounds = np.concatenate([[-1], np.flatnonzero(octets == SPACE)])
    starts = bounds[numbers] + 1
    return _spell(octets, starts, bounds[numbers + 1] - starts)


def _spell(octets: Ints, starts: Ints, lengths: Ints) -> bytes:
    ends = np.cumsum(lengths + 1)
    # From each byte to the next is a step of 1, or a jump to the next word.
    steps = np.ones(ends[-1] if len(ends) else 0, np.min_scalar_type(-len(octets) - 1))
    steps[ends - lengths - 1] = starts - np.concatenate([[0], starts + lengths])[:-1]
    spelled = octets[np.cumsum(steps, out=steps)]
    spelled[ends - 1] = SPACE
    return spelled.tobytes()
