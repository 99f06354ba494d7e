"""Reading pretrained vectors in word2vec's text format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.errors import KeyboostError
from keyboost.files import StrPath
from keyboost.files.decoding import read_blocks
from keyboost.text.normalising import normalise_text
from keyboost.text.tokens import stem

HEADER = re.compile(r"[0-9]+ [0-9]+")  # the number of words, and the size of a vector
# Far beyond any real vector's values, and small enough for float32 to square.
LARGEST_VALUE = 1e9
EXPECTED = "expected word2vec's text format, with a word and its numbers on each line"


def read_vectors(path: StrPath, number_of: Mapping[str, int]) -> dict[int, Floats]:
    """The vectors of the given tokens, by their numbers. The file is never held whole.

    Files list common words first, so of the words that fold or stem alike the first is taken.
    """
    vectors: dict[int, Floats] = {}
    size = 0
    for where, word, numbers in _entries(path):
        size = size or len(_parse(where, numbers, len(numbers.split())))
        token = number_of.get(word, number_of.get(stem(word)))
        if token is not None and token not in vectors:
            vectors[token] = _parse(where, numbers, size)
    if not any(vector.any() for vector in vectors.values()):
        raise KeyboostError(
            f"{path} has a vector for no token of the texts; {EXPECTED}, in the texts' language"
        )
    return vectors


def _entries(path: StrPath) -> Iterator[tuple[str, str, str]]:
    """Each line's position, normalised word and unparsed rest. Parsing all would be slow."""
    # Latin-1 takes any byte: word2vec cuts long words in the middle of a character.
    lines = (line for block in read_blocks(path, "latin-1") for line in block[:-1].split("\n"))
    for number, raw in enumerate(lines, 1):
        line = raw.encode("latin-1").rstrip().decode("utf-8-sig", errors="replace")
        if line and not (number == 1 and HEADER.fullmatch(line)):
            word, _, numbers = line.partition(" ")
            yield f"line {number:,} of {path}", normalise_text(word), numbers


def _parse(where: str, numbers: str, size: int) -> Floats:
    with suppress(ValueError):
        vector = np.array(numbers.split(), float)
        if 0 < len(vector) == size and (abs(vector) < LARGEST_VALUE).all():
            return vector
    raise KeyboostError(
        f"{where} has {numbers[:30]!r}... after its word; {EXPECTED}, as many on each, "
        "so unpack a .bz2 or .zip file and convert a binary one"
    )
