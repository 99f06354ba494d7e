"""Reading Excel workbooks. openpyxl is slow to import, so only the functions that need it do."""

import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.decoding import reading
from keyboost.files.header import tabulate
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Cell, Row, Table

logger = logging.getLogger(__name__)

# Excel spells a character that XML cannot hold as `_x000D_`, and a look-alike's `_` as `_x005F_`.
ESCAPE = re.compile(r"_x((?i:00[01][0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef]|005f))_")
# A longer run of empty columns only leads to a stray cell, and is left out.
MAX_EMPTY_COLUMNS = 50
STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/"


@dataclass
class Sheet:
    """The cells that have a value, by row and column. Both count from 1."""

    name: str
    cells: dict[int, dict[int, Cell]] = field(default_factory=dict)
    hidden_columns: list[range] = field(default_factory=list)


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    source = source_name(path)
    sheets = [sheet for sheet in _read_sheets(path) if sheet.cells]
    sheet = max(sheets, key=lambda sheet: len(sheet.cells), default=Sheet(""))
    if len(sheets) > 1:
        logger.warning("Of the sheets in %s, reading only the longest, %r", source, sheet.name)
    columns = _columns_to_keep(sheet)
    height = max(sheet.cells, default=0)
    limits.check_density(height, len(columns), sum(map(len, sheet.cells.values())), source)

    def row(number: int) -> Row:
        return list(map(sheet.cells.pop(number, {}).get, columns))

    hidden = frozenset(
        index
        for index, column in enumerate(columns)
        if any(column in span for span in sheet.hidden_columns)
    )
    batches = tabulate(source, map(row, range(1, height + 1)), options)
    return (replace(batch, hidden=hidden) for batch in batches)


def _columns_to_keep(sheet: Sheet) -> list[int]:
    filled = sorted({column for row in sheet.cells.values() for column in row})
    return [
        kept
        for before, column in pairwise([0, *filled])
        for kept in range(column if column - before > MAX_EMPTY_COLUMNS else before + 1, column + 1)
    ]


def _read_sheets(path: StrPath) -> list[Sheet]:
    """The visible sheets."""
    from openpyxl import load_workbook

    with reading(path):
        data = Path(path).read_bytes()
    try:
        _check_archive(data, source_name(path))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern styles and extensions, not values.
            workbook: Any = load_workbook(io.BytesIO(data), read_only=True)
            with closing(workbook):
                visible = [one for one in workbook.worksheets if one.sheet_state == "visible"]
                return list(map(_read_sheet, visible))
    except KeyboostError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own parser through.
        raise KeyboostError(
            f"{source_name(path)} is not an xlsx workbook, or is damaged or has a password; "
            "save it again from Excel as .xlsx or .csv"
        ) from error


def _check_archive(data: bytes, source: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked_size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked_size(unpacked_size, len(data), source)
        parts = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        if any(STRICT_NAMESPACE in archive.read(name) for name in parts):
            raise KeyboostError(
                f"{source} is a Strict Open XML workbook, which keyboost cannot read; "
                "save it from Excel with the type 'Excel Workbook'"
            )


def _read_sheet(worksheet: Any) -> Sheet:
    sheet = Sheet(worksheet.title)
    has_formulas = False
    for formula_results in (False, True):
        # A formula that Excel never calculated has no result, and is most likely a text: `=)`.
        # So formulas are read first, and their results then replace them.
        for cell in _filled_cells(worksheet, formula_results, sheet.hidden_columns):
            has_formulas = has_formulas or cell.data_type == "f"
            sheet.cells.setdefault(cell.row, {})[cell.column] = _value_of(cell)
        if not has_formulas:
            break
    return sheet


def _filled_cells(worksheet: Any, formula_results: bool, hidden: list[range]) -> Iterator[Any]:
    """Yield the cells that have a value, and add the hidden columns to `hidden`.

    This calls the parser behind `worksheet.rows`, which itself would pad each row to its last
    formatted cell, stop at the row count that the file states, and not report hidden columns.
    """
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    workbook = worksheet.parent
    with worksheet._get_source() as source:
        parser: Any = WorkSheetParser(
            source,
            worksheet._shared_strings,
            data_only=formula_results,
            epoch=workbook.epoch,
            date_formats=workbook._date_formats,
            timedelta_formats=workbook._timedelta_formats,
        )
        for _, cells in parser.parse():
            for cell in cells:
                # An empty text is a value; any other empty cell is only formatting.
                if cell["value"] is not None or cell["data_type"] in ("str", "inlineStr"):
                    yield ReadOnlyCell(worksheet, **cell)
    for span in parser.column_dimensions.values():
        if span.get("hidden") in ("1", "true"):
            hidden.append(range(int(span["min"]), int(span.get("max", span["min"])) + 1))


def _value_of(cell: Any) -> Cell:
    if isinstance(cell.value, str) and "_x" in cell.value:
        text = ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell.value)
        # An emoji is escaped as two surrogates, which UTF-16 joins.
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # An id that shows as 007.
    return cell.value
