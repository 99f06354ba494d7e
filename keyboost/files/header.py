"""Finding the header among the rows of a spreadsheet, below any title."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice, pairwise
from statistics import multimode

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.columns import NUMBER_OR_DATE, TEXT_NAMES, above_numbers
from keyboost.files.options import ReadOptions
from keyboost.files.table import (
    RESULT_COLUMNS,
    Row,
    Table,
    as_text,
    in_batches,
    name_key,
    numbered_header,
)

logger = logging.getLogger(__name__)

# A title, a date and a few remarks.
MAX_TITLE_ROWS = 10
# The table's usual width is taken from this many rows, so that a title cannot decide it.
LAYOUT_ROWS = 100


def tabulate(source: str, rows: Iterable[Row], options: ReadOptions) -> Iterator[Table]:
    """Yield the rows below the header in batches. Empty rows stay, so that no row moves."""
    rows = iter(rows)
    start = list(islice(rows, LAYOUT_ROWS))
    if not any(map(extent, start)):
        raise KeyboostError(f"{source} is empty; expected a table with one document a row")
    if options.header:
        position = find_header(start, options)
        header = list(map(as_text, start[position]))
        if any(map(extent, start[:position])):
            logger.info("Taking row %d of %s as its header", position + 1, source)
        if skipped := _count_qualtrics_rows(header, start[position + 1 :]):
            logger.info("Skipping the further header rows that Qualtrics wrote in %s", source)
        position += skipped
    else:
        position = -1
        header = numbered_header(_usual(map(len, start)))

    def checked() -> Iterator[Row]:
        width, values = len(header), 0
        for number, row in enumerate(chain(start[position + 1 :], rows), position + 2):
            values += len(row) or 1
            if len(row) < width:
                limits.check_density(number, width, values, source)
            elif len(row) > width and extent(row) > width:
                raise KeyboostError(
                    f"row {number:,} of {source} has {extent(row)} cells; expected {width}: "
                    "name every column, and put quotes around a cell that holds the separator"
                )
            yield row[:width]

    return (Table(source, header, batch) for batch in in_batches(checked()))


def find_header(rows: Sequence[Row], options: ReadOptions) -> int:
    """The position of the first row that is not a title, preferring one with a familiar name."""
    extents, filled = list(map(extent, rows)), [len(_filled(row)) for row in rows]
    width = _usual(extents)
    top = [position for position, count in enumerate(filled) if count][: MAX_TITLE_ROWS + 1]

    def is_title(position: int) -> bool:
        is_above_gap = filled[position + 1 : position + 2] == [0]
        if extents[position] < width and (filled[position] == 1 or is_above_gap):
            return True
        # In a header of two rows, the first has a few group names and the second the columns'.
        is_sparser = filled[position : position + 1] < filled[position + 1 : position + 2]
        return is_sparser and _names_numbers(rows[position + 1], rows[position + 2 :])

    # A familiar name may also be a cell's content, so the rows above it must look like a title.
    familiar = [
        position
        for position in top
        if is_familiar(rows[position], options)
        and (
            width == 1
            or max(filled[:position], default=0) < filled[position]
            or not filled[position - 1]
        )
    ]
    # One named column is a header too, if unnamed notes start only further down.
    lone = [
        one for one, below in pairwise(top) if one in familiar and extents[below] <= extents[one]
    ]
    spanning = [position for position in top if 2 * extents[position] >= width]
    candidates = [*filterfalse(is_title, familiar), *lone, *filterfalse(is_title, spanning)]
    return (candidates or top)[0]


def _names_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has words, and only words, above the columns of numbers or dates."""
    names = above_numbers(row, below)
    return bool(names) and all(name and not NUMBER_OR_DATE.fullmatch(name) for name in names)


def _count_qualtrics_rows(header: list[str], below: Sequence[Row]) -> int:
    """Qualtrics puts the questions under the header, and in CSV a row of import ids under those."""
    cells = [_filled(row) for row in below[:2]]
    for count, row in enumerate(cells, 1):
        if any(cell.startswith('{"ImportId":') for cell in row):
            return count
    return int("ResponseId" in header and bool(cells) and "Response ID" in cells[0])


def is_familiar(row: Row, options: ReadOptions) -> bool:
    """Whether the row has a name that the user asked for, or one that headers often have."""
    names = TEXT_NAMES | set(map(name_key, [*options.column_names, *RESULT_COLUMNS]))
    return not names.isdisjoint(map(name_key, _filled(row)))


def extent(row: Row) -> int:
    """The number of cells up to the last one that is filled."""
    return next((end for end in range(len(row), 0, -1) if as_text(row[end - 1]).strip()), 0)


def _filled(row: Row) -> list[str]:
    return [text for text in map(as_text, row) if text.strip()]


def _usual(widths: Iterable[int]) -> int:
    return max(multimode(filter(None, widths)), default=0)
