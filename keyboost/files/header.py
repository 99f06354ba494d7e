"""Finding the header among the rows of a spreadsheet, below any title."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import multimode

from keyboost.base.errors import KeyboostError
from keyboost.files.columns import TEXT_NAMES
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
# Enough rows to outvote a title, and few enough to hold however long they are.
LAYOUT_ROWS = 100


def tabulate(
    source: str, rows: Iterable[Row], options: ReadOptions, min_width: int = 0
) -> Iterator[Table]:
    """Yield the rows below the header in batches. Empty rows stay, so that no row moves."""
    rows = iter(rows)
    start = list(islice(rows, LAYOUT_ROWS))
    if not any(map(extent, start)):
        raise KeyboostError(f"{source} is empty; expected a table with one document a row")
    if options.header:
        position = find_header(start, options)
        header = list(map(as_text, start[position]))
        header += [""] * (min_width - len(header))
        if any(map(extent, start[:position])):
            logger.info("Taking row %d of %s as its header", position + 1, source)
    else:
        position = -1
        header = numbered_header(min_width or _usual(map(len, start)))

    def checked() -> Iterator[Row]:
        for number, row in enumerate(chain(start[position + 1 :], rows), position + 2):
            if len(row) > len(header) and extent(row) > len(header):
                raise KeyboostError(
                    f"row {number:,} of {source} has {extent(row)} cells; expected {len(header)}: "
                    "name every column, and put quotes round a cell that holds the separator"
                )
            yield row[: len(header)]

    return (Table(source, header, batch) for batch in in_batches(checked()))


def find_header(rows: Sequence[Row], options: ReadOptions) -> int:
    """The first row that spans the table; by preference, one that names a familiar column."""
    width = _usual(map(extent, rows))
    spanning = [position for position, row in enumerate(rows) if extent(row) >= width]
    for position in spanning[:MAX_TITLE_ROWS]:
        # A familiar name may also be a cell's content, so the rows above must look like a title.
        filled = [len(_filled(row)) for row in rows[: position + 1]]
        is_below_title = width == 1 or max(filled[:-1], default=0) < filled[-1] or not filled[-2]
        if is_below_title and is_familiar(rows[position], options):
            return position
    return spanning[0]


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
