"""The format that a path names, and reading and writing a table in it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.files import (
    delimited,
    excel_reading,
    excel_writing,
    folder,
    json_lines,
    lines,
    parquet,
)
from keyboost.files.atomic import open_output
from keyboost.files.decoding import check_gzip_size
from keyboost.files.options import DEFAULT_OPTIONS, ReadOptions
from keyboost.files.paths import StrPath, extension, is_folder, is_gzipped
from keyboost.files.table import Row, Table, concatenate, is_result_header


class TableFormat(NamedTuple):
    read: Callable[[StrPath, ReadOptions], Iterator[Table]]
    write: Callable[[BinaryIO, Sequence[str], Iterable[Row]], None]


CSV = TableFormat(partial(delimited.read, delimiter=","), partial(delimited.write, delimiter=","))
TSV = TableFormat(partial(delimited.read, delimiter="\t"), partial(delimited.write, delimiter="\t"))
JSON_LINES = TableFormat(json_lines.read, json_lines.write)
EXCEL = TableFormat(excel_reading.read, excel_writing.write)
PARQUET = TableFormat(parquet.read, parquet.write)
TABLE_FORMATS = {
    ".csv": CSV,
    ".tsv": TSV,
    ".jsonl": JSON_LINES,
    ".ndjson": JSON_LINES,
    ".json": JSON_LINES,
    ".xlsx": EXCEL,
    ".parquet": PARQUET,
}
# Any other extension means lines of text, but these are known to be something else.
UNSUPPORTED = frozenset(
    {".xls", ".xlsb", ".xlsm", ".ods", ".feather", ".doc", ".docx", ".pdf", ".pkl"}
    | {".zip", ".rar", ".7z", ".tar", ".tgz", ".bz2", ".xz", ".zst"}
)


def table_format(path: StrPath) -> TableFormat | None:
    """The format that the path's extension names, or None for lines of text."""
    suffix = extension(path)
    if suffix in UNSUPPORTED or (suffix in (".xlsx", ".parquet") and is_gzipped(path)):
        raise KeyboostError(
            f"{os.fspath(path)} names a format that keyboost does not use for documents; expected "
            f".txt, {', '.join(TABLE_FORMATS)}: convert the file, or check the order of arguments"
        )
    return TABLE_FORMATS.get(suffix)


def read_batches(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    """Read a file or folder in batches. Even an empty file gives one batch."""
    if is_folder(path):
        return folder.read(path, options)
    form = table_format(path)
    return form.read(path, options) if form else lines.read(path, options)


def read_whole(path: StrPath, options: ReadOptions) -> Table:
    _check_size(path)
    return concatenate(read_batches(path, options))


def _check_size(path: StrPath) -> None:
    """Refuse a compressed file that would be too large to hold in memory."""
    check_gzip_size(path)
    if not is_folder(path) and table_format(path) is PARQUET:
        parquet.check_size(path)


def read_table(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> Table:
    """Read a whole table, such as `write_table` writes.

    Args:
        path: A file in any table format. A text file is read as TSV.
        options: Whether it has a header, its encoding, and names by which to find the header.
    """
    form = table_format(path) or TSV
    _check_size(path)
    table = concatenate(form.read(path, options))
    # The reader has already removed the apostrophes from a result.
    if form in (CSV, TSV) and not is_result_header(table.header):
        return delimited.without_apostrophes(table)
    return table


def write_table(
    path: StrPath,
    header: Sequence[str],
    rows: Iterable[Row],
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Write a table atomically.

    Args:
        path: A file in any table format. A text file is written as TSV.
        header: The names of the columns.
        rows: One cell for each column in each row.
        choices: For xlsx, the values of a drop-down list for each column that is named here.
    """
    form = table_format(path) or TSV
    with open_output(path) as file:
        if form is EXCEL:
            excel_writing.write(file, header, rows, choices)
        else:
            form.write(file, header, rows)
