"""The documents of a file, with their gold labels if it has any."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from keyboost.files import columns
from keyboost.files.formats import read_batches, read_whole
from keyboost.files.options import DEFAULT_OPTIONS, ReadOptions
from keyboost.files.paths import StrPath
from keyboost.files.table import Table, is_result_header, result_indices


class Corpus:
    """A table whose rows are documents. Texts and gold labels are computed on first use."""

    def __init__(self, table: Table, options: ReadOptions = DEFAULT_OPTIONS) -> None:
        self.table = table
        self.options = options

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def text_indices(self) -> list[int]:
        return columns.text_indices(self.table, self.options)

    @cached_property
    def texts(self) -> list[str]:
        """One text for each row; an empty row gives ""."""
        return self.table.texts(self.text_indices)

    @cached_property
    def gold(self) -> list[str] | None:
        """One true label for each row, or None if the table has no gold column."""
        index = columns.gold_index(self.table, self.options)
        return None if index is None else labels_in(self.table, index)


def read_corpus(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> Corpus:
    """Read a whole corpus into memory.

    Args:
        path: A file in any supported format, a folder of .txt files, or "-" for standard input.
        options: The text and gold columns and the encoding, where they are not obvious.
    """
    return _corpus_of(read_whole(path, options), options)


def stream_corpus(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Corpus]:
    """Yield the rows of `read_corpus` in one or more batches of bounded size."""
    text_indices = None
    for table in read_batches(path, options):
        batch = _corpus_of(table, options, text_indices)
        text_indices = batch.text_indices
        yield batch


def read_labels(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> list[str]:
    """Read true labels: one on each line, or the gold column of a table or a Toutiao file."""
    table = read_whole(path, replace(options, text_columns=()))
    index = columns.gold_index(table, options)
    return labels_in(table, columns.obvious_gold_index(table) if index is None else index)


def labels_in(table: Table, index: int) -> list[str]:
    return [label.strip() for label in table.texts([index])]


def _corpus_of(table: Table, options: ReadOptions, text_indices: list[int] | None = None) -> Corpus:
    if is_result_header(table.header):  # An earlier run's labels are not input.
        table = table.without(result_indices(table))
    corpus = Corpus(table, options)
    # The columns are chosen now, so that a mistake in them is reported before any work.
    corpus.text_indices = text_indices or columns.text_indices(table, options)
    return corpus
