"""A number for each text that depends on its content alone."""

from collections.abc import Collection
from itertools import repeat
from zlib import crc32

import numpy as np

from keyboost.base.arrays import Ints

# Editors and exports change these, which must not make a text another one.
SPACING = b" \t\r\n"


def fingerprints(texts: Collection[str]) -> Ints:
    """A 32-bit checksum of each text, without its white space.

    >>> first, second = fingerprints(["no comment", "no  comment\\n"])
    >>> bool(first == second)
    True
    """
    encoded = map(str.encode, map(str.strip, texts), repeat("utf-8"), repeat("surrogatepass"))
    unspaced = map(bytes.translate, encoded, repeat(None), repeat(SPACING))
    return np.fromiter(map(crc32, unspaced), np.uint32, len(texts))
