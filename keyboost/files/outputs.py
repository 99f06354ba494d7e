"""The one rule for replacing a file.

An output replaces only an empty file, or an earlier output of the same kind that holds none of the
user's work. To add a kind of output, make an `OutputKind` (for a table, with `table_kind`) and
call `check_replaceable` before the work starts.
"""

import codecs
import logging
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.files import checksums, excel_writing, limits
from keyboost.files.decoding import read_start
from keyboost.files.formats import CSV, EXCEL, TSV, table_format
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, is_gzipped, is_standard_output
from keyboost.files.table import RESULT_COLUMNS, Table, is_result_header

logger = logging.getLogger(__name__)

# A model's pickle names its format within this many bytes.
MODEL_START_BYTES = 64


class OutputKind(NamedTuple):
    """A kind of output.

    Attributes:
        name: What messages call it, such as "a result".
        matches: Takes a path, and whether a checksum proves that keyboost wrote the file as it is.
            Returns whether the file is an output of this kind without any of the user's work.
        resembles: For a kind whose form other programs share. Takes a path, and whether keyboost
            ever wrote there. Returns whether the file may be replaced once it has been copied.
    """

    name: str
    matches: Callable[[StrPath, bool], bool]
    resembles: Callable[[StrPath, bool], bool] | None = None


def check_replaceable(path: StrPath | None, kind: OutputKind, force: bool = False) -> None:
    """Refuse an output whose path holds a file that the user may want to keep.

    Args:
        path: The output. None, standard output and devices always pass.
        kind: What is about to be written.
        force: Whether to allow replacing any file.
    """
    if force or path is None or is_standard_output(path):
        return
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return
    is_unchanged = None
    try:
        if not Path(path).stat().st_size or (is_gzipped(path) and not read_start(path)):
            return
        # Nobody edits a model, so whatever was written at its path earlier does not matter.
        is_unchanged = None if kind is MODEL else checksums.is_unchanged(path)
        with _notes_hidden():
            if is_unchanged is not False and kind.matches(path, bool(is_unchanged)):
                return
        if kind.resembles and kind.resembles(path, is_unchanged is not None):
            logger.warning(f"{os.fspath(path)} may hold your edits, so {_copy(path)} keeps a copy")
            return
    except (KeyboostError, OSError):
        pass  # A file that we cannot read is not one of ours.
    problem = (
        "was changed after keyboost wrote it"
        if is_unchanged is False
        else f"exists and is not {kind.name} as keyboost writes it"
    )
    raise KeyboostError(
        f"the output {os.fspath(path)} {problem}; check the order of the arguments, choose "
        "another path, or replace the file with --force (force=True in Python)"
    )


def table_kind(name: str, columns: Sequence[str], blank_columns: Sequence[str] = ()) -> OutputKind:
    """A kind of output that `write_table` writes.

    Args:
        name: What messages call it.
        columns: Columns that every such table has, and that tell it from other kinds. It may have
            more.
        blank_columns: Columns for the user to fill in. A table that has any is made to be edited,
            so it is replaced only if it is certain that nobody did.
    """

    def matches(path: StrPath, is_unchanged: bool) -> bool:
        if not is_unchanged and blank_columns and table_format(path) is not EXCEL:
            return False
        if not is_unchanged and _was_saved_by_another_program(path):
            return False
        table = _first_batch(path)
        is_filled = any(any(table.column(column)) for column in blank_columns)
        return set(columns) <= set(table.header) and not is_filled

    return OutputKind(name, matches)


def result_kind(labels: Collection[str], corpus: StrPath) -> OutputKind:
    """The result of labelling `corpus` with `labels`, in any format."""
    return OutputKind("a result", _is_result, partial(_is_labelled, labels=labels, corpus=corpus))


def _is_result(path: StrPath, is_unchanged: bool) -> bool:
    if table_format(path) is None:
        return is_unchanged and bool(_line_endings(path))
    if not is_unchanged and _was_saved_by_another_program(path):
        return False
    header = _first_batch(path).header
    # A column after ours is the user's.
    return is_result_header(header if is_unchanged else header[-len(RESULT_COLUMNS) :])


def _is_labelled(path: StrPath, was_ours: bool, labels: Collection[str], corpus: StrPath) -> bool:
    """Whether a file has the form of a text result, `text<TAB>label`, whoever wrote it."""
    endings = set() if table_format(path) else _line_endings(path)
    if was_ours:
        return bool(endings)
    # The labels must be this run's, and the corpus must not be such a file too, as it is when a
    # wildcard matches two of them.
    is_sibling = os.path.isfile(corpus) and not _line_endings(corpus).isdisjoint(labels)  # noqa: PTH113
    return (endings == {""} or not endings.isdisjoint(labels)) and not is_sibling


def _copy(path: StrPath) -> Path:
    """Copy a file to the first free name of `NAME.1.bak`, `NAME.2.bak` and so on."""
    names = (Path(f"{os.fspath(path)}.{number}.bak") for number in count(1))
    return Path(shutil.copy2(path, next(name for name in names if not os.path.lexists(name))))


def _line_endings(path: StrPath) -> set[str]:
    """What follows the last tab of each line at the file's start; empty if a line has no tab."""
    start = read_start(path, limits.MAX_DOCUMENT_CHARACTERS, lines=limits.SAMPLE_ROWS)
    parts = [line.rpartition(b"\t") for line in start.removesuffix(b"\n").split(b"\n")]
    # Only tables start with a byte-order mark.
    if start.startswith(codecs.BOM_UTF8) or not all(tab for _, tab, _ in parts):
        return set()
    return {ending.decode(errors="replace") for _, _, ending in parts}


def _first_batch(path: StrPath) -> Table:
    return next((table_format(path) or TSV).read(path, ReadOptions(encoding="utf-8")))


def _was_saved_by_another_program(path: StrPath) -> bool:
    form = table_format(path) or TSV
    if form is EXCEL:
        return not excel_writing.is_as_written(path)
    header = read_start(path)
    # Excel ends lines with a carriage return, and most other programs write no byte-order mark.
    is_ours = header.startswith(codecs.BOM_UTF8) and not header.endswith(b"\r\n")
    return form in (CSV, TSV) and not is_ours


@contextmanager
def _notes_hidden() -> Iterator[None]:
    """Notes on how a file is read would be confusing for a file that is only being checked."""
    logger = logging.getLogger("keyboost.files")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _is_model(path: StrPath, _: bool) -> bool:
    with Path(path).open("rb") as file:
        start = file.read(MODEL_START_BYTES)
    return start.startswith(b"\x80") and b"keyboost model" in start


def _is_page(path: StrPath, is_unchanged: bool) -> bool:
    start = read_start(path, lines=20).lstrip()
    is_ours = is_unchanged or b"keyboost report</title>" in start
    return is_ours and start.lower().startswith(b"<!doctype html>")


def _is_keyword_file(path: StrPath, is_unchanged: bool) -> bool:
    """Keyword files are made to be edited, so only a checksum can tell ours from the user's."""
    start = read_start(path, lines=limits.SAMPLE_ROWS)
    return is_unchanged and b"###" in start and not _line_endings(path)


MODEL = OutputKind("a model", _is_model)
PAGE = OutputKind("a report page", _is_page)
KEYWORD_FILE = OutputKind("a file of suggested keywords", _is_keyword_file)
