"""Numbering the words of a large text in NumPy.

A Python dict costs a cache miss and the GIL for every word, which took longer than segmenting.
Here a word is a 64-bit key made from its bytes, and only distinct words ever become strings.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np
import scipy

from keyboost.arrays import Ints, Sparse
from keyboost.text.folding import ROW_END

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
        octets = np.frombuffer(self.spelled, np.uint8)
        ends = np.flatnonzero(octets == SPACE)
        lengths = np.diff(ends, prepend=-1)[numbers] - 1
        return Words(self.keys[numbers], _spell(octets, ends[numbers] - lengths, lengths))

    @cached_property
    def strings(self) -> list[str]:
        return self.spelled.decode().split(" ")[:-1]


def number_words(text: bytes) -> tuple[Words, Sparse]:
    """The distinct words of UTF-8 text, parted by spaces and ROW_END, and where they occur.

    The matrix is (rows, words), with a 1 for each occurrence in the order of the text.
    """
    octets = np.frombuffer(b"".join([b" ", text, b" " * KEY_BYTES]), np.uint8)
    in_word = octets > SPACE
    edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
    starts, lengths = edges[0::2], edges[1::2] - edges[0::2]
    keys, numbers = np.unique(_keys(octets, starts, lengths), return_inverse=True)

    example = np.empty(len(keys), np.intp)
    example[numbers] = np.arange(len(numbers))
    words = Words(keys, _spell(octets, starts[example], lengths[example]))
    row_ends = np.searchsorted(starts, np.flatnonzero(octets == ord(ROW_END)))
    return words, occurrences(numbers, row_ends, len(words))


def merge_words(parts: Sequence[Words]) -> tuple[Words, list[Ints]]:
    """The words of all the parts, and for each part the new numbers of its words."""
    words, rows = number_words(ROW_END.encode().join(part.spelled for part in parts))
    return words, np.split(rows.indices, rows.indptr[1:-1])


def occurrences(numbers: Ints, row_ends: Ints, n_words: int) -> Sparse:
    """Shape (rows, words). The last row ends with `numbers`, so `row_ends` leaves it out."""
    row_starts = np.concatenate([[0], row_ends, [len(numbers)]], dtype=np.int32)
    cells = (np.ones(len(numbers), np.float32), numbers.astype(np.int32, copy=False), row_starts)
    return scipy.sparse.csr_array(cells, shape=(len(row_starts) - 1, n_words))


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


def _spell(octets: Ints, starts: Ints, lengths: Ints) -> bytes:
    ends = np.cumsum(lengths + 1)
    positions = np.repeat(starts - (ends - lengths - 1), lengths + 1)
    positions += np.arange(len(positions))
    spelled = octets.take(positions)
    spelled[ends - 1] = SPACE
    return spelled.tobytes()
