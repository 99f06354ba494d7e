"""Writing Excel workbooks. openpyxl is slow to import, so only the functions that need it do."""

import datetime
import io
import math
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from typing import Any, BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.paths import StrPath
from keyboost.files.table import Cell, Row, as_text

# Excel's own limits.
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
FIRST_YEAR = 1900
# Excel spells a character that XML cannot hold as `_x000D_`, and a look-alike's `_` as `_x005F_`.
NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
# The earliest date of a zip file. With no real dates inside, equal content gives equal bytes.
FIXED_DATE = datetime.datetime(1980, 1, 1)


def write(
    file: BinaryIO,
    header: Sequence[str],
    rows: Iterable[Row],
    choices: Mapping[str, Sequence[str]] | None = None,
    hidden: Iterable[int] = (),
) -> None:
    """`choices` gives the named columns a drop-down list, and `hidden` holds columns' positions."""
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    rows = list(islice(rows, MAX_ROWS))
    check_fits(header, rows)  # openpyxl would cut a long cell silently.
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("keyboost")
    sheet.freeze_panes = "A2"
    for index in sorted(hidden):
        sheet.column_dimensions[get_column_letter(index + 1)].hidden = True
    try:
        for name, values in (choices or {}).items():
            _add_drop_down(workbook, sheet, header.index(name) + 1, len(rows), values)
        for row in chain([header], rows):
            sheet.append([_to_excel(sheet, cell) for cell in row])
        _save(workbook, file)
    except BaseException:
        for unfinished in workbook.worksheets:  # An open sheet prints a traceback at exit.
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
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= MAX_DIGITS
    if isinstance(cell, float):
        return math.isfinite(cell)
    is_time = isinstance(cell, datetime.date | datetime.time | datetime.timedelta)
    is_naive = getattr(cell, "tzinfo", None) is None
    return is_time and is_naive and getattr(cell, "year", FIRST_YEAR) >= FIRST_YEAR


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
    """Like `Workbook.save`, but without the current time in the properties and the zip entries."""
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
