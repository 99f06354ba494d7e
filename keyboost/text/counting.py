"""Turning many texts into one sparse matrix of term counts.

A text is first split into pieces: English words, and runs of Chinese between punctuation. Each
distinct piece is segmented or stemmed once, and the counts are
(texts × pieces) @ (pieces × terms).
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from keyboost.base.arrays import Ints, Sparse
from keyboost.text.normalising import ROW_END, join_rows, normalise_joined, to_codes
from keyboost.text.tokens import Tokenizer, split_scripts
from keyboost.text.words import Numbered, Words, merge_words, number_words

# A batch of this size fits in the processor's cache, yet makes the cost of each call negligible.
BATCH_CHARACTERS = 60_000
# The segmenter's list of words holds the GIL while it is built, so short lists delay others less.
SEGMENTED_AT_ONCE = 4_000


class TermCounts(NamedTuple):
    """A document-term matrix, with its terms and their document frequencies."""

    words: Words
    counts: Sparse  # (texts, terms); a row's columns are in no particular order

    @property
    def frequencies(self) -> Ints:
        """Shape (terms,): how many texts have each."""
        return np.bincount(self.counts.indices, minlength=len(self.words))

    @property
    def terms(self) -> list[str]:
        return self.words.strings


class NormalisedRows(NamedTuple):
    """A batch of normalised texts."""

    text: str  # joined by ROW_END
    rows: int
    original: str = ""  # the same before normalising


def split_by_size(texts: Sequence[str], characters: int, overhead: int = 1) -> list[Sequence[str]]:
    """Split into batches of about `characters`, adding `overhead` to each text's length."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + overhead)
    cuts = np.flatnonzero(np.diff(ends // characters)) + 1
    return [texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)])]


def normalise_batches(texts: Sequence[str], legacy: bool = False) -> Iterator[NormalisedRows]:
    """Normalise the texts in batches. Pass a model's `TextSettings.legacy` as `legacy`."""
    for batch in split_by_size(texts, BATCH_CHARACTERS):
        joined = join_rows(batch)
        yield NormalisedRows(normalise_joined(joined, legacy), len(batch), joined)


def count_terms(batches: Iterable[NormalisedRows], tokenizer: Tokenizer) -> TermCounts:
    """Count the terms that `Tokenizer.terms` would list. There must be at least one batch."""
    spaced, runs = _pieces(batches, tokenizer.settings.legacy)
    # For each kind of term: the pieces of each text, and the terms of each piece.
    kinds = [
        (spaced, _number_terms(terms, spaced.words))
        for terms in (tokenizer.word_terms(spaced.words.strings) if spaced.words else ())
    ]
    if runs.words:
        run_rows = runs.words.spelled[:-1].replace(b" ", ROW_END.encode()).decode()
        if tokenizer.uses_words:
            kinds.append((runs, number_words(_segmented(run_rows, tokenizer))))
        if tokenizer.uses_characters:
            kinds.append((runs, _number_characters(tokenizer.run_characters(run_rows))))
    words, counts = _multiply(kinds) if kinds else (spaced.words, _matrix(*spaced))
    return TermCounts(words, counts)


def _pieces(batches: Iterable[NormalisedRows], legacy: bool) -> list[Numbered]:
    scripts = [
        [script.encode() for script in split_scripts(batch.text, legacy)] for batch in batches
    ]
    return [number_words(ROW_END.encode().join(script)) for script in zip(*scripts, strict=True)]


def _number_terms(terms: list[str], words: Words) -> Numbered:
    """Number the terms of `words`, of which each word has one or none."""
    if terms is words.strings:  # Each word is its own term, and has its number already.
        numbers = np.arange(len(words), dtype=np.int32)
        return Numbered(words, numbers, numbers + 1)
    return number_words(ROW_END.join(terms).encode())


def _segmented(runs: str, tokenizer: Tokenizer) -> bytes:
    parts, start = [], 0
    while start < len(runs):
        end = runs.find(ROW_END, start + SEGMENTED_AT_ONCE) + 1 or len(runs)
        parts.append(" ".join(tokenizer.run_words(runs[start:end])).encode())
        start = end
    return b"".join(parts)


def _number_characters(text: str) -> Numbered:
    """`number_words` for characters, which a table numbers faster than sorting does."""
    codes = to_codes(text + ROW_END)
    row_ends = np.flatnonzero(codes == ord(ROW_END))
    codes = codes[codes != ord(ROW_END)]
    number_of = np.zeros(int(codes.max(initial=0)) + 1, np.int32)
    number_of[codes] = 1
    distinct = np.flatnonzero(number_of)
    words, number_of[distinct], _ = number_words(" ".join(map(chr, distinct.tolist())).encode())
    return Numbered(words, number_of[codes], row_ends - np.arange(len(row_ends)))


def _multiply(kinds: list[tuple[Numbered, Numbered]]) -> tuple[Words, Sparse]:
    """Sum the counts of all kinds of term. A one-character word and its character are one term."""
    text_pieces = scipy.sparse.hstack([_matrix(*pieces) for pieces, _ in kinds], format="csr")
    words, new_numbers = merge_words([terms.words for _, terms in kinds])
    numbers = np.concatenate([new_numbers[k][terms.numbers] for k, (_, terms) in enumerate(kinds)])
    row_sizes = np.concatenate([np.diff(terms.row_ends, prepend=0) for _, terms in kinds])
    kinds.clear()  # The product needs the memory.
    return words, text_pieces @ _matrix(words, numbers, np.cumsum(row_sizes))


def _matrix(words: Words, numbers: Ints, row_ends: Ints) -> Sparse:
    """Shape (rows, words), with an entry for each occurrence. Multiplying sums the repeats."""
    row_starts = np.concatenate([[0], row_ends], dtype=np.int32)
    cells = (np.ones(len(numbers), np.float32), numbers, row_starts)
    return scipy.sparse.csr_array(cells, shape=(len(row_ends), len(words)))
