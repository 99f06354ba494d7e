"""Excel workbooks. openpyxl is slow to import, so only the functions that need it do."""

import datetime
import io
import logging
import math
import re
import shutil
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.decoding import reading
from keyboost.files.header import tabulate
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Cell, Row, Table, as_text

logger = logging.getLogger(__name__)

# Excel's own limits.
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
# Excel spells a character that XML cannot hold as `_x000D_`, and a look-alike's `_` as `_x005F_`.
NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
ESCAPE = re.compile(r"_x((?i:00[01][0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef]|005f))_")
# The earliest date of a zip file. With no real dates inside, equal content gives equal bytes.
FIXED_DATE = datetime.datetime(1980, 1, 1)

Sheets = dict[str, list[list[Cell]]]


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    source = source_name(path)
    sheets = _read_sheets(path)
    name = max(sheets, key=lambda name: len(sheets[name]), default="")
    if len(sheets) > 1:
        logger.warning("Of the sheets in %s, reading only the longest, %r", source, name)
    rows = sheets.get(name, [])
    return tabulate(source, rows, options, min_width=max(map(len, rows), default=0))


def write(
    file: BinaryIO,
    header: Sequence[str],
    rows: Iterable[Row],
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    from openpyxl import Workbook

    rows = list(islice(rows, MAX_ROWS))
    check_fits(header, rows)  # openpyxl would cut a long cell without a word.
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("keyboost")
    sheet.freeze_panes = "A2"
    try:
        for name, values in (choices or {}).items():
            _add_drop_down(workbook, sheet, header.index(name) + 1, len(rows), values)
        for row in chain([header], rows):
            sheet.append([_to_excel(sheet, cell) for cell in row])
        _save(workbook, file)
    except BaseException:
        for unfinished in workbook.worksheets:  # Left open, each prints a traceback at exit.
            with suppress(Exception):
                unfinished.close()
        raise


def is_as_written(path: StrPath) -> bool:
    """Whether keyboost was the last to save the workbook. Other programs store the current time."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as properties:
            content = properties.read(limits.BATCH_SIZE)
    except (zipfile.BadZipFile, KeyError, zlib.error):
        return False
    return f"{FIXED_DATE.isoformat()}Z</dcterms:modified>".encode() in content


def check_fits(header: Sequence[str], rows: Iterable[Row]) -> None:
    def refuse(problem: str) -> KeyboostError:
        return KeyboostError(f"{problem}; write .csv or .jsonl instead of .xlsx")

    if len(header) > MAX_COLUMNS:
        raise refuse(f"there are {len(header):,} columns, and Excel holds {MAX_COLUMNS:,}")
    for number, row in enumerate(chain([header], rows)):
        if number == MAX_ROWS:
            raise refuse(f"there are more than the {MAX_ROWS - 1:,} rows that Excel holds")
        for cell in row:
            length = len(_escape(as_text(cell)).encode("utf-16-le")) // 2  # As Excel counts.
            if length > MAX_CELL_CHARACTERS:
                raise refuse(
                    f"row {number:,} has a cell of {length:,} characters, "
                    f"and Excel holds {MAX_CELL_CHARACTERS:,}"
                )


def _read_sheets(path: StrPath) -> Sheets:
    """The rows of each visible sheet that has any."""
    with reading(path):
        data = Path(path).read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked_size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked_size(unpacked_size, len(data), source_name(path))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern styles and extensions, not values.
            return _load_values(data)
    except KeyboostError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own parser through.
        raise KeyboostError(
            f"{source_name(path)} is not an xlsx workbook, or is damaged or has a password; "
            "save it again from Excel as .xlsx or .csv"
        ) from error


def _load_values(data: bytes) -> Sheets:
    sheets: Sheets = {}
    has_formulas = False
    for name, number, cells in _load_cells(data, formula_results=False):
        row = list(map(_from_excel, cells))
        has_formulas = has_formulas or any(cell.data_type == "f" for cell in cells)
        # Past the last cell with a value, which may be an empty text, there is only formatting.
        if width := max((n for n, cell in enumerate(cells, 1) if _has_value(cell)), default=0):
            rows = sheets.setdefault(name, [])
            rows += [[] for _ in range(number - len(rows))] + [row[:width]]
    if has_formulas:
        # A formula that Excel never worked out has no result, and is most likely a text: `=)`.
        for name, number, cells in _load_cells(data, formula_results=True):
            for row in sheets.get(name, [])[number : number + 1]:
                for index, cell in enumerate(cells[: len(row)]):
                    if _has_value(cell):
                        row[index] = _from_excel(cell)
    return sheets


def _load_cells(data: bytes, formula_results: bool) -> Iterator[tuple[str, int, Sequence[Any]]]:
    """Yield the sheet's name, the position and the cells of each row of the visible sheets."""
    from openpyxl import load_workbook

    workbook: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=formula_results)
    with closing(workbook):
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs state too few rows, and openpyxl obeys.
                for number, cells in enumerate(islice(sheet.rows, MAX_ROWS)):
                    yield sheet.title, number, cells


def _has_value(cell: Any) -> bool:
    return cell.value is not None or cell.data_type in ("str", "inlineStr")


def _from_excel(cell: Any) -> Cell:
    if isinstance(cell.value, str):
        return ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # An id that shows as 007.
    return cell.value


def _to_excel(sheet: Any, cell: Cell) -> object:
    from openpyxl.cell import WriteOnlyCell

    if cell is None or _is_native(cell):
        return cell
    text_cell = WriteOnlyCell(sheet, _escape(as_text(cell)))
    text_cell.data_type = "s"  # Or `=1+1` would be a formula, and `#N/A` an error.
    return text_cell


def _is_native(cell: Cell) -> bool:
    """Whether Excel has a type for the value that loses none of it."""
    if isinstance(cell, int):
        return len(str(abs(cell))) <= MAX_DIGITS
    if isinstance(cell, float | Decimal):
        return math.isfinite(cell)
    return isinstance(cell, datetime.date | datetime.time | datetime.timedelta)


def _escape(text: str) -> str:
    return NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _add_drop_down(
    workbook: Any, sheet: Any, column: int, row_count: int, values: Sequence[str]
) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    if not (values and row_count):
        return
    # A list inside the rule may have only 255 characters, so the values get a hidden sheet.
    source = workbook.create_sheet(f"choices_{column}")
    source.sheet_state = "hidden"
    for value in values:
        source.append([_to_excel(source, value)])
    letter = get_column_letter(column)
    rule = DataValidation(
        type="list",
        formula1=f"{source.title}!$A$1:$A${len(values)}",
        allow_blank=True,
        sqref=f"{letter}2:{letter}{row_count + 1}",
    )
    sheet.data_validations.append(rule)


def _save(workbook: Any, file: BinaryIO) -> None:
    """`Workbook.save`, less the current time that it puts in the properties and on each member."""
    from openpyxl.writer.excel import ExcelWriter

    workbook.properties.created = workbook.properties.modified = FIXED_DATE
    dated = io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(dated, "w", zipfile.ZIP_DEFLATED, compresslevel=1)).save()
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(file, "w") as target:
        for member in source.infolist():
            undated = zipfile.ZipInfo(member.filename)
            undated.compress_type, undated.file_size = zipfile.ZIP_DEFLATED, member.file_size
            with source.open(member) as content, target.open(undated, "w") as copy:
                shutil.copyfileobj(content, copy)
