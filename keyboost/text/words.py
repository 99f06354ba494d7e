"""Giving each distinct word of a large text a number, in NumPy.

A Python dict costs a cache miss and the GIL for every word, which takes longer than segmenting.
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
# A hash table has 4 to 8 slots for each key, so that few keys share one.
SPARE_BITS = 2
# Few enough that the temporary arrays stay in the processor's cache.
KEYS_AT_ONCE = 32_768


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
    """Read UTF-8 text whose words are separated by spaces, and its rows by ROW_END."""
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
    """The sorted distinct keys, a position of each in `keys`, and the number of every key.

    This is `np.unique` with an index and an inverse. That needs an argsort, which on a text's
    many repeats takes several times as long as a plain sort and a hash table.
    """
    distinct = np.sort(keys)
    is_new = np.ones(len(keys), bool)
    np.not_equal(distinct[1:], distinct[:-1], out=is_new[1:])
    distinct = distinct[is_new]

    bits = len(distinct).bit_length() + SPARE_BITS
    table = np.zeros(1 << bits, np.int32)
    table[_slots(distinct, bits)] = np.arange(len(distinct), dtype=np.int32)
    numbers = np.empty(len(keys), np.int32)
    examples = np.empty(len(distinct), np.intp)
    for start in range(0, len(keys), KEYS_AT_ONCE):
        block = keys[start : start + KEYS_AT_ONCE]
        found = table.take(_slots(block, bits)).astype(np.intp)
        collided = np.flatnonzero(distinct.take(found) != block)
        found[collided] = np.searchsorted(distinct, block[collided])
        numbers[start : start + len(block)] = found
        examples[found] = np.arange(start, start + len(block))
    return distinct, examples, numbers


def _slots(keys: Ints, bits: int) -> Ints:
    """Hash each key to a number of so many bits."""
    slots: Ints = (keys * MIXER >> np.uint64(64 - bits)).view(np.int64)
    return slots


def _keys(octets: Ints, starts: Ints, lengths: Ints) -> Ints:
    """A word of up to KEY_BYTES is its own key, and a longer word is hashed."""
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
    """The words of `spelled` that have these numbers."""
    octets = np.frombuffer(spelled, np.uint8)
    bounds = np.concatenate([[-1], np.flatnonzero(octets == SPACE)])
    starts = bounds[numbers] + 1
    return _spell(octets, starts, bounds[numbers + 1] - starts)


def _spell(octets: Ints, starts: Ints, lengths: Ints) -> bytes:
    """Copy these slices of `octets`, with a space after each."""
    ends = np.cumsum(lengths + 1)
    # From each byte to the next is a step of 1, or a jump to the next word.
    steps = np.ones(ends[-1] if len(ends) else 0, np.min_scalar_type(-len(octets) - 1))
    steps[ends - lengths - 1] = starts - np.concatenate([[0], starts + lengths])[:-1]
    spelled = octets.take(np.cumsum(steps, out=steps, dtype=steps.dtype))
    spelled[ends - 1] = SPACE
    return spelled.tobytes()
