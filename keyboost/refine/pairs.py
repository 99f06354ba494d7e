"""Extra features for Chinese texts: pairs of adjacent characters, digits and punctuation.

They are worth about a point of accuracy on headlines. In English they cost time and gain nothing.
"""

import re
from collections.abc import Sequence

import numpy as np
import scipy

from keyboost.text.counting import TermCounts
from keyboost.text.normalising import (
    ROW_END,
    UNSPACED,
    UNSPACED_LETTERS,
    normalise_rows,
    to_codes,
)
from keyboost.text.numbers import without_long_numbers
from keyboost.text.words import number_words

CHINESE = re.compile(f"[{UNSPACED}]")
CODE_BITS = 21  # enough for any code point
VISIBLE_SPACE = "␣"  # No term of a Vocabulary may hold a real one.


def count_pairs(
    texts: Sequence[str], stop_words: Sequence[str] = (), legacy: bool = False
) -> TermCounts:
    """In texts with Chinese, count pairs of neighbours, and the characters that are no term."""
    chinese = [text if CHINESE.search(text) else "" for text in texts]
    normalised = normalise_rows(chinese, legacy)
    if not legacy:
        normalised = without_long_numbers(normalised)
    codes = to_codes(normalised.replace(" ", VISIBLE_SPACE)).astype(np.int64)
    rows = np.cumsum(codes == ord(ROW_END), dtype=np.int32)
    is_kept = ~np.isin(codes, [ord(word) for word in (ROW_END, *stop_words) if len(word) == 1])
    singles = np.flatnonzero(is_kept & (UNSPACED_LETTERS.take(codes) != codes))
    pairs = np.flatnonzero(is_kept[:-1] & is_kept[1:])

    keys = np.concatenate([codes[singles], codes[pairs + 1] << CODE_BITS | codes[pairs]])
    keys, columns = np.unique(keys, return_inverse=True)
    second, first = np.divmod(keys, 1 << CODE_BITS)
    # Read as a NumPy string, which drops the zero that follows a single character.
    terms = np.column_stack([first, second]).astype("<u4").view("<U2").ravel().tolist()
    words, numbers, _ = number_words(" ".join(terms).encode())
    cells = np.concatenate([rows[singles], rows[pairs]]), numbers[columns]
    ones = np.ones(len(columns), np.float32)
    counts = scipy.sparse.csr_array((ones, cells), (len(texts), len(words)))
    return TermCounts(words, counts)
