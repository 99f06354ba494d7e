"""Many texts to one sparse matrix of term counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy

from keyboost.arrays import Ints, Sparse
from keyboost.text.folding import ROW_END, fold_rows, to_codes
from keyboost.text.tokens import Tokenizer, stem

# Few enough that a batch's tokens stay in the processor's cache, enough to hide the calls' cost.
BATCH_CHARACTERS = 100_000
# The first two columns, which are no terms.
NOT_TERMS = (" ", ROW_END)
ROW_END_COLUMN = NOT_TERMS.index(ROW_END)


class TermCounts(NamedTuple):
    terms: list[str]
    counts: Sparse  # (texts, terms)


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
    """Count what `Tokenizer.terms` lists, with no Python step for each token."""
    index = _TermIndex(tokenizer)
    parts = [_tally(index.columns_of(batch.text), batch.rows) for batch in batches]
    columns, counts, sizes = map(np.concatenate, zip(*parts, strict=True))
    row_starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    terms = list(index.column_of)[len(NOT_TERMS) :]
    shape = (len(sizes), len(terms))
    return TermCounts(terms, scipy.sparse.csr_array((counts, columns, row_starts), shape=shape))


class _TermIndex:
    """Numbers terms as they come. A character or a stem is looked up once, then kept in a table."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.column_of: dict[str, int] = defaultdict(count().__next__)
        self._look_up(NOT_TERMS)
        self._character_columns: Ints = np.zeros(0, np.int32)
        self._stem_columns: Ints = np.zeros(0, np.int32)

    def columns_of(self, folded: str) -> Iterator[Ints]:
        """One array for each kind of term, each running through all the rows."""
        spaced_words, unspaced_words, characters = self.tokenizer.split(folded)
        yield self._look_up(unspaced_words)
        word_columns = self._look_up(spaced_words)
        if self.tokenizer.uses_words:
            yield word_columns
        if self.tokenizer.uses_characters:
            codes = to_codes(characters)
            self._character_columns, new = _unfilled(self._character_columns, codes)
            self._character_columns[codes[new]] = self._look_up([characters[i] for i in new])
            yield self._character_columns.take(codes)

            self._stem_columns, new = _unfilled(self._stem_columns, word_columns)
            words = [spaced_words[i] for i in new]
            stems = [word if word == ROW_END else stem(word) for word in words]
            self._stem_columns[word_columns[new]] = self._look_up(stems)
            yield self._stem_columns.take(word_columns)

    def _look_up(self, terms: Sequence[str]) -> Ints:
        return np.fromiter(map(self.column_of.__getitem__, terms), np.int32, len(terms))


def _unfilled(table: Ints, keys: Ints) -> tuple[Ints, list[int]]:
    """The table, grown to hold `keys`, and one position in `keys` for each that it lacks."""
    shortfall = int(keys.max(initial=0)) + 1 - len(table)
    if shortfall > 0:
        table = np.concatenate([table, np.full(shortfall, -1, np.int32)])
    lacking = np.flatnonzero(table.take(keys) < 0)
    return table, lacking[np.unique(keys[lacking], return_index=True)[1]].tolist()


def _tally(streams: Iterable[Ints], rows: int) -> tuple[Ints, Ints, Ints]:
    """The distinct columns of each row, their counts, and how many of them each row has."""
    streams = list(streams)
    column_bits = max(int(stream.max(initial=0)) for stream in streams).bit_length()
    key_type: Any = np.int32 if column_bits + rows.bit_length() < 32 else np.int64  # sorts faster
    keys = []
    for columns in streams:
        row_of = np.cumsum(columns == ROW_END_COLUMN, dtype=key_type)
        keys.append(((row_of << column_bits) + (columns - len(NOT_TERMS)))[columns > 1])
    cells, counts = np.unique(np.concatenate(keys), return_counts=True)
    row_starts = np.searchsorted(cells, np.arange(rows + 1, dtype=key_type) << column_bits)
    columns = (cells & ((1 << column_bits) - 1)).astype(np.int32, copy=False)
    return columns, counts.astype(np.float32), np.diff(row_starts)
