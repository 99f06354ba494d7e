"""Many texts to one sparse matrix of term counts.

A text is a bag of pieces: English words, and runs of Chinese between punctuation. Only distinct
pieces are segmented or stemmed, and the counts are (texts × pieces) @ (pieces × terms).
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.arrays import Sparse
from keyboost.text.folding import ROW_END, fold_rows, to_codes
from keyboost.text.tokens import Tokenizer, part_scripts
from keyboost.text.words import Words, merge_words, number_words, occurrences

# Few enough that a batch stays in the processor's cache, enough to hide the cost of calls.
BATCH_CHARACTERS = 30_000


class TermCounts(NamedTuple):
    words: Words
    counts: Sparse  # (texts, terms); a row's columns are in no particular order

    @property
    def terms(self) -> list[str]:
        return self.words.strings


class FoldedRows(NamedTuple):
    text: str  # joined by ROW_END
    rows: int


def split_by_size(texts: Sequence[str], characters: int, overhead: int = 1) -> list[Sequence[str]]:
    """Cut into stretches of about so many characters, counting `overhead` more for each text."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + overhead)
    cuts = np.flatnonzero(np.diff(ends // characters)) + 1
    return [texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)])]


def fold_batches(texts: Sequence[str]) -> Iterator[FoldedRows]:
    for batch in split_by_size(texts, BATCH_CHARACTERS):
        yield FoldedRows(fold_rows(batch), len(batch))


def count_terms(batches: Iterable[FoldedRows], tokenizer: Tokenizer) -> TermCounts:
    """Count what `Tokenizer.terms` lists, for one text or more."""
    scripts = [[script.encode() for script in part_scripts(batch.text)] for batch in batches]
    (words, word_uses), (runs, run_uses) = (
        number_words(ROW_END.encode().join(script)) for script in zip(*scripts, strict=True)
    )
    del scripts

    # For each kind of term: which pieces each text has, and which terms each piece has.
    kinds = []
    if words:
        for terms in tokenizer.word_terms(words.strings):
            kinds.append((word_uses, *number_words(ROW_END.join(terms).encode())))
    if runs:
        run_rows = runs.spelled[:-1].replace(b" ", ROW_END.encode()).decode()
        if tokenizer.uses_words:
            kinds.append((run_uses, *number_words(_segmented(run_rows, tokenizer))))
        if tokenizer.uses_characters:
            kinds.append((run_uses, *_number_characters(tokenizer.run_characters(run_rows))))
    return _combine(kinds) if kinds else TermCounts(words, word_uses)


def _segmented(runs: str, tokenizer: Tokenizer) -> bytes:
    parts, start = [], 0
    while start < len(runs):
        end = runs.find(ROW_END, start + BATCH_CHARACTERS) + 1 or len(runs)
        parts.append(" ".join(tokenizer.run_words(runs[start:end])).encode())
        start = end
    return b"".join(parts)


def _number_characters(text: str) -> tuple[Words, Sparse]:
    """`number_words` for characters, which a table numbers faster than sorting does."""
    codes = to_codes(text)
    is_row_end = codes == ord(ROW_END)
    row_ends = np.flatnonzero(is_row_end)
    codes = codes[~is_row_end]
    number_of = np.zeros(int(codes.max(initial=0)) + 1, np.int32)
    number_of[codes] = 1
    distinct = np.flatnonzero(number_of)
    words, listed = number_words(" ".join(map(chr, distinct.tolist())).encode())
    number_of[distinct] = listed.indices
    return words, occurrences(number_of[codes], row_ends - np.arange(len(row_ends)), len(words))


def _combine(kinds: list[tuple[Sparse, Words, Sparse]]) -> TermCounts:
    """Add up the kinds. A word of one character and that character are one term."""
    words, numbers = merge_words([words for _, words, _ in kinds])
    piece_terms = [
        occurrences(numbers[kind].take(terms.indices), terms.indptr[1:-1], len(words))
        for kind, (_, _, terms) in enumerate(kinds)
    ]
    text_pieces = scipy.sparse.hstack([uses for uses, _, _ in kinds], format="csr")
    return TermCounts(words, text_pieces @ scipy.sparse.vstack(piece_terms, format="csr"))
