"""The table that every format is read into, and the handling of its cells and names."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any

from keyboost.base.errors import KeyboostError
from keyboost.files import limits

# Cells keep the type that JSON or Excel gave them, so that they go out as they came in.
Cell = object
Row = Sequence[Cell]

RESULT_COLUMNS = ("predicted", "confidence", "runner_up", "matched_keywords")
TOP_COLUMN = re.compile(r"(label|probability)_\d+")
TABS_AND_LINE_BREAKS = re.compile(r"\r\n|[\t-\r\x1c-\x1e\x85\u2028\u2029]")
# Enough to recognise the columns, and still a message of one line.
COLUMNS_LISTED, NAME_CHARACTERS_SHOWN = 30, 60


@dataclass
class Table:
    """A file, or one batch of it. `source` names the file in messages.

    Here each of `records` is a row's cells. Subclasses keep rows in a more compact form, so use
    `rows`, `column` or `texts` to read them.
    """

    source: str
    header: list[str]
    records: list[Any]
    hidden: frozenset[int] = field(default=frozenset(), kw_only=True)  # columns that Excel hides

    def __len__(self) -> int:
        return len(self.records)

    def rows(self) -> Iterator[Row]:
        """Each row, with one cell for each column."""
        width = len(self.header)
        for cells in self.unpadded_rows():
            yield cells if len(cells) >= width else [*cells, *[None] * (width - len(cells))]

    def extend(self, batch: "Table") -> None:
        """Append the next batch of the same file."""
        self.header = batch.header  # JSON may bring new columns at any row.
        self.records += batch.records

    def unpadded_rows(self) -> Iterator[Row]:
        """Each row, which may have fewer cells than the header."""
        return iter(self.records)

    def lines(self) -> Iterable[str]:
        """Each row as one line of text."""
        return ("\t".join(map(as_field, row)) for row in self.rows())

    def texts(self, indices: Sequence[int]) -> list[str]:
        """For each row, the filled cells of these columns, joined by a space."""
        if len(indices) == 1:
            cells = map(itemgetter(*indices), self.rows())
            return [cell if type(cell) is str else as_text(cell) for cell in cells]
        return [" ".join(filter(None, [as_text(row[i]) for i in indices])) for row in self.rows()]

    def compact_texts(self, indices: Sequence[int]) -> Sequence[str]:
        """`texts`, but for spaces at their ends, in less memory where the format allows."""
        return self.texts(indices)

    def sample(self, index: int) -> list[str]:
        """The filled cells at the top of a column."""
        rows = islice(self.unpadded_rows(), limits.SAMPLE_ROWS)
        cells = (as_text(row[index]).strip() for row in rows if index < len(row))
        return list(filter(None, cells))

    def column(self, name_or_number: str | int) -> list[str]:
        return self.texts([self.index(name_or_number)])

    def index(self, name_or_number: str | int) -> int:
        """The position of a column, given its name or its number from 1."""
        found = self.find(name_or_number) if isinstance(name_or_number, str) else []
        if len(found) == 1:
            return found[0]
        if str(name_or_number).isdecimal() and 1 <= int(name_or_number) <= len(self.header):
            return int(name_or_number) - 1
        problem = "several columns called" if found else "no column"
        raise KeyboostError(
            f"{self.source} has {problem} {name_or_number!r}; "
            f"give the name or number of one of: {self.list_columns()}"
        )

    def find(self, name: str) -> list[int]:
        """The positions of the columns with this name.

        Failing an exact match, letter case and separators are ignored, and a name that ends in
        an ellipsis (as `list_columns` shortens it) matches the names that start that way.
        """
        if name in self.header:
            return [i for i, own in enumerate(self.header) if own == name]
        key, keys = name_key(name), enumerate(map(name_key, self.header))
        if key.endswith("…"):
            return [i for i, own in keys if own.startswith(key[:-1])]
        return [i for i, own in keys if own == key]

    def list_columns(self) -> str:
        """The columns' numbers and names; of a wide table, those that hold the most text."""
        indices: Sequence[int] = range(len(self.header))
        if len(indices) > COLUMNS_LISTED:
            by_text = sorted(indices, key=lambda i: -sum(map(len, set(self.sample(i)))))
            indices = sorted(by_text[:COLUMNS_LISTED])
        listed = ", ".join(f"{i + 1} {self._short_name(i)!r}" for i in indices)
        more = len(self.header) - len(indices)
        return f"{listed}, and {more:,} with less text" if more else listed

    def _short_name(self, index: int) -> str:
        """A name that `find` resolves to this column, on one line and shortened if possible."""
        name = " ".join(self.header[index].split())
        if len(name) <= NAME_CHARACTERS_SHOWN:
            return name
        short = name[:NAME_CHARACTERS_SHOWN] + "…"
        return short if self.find(short) == [index] else name

    def without(self, indices: Iterable[int]) -> "Table":
        """The same rows with some columns left out."""
        kept = sorted(set(range(len(self.header))) - set(indices))
        rows = [[row[i] for i in kept] for row in self.rows()]
        hidden = frozenset(new for new, old in enumerate(kept) if old in self.hidden)
        return Table(self.source, [self.header[i] for i in kept], rows, hidden=hidden)


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    return str(cell)


def as_field(cell: Cell) -> str:
    """A cell as text without tabs or line breaks, for a tab-separated line."""
    return TABS_AND_LINE_BREAKS.sub(" ", as_text(cell))


def name_key(name: str) -> str:
    """A column's name in lower case and without separators, for comparing names."""
    return re.sub(r"[\s_-]", "", name).casefold()


def numbered_header(width: int) -> list[str]:
    return [f"column_{number}" for number in range(1, width + 1)]


def distinct_names(header: Sequence[str]) -> list[str]:
    """A spreadsheet's columns may share a name or have none, which JSON and Parquet forbid."""
    names: dict[str, None] = {}
    for own, numbered in zip(header, numbered_header(len(header)), strict=True):
        name = own or numbered
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def result_indices(table: Table) -> list[int]:
    """The positions of the columns that keyboost added to a result."""
    fixed = [table.index(name) for name in RESULT_COLUMNS if table.find(name)]
    after = range(max(fixed, default=len(table.header)) + 1, len(table.header))
    return fixed + [index for index in after if TOP_COLUMN.fullmatch(table.header[index])]


def is_result_header(header: Iterable[str]) -> bool:
    return set(map(name_key, RESULT_COLUMNS)) <= set(map(name_key, header))


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Yield at least one batch, so that a file without rows still gives its header."""
    batch: list[Row] = []
    size = 0
    for row in rows:
        if len(batch) >= limits.BATCH_ROWS or size >= limits.BATCH_SIZE:
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += sum([len(cell) for cell in row if type(cell) is str])
    yield batch


def concatenate(batches: Iterator[Table]) -> Table:
    whole = next(batches)
    for batch in batches:
        whole.extend(batch)
    return whole
