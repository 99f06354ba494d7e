"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.atomic import to_utf8
from keyboost.files.decoding import BYTE_ORDER_MARK, read_blocks
from keyboost.files.header import (
    LAYOUT_ROWS,
    MAX_TITLE_ROWS,
    extent,
    find_header,
    is_familiar,
    tabulate,
)
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Cell, Row, Table, as_text, is_result_header

DELIMITERS = ",;\t|"
# The csv module needs a delimiter even for one column, and refuses NUL (in Python 3.10) and a
# carriage return outside quotes. So it sees such characters as MASK and two hexadecimal digits.
NO_DELIMITER, MASK = "\x1f", "\x1a"
NEEDS_MASK = re.compile(rf"[\0{NO_DELIMITER}{MASK}]|\r(?!\r?\n)")
MASKED = re.compile(f"{MASK}(..)")
EXCEL_DELIMITER_LINE = re.compile(r"sep=(.)\r?\n")
# A cell with any delimiter is quoted, since Excel chooses the delimiter by the user's region.
NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')
# Text that already has apostrophes before a formula gets one more, so that undoing is exact.
FORMULA = re.compile(r"'*[-+=@\t\r]")
FORMULA_STARTS = "'-+=@\t\r"  # a quicker test, which most cells fail
NUMBER = re.compile(r"[-+][.,]?\d[\d.,]*(?:[eE][-+]?\d+)?%?")


def read(path: StrPath, options: ReadOptions, delimiter: str) -> Iterator[Table]:
    return parse(source_name(path), read_blocks(path, options.encoding), delimiter, options)


def parse(
    source: str, blocks: Iterable[str], delimiter: str, options: ReadOptions
) -> Iterator[Table]:
    """`delimiter` is the one that the file's name implies. The content may show another."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT_CHARACTERS))
    lines = chain.from_iterable(map(_masked_lines, blocks))
    start = list(islice(lines, limits.SAMPLE_ROWS))
    is_named_csv = delimiter == ","
    if start and (declared := EXCEL_DELIMITER_LINE.fullmatch(start[0])):
        delimiter, start = declared[1], start[1:]
    elif is_named_csv or (options.header and _is_misnamed_csv(start)):
        delimiter = _choose_delimiter(start, options)
    lines = chain(start, lines)
    if delimiter == "\t":
        rows = _tsv_rows(lines, source, trusts_quotes=is_named_csv)
    else:
        rows = _csv_rows(lines, delimiter, source)
    for table in tabulate(source, map(_unmasked, rows), options):
        yield without_apostrophes(table) if is_result_header(table.header) else table


def write(file: BinaryIO, header: Sequence[str], rows: Iterable[Row], delimiter: str) -> None:
    file.write(to_utf8(BYTE_ORDER_MARK))  # Without it, Excel reads the file in a local encoding.
    for row in chain([header], rows):
        # The csv module of Python 3.10 cannot write a NUL.
        file.write(to_utf8(delimiter.join(map(_format_cell, row)) + "\n"))


def without_apostrophes(table: Table) -> Table:
    """Remove the apostrophes that `write` puts before cells that look like formulas."""

    def restore(row: list[str]) -> list[str]:
        if "'" not in "".join(row):
            return row
        return [cell[1:] if cell[:1] == "'" and _is_formula(cell[1:]) else cell for cell in row]

    return Table(table.source, restore(table.header), list(map(restore, table.records)))


def _is_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not NUMBER.fullmatch(text)


def _format_cell(cell: Cell) -> str:
    text = cell if type(cell) is str else as_text(cell)
    if text[:1] in FORMULA_STARTS and _is_formula(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _masked_lines(block: str) -> Iterator[str]:
    masked = NEEDS_MASK.sub(lambda match: f"{MASK}{ord(match[0]):02x}", block)
    return io.StringIO(masked, newline="\n")


def _unmasked(row: list[str]) -> Row:
    if MASK not in "".join(row):
        return row
    return [MASKED.sub(lambda match: chr(int(match[1], 16)), cell) for cell in row]


def _is_misnamed_csv(lines: list[str]) -> bool:
    has_tabs = any("\t" in line for line in lines)
    return bool(lines) and not has_tabs and any(mark in lines[0] for mark in DELIMITERS)


def _choose_delimiter(lines: list[str], options: ReadOptions) -> str:
    """The delimiter that gives the most rows the header's width; in a tie, the most columns."""

    def fit(delimiter: str) -> tuple[int, int]:
        try:
            rows = list(islice(csv.reader(lines, delimiter=delimiter), LAYOUT_ROWS))
        except csv.Error:  # A cell is too long, which `_csv_rows` will report.
            return 0, 0
        if not any(map(extent, rows)):
            return 0, 0
        position = find_header(rows, options)
        width = len(rows[position])
        # Under a lone `text`, what looks like a header is a first document with a comma in it.
        if width == 1 or is_familiar(rows[0], options) > is_familiar(rows[position], options):
            return 0, 0
        return sum(len(row) == width for row in rows[position:]), width

    best = max(DELIMITERS, key=fit)
    return best if any(fit(best)) else NO_DELIMITER


def _csv_rows(lines: Iterator[str], delimiter: str, source: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    lines_read = 0
    try:
        for row in reader:
            lines_read = reader.line_num
            yield row
    except csv.Error as error:
        problem = str(error).replace(NO_DELIMITER, "a line end")
        raise KeyboostError(
            f"the row at line {lines_read + 1:,} of {source} is not valid CSV ({problem}); "
            'close its quotes, and write a quote inside a cell as ""'
        ) from error


def _tsv_rows(lines: Iterator[str], source: str, trusts_quotes: bool) -> Iterator[list[str]]:
    """Excel quotes cells in TSV and most programs do not, so a quote may be part of the text."""
    pending: list[str] = []  # Lines that a failed attempt read ahead, the next one last.

    def take(taken: list[str]) -> Iterator[str]:
        while line := (pending.pop() if pending else next(lines, "")):
            taken.append(line)
            yield line

    width, line_number = 0, 1
    while True:
        taken: list[str] = []
        try:
            row = next(csv.reader(take(taken), delimiter="\t", strict=True))
        except StopIteration:
            return
        except csv.Error:
            row = None
        if len(taken) > 1 and row is not None:
            # Quotes made one row of several lines. Would each line be a whole row without them?
            widths = [line.count("\t") + 1 for line in taken if line.strip("\r\n")]
            whole_rows = sum(own >= (width or len(row)) for own in widths)
            if whole_rows == len(widths) and min(widths) == max(widths) > 1:
                row = None
            elif 2 * whole_rows > len(widths) and not trusts_quotes:
                raise KeyboostError(
                    f"lines {line_number:,} to {line_number + len(taken) - 1:,} of {source} may be "
                    "one quoted cell, or separate rows with stray quotes; rename the file to .csv "
                    "for the first, or remove the quote for the second"
                )
        if row is None:
            pending += reversed(taken[1:])
            row, taken = taken[0].rstrip("\r\n").split("\t"), taken[:1]
        if line_number <= MAX_TITLE_ROWS + 1:  # A later row with a stray tab sets no standard.
            width = max(width, len(row))
        line_number += len(taken)
        yield row
