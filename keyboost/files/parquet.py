"""Parquet, through pyarrow. Columns that were read from Parquet are written back untouched."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.base.extras import require
from keyboost.files import limits
from keyboost.files.atomic import to_utf8
from keyboost.files.decoding import reading
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Cell, Row, Table, as_text, distinct_names

# The Arrow type of a column from another format, by the Python types of its cells. Any other
# column becomes text.
ARROW_TYPES: dict[str, set[type]] = {
    "bool": {bool},
    "int64": {int},
    "double": {int, float, Decimal},
    "date32": {datetime.date},
    "timestamp[us]": {datetime.datetime},
}


@dataclass
class ArrowTable(Table):
    """A table whose cells stay in `data`, a pyarrow table, until a column is asked for."""

    data: Any

    def __len__(self) -> int:
        return len(self.data)

    def extend(self, batch: Table) -> None:
        assert isinstance(batch, ArrowTable)
        self.data = library().concat_tables([self.data, batch.data])

    def unpadded_rows(self) -> Iterator[Row]:
        for batch in self.data.to_batches(limits.SAMPLE_ROWS):
            yield from zip(*map(_cells_of, batch.columns), strict=True)

    def texts(self, indices: Sequence[int]) -> list[str]:
        return Table.texts(self._select(indices), range(len(indices)))

    def sample(self, index: int) -> list[str]:
        top = replace(self, data=self.data.slice(0, limits.SAMPLE_ROWS))
        return list(filter(None, map(str.strip, top.texts([index]))))

    def without(self, indices: Iterable[int]) -> Table:
        return self._select(sorted(set(range(len(self.header))) - set(indices)))

    def _select(self, indices: Sequence[int]) -> "ArrowTable":
        header = [self.header[index] for index in indices]
        return replace(self, header=header, data=self.data.select(list(indices)))


def library() -> Any:
    require("pyarrow.parquet", "parquet")
    return require("pyarrow", "parquet")


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    arrow = library()
    with _opened(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        row_bytes = _unpacked_size(file) // max(rows, 1)
        batch_rows = max(1, min(limits.BATCH_ROWS, 10 * limits.BATCH_SIZE // max(row_bytes, 1)))
        for batch in file.iter_batches(batch_rows) if rows else [None]:
            data = arrow.Table.from_batches([] if batch is None else [batch], schema)
            yield ArrowTable(source_name(path), list(schema.names), [], data)


def check_size(path: StrPath) -> None:
    """Refuse a file that is too large to hold, going by what it states about itself."""
    with _opened(path) as file:
        size, rows = Path(path).stat().st_size, file.metadata.num_rows
        limits.check_unpacked_size(_unpacked_size(file), size, source_name(path), rows)


def write(file: BinaryIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    write_batches(file, [(header, Table("", list(header), list(rows)), [])])


def write_batches(
    file: BinaryIO, batches: Iterable[tuple[Sequence[str], Table, list[tuple[str, list[Any]]]]]
) -> None:
    """Write batches of (all the names, a table, the type and cells of each column to add to it)."""
    arrow = library()
    with ExitStack() as stack:
        writer = None
        for header, table, added in batches:
            metadata = None
            if isinstance(table, ArrowTable):
                columns = table.data.columns
                if list(header[: len(columns)]) == table.header:  # It describes columns by name.
                    metadata = table.data.schema.metadata
            else:
                columns = _typed_columns(table, writer and writer.schema.types)
            columns += [arrow.array(cells, kind) for kind, cells in added]
            data = arrow.table(columns, distinct_names(header), metadata=metadata)
            writer = writer or stack.enter_context(arrow.parquet.ParquetWriter(file, data.schema))
            writer.write_table(data)


@contextmanager
def _opened(path: StrPath) -> Iterator[Any]:
    arrow = library()
    # Given a name instead of an open file, pyarrow would also accept a web address.
    with reading(path), Path(path).open("rb") as file:
        try:
            yield arrow.parquet.ParquetFile(file, buffer_size=limits.BATCH_SIZE, pre_buffer=False)
        except (arrow.ArrowException, OSError) as error:
            raise KeyboostError(
                f"{source_name(path)} is not a Parquet file, or is damaged; "
                "write it again, or convert it to .csv"
            ) from error


def _unpacked_size(file: Any) -> int:
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    return sum(group.total_byte_size for group in groups)


def _cells_of(column: Any) -> list[Cell]:
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):  # Python's dates hold no nanoseconds and no year 10000.
        return list(column.cast("string").to_pylist())


def _typed_columns(table: Table, earlier_types: list[Any] | None) -> list[Any]:
    """The columns of a table from another format. A later batch must keep the first one's types."""
    arrow = library()
    cells = list(zip(*table.rows(), strict=True)) or [()] * len(table.header)
    columns = []
    types = earlier_types or [None] * len(cells)
    for name, column, earlier in zip(table.header, cells, types, strict=False):
        typed = _typed(column, earlier)
        if typed is None and earlier not in (None, arrow.string()):
            raise KeyboostError(
                f"the column {name!r} of {table.source} starts as {earlier} and later holds other "
                "values, which Parquet does not allow; write .jsonl, or give the column one type"
            )
        if typed is None:
            texts = [None if cell is None else to_utf8(as_text(cell)) for cell in column]
            typed = arrow.array(texts, "string")
        columns.append(typed)
    return columns


def _typed(cells: Sequence[Any], earlier: Any) -> Any:
    """The cells as an array of numbers, booleans or dates, or None if they are not all one."""
    arrow = library()
    present = set(map(type, cells)) - {type(None)}
    for name, allowed in ARROW_TYPES.items():
        kind = arrow.type_for_alias(name)
        if present <= allowed and (kind == earlier if earlier is not None else present):
            with suppress(OverflowError, arrow.ArrowException):  # A number with too many digits.
                return arrow.array([float(c) if type(c) is Decimal else c for c in cells], kind)
    return None
