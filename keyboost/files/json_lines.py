"""JSON Lines, or one JSON array: each object is a row, and the keys are the columns."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any, BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.files import limits
from keyboost.files.atomic import to_utf8
from keyboost.files.decoding import check_gzip_size, decode, in_whole_lines
from keyboost.files.lines import split_lines
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Cell, Row, Table, as_text, distinct_names, in_batches

EXPECTED = (
    'expected one object such as {"text": "..."} on each line, or one array of such objects, '
    'as pandas writes with to_json(orient="records")'
)


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    source = source_name(path)
    keys: dict[str, None] = {}  # In the order of their first appearance.

    def rows() -> Iterator[Row]:
        values = 0
        for number, item in enumerate(_read_items(path, options.encoding), 1):
            if isinstance(item, list):
                raise KeyboostError(f"row {number:,} of {source} is an array; {EXPECTED}")
            record = item if isinstance(item, dict) else {} if item is None else {"text": item}
            keys.update(dict.fromkeys(record))
            values += len(record) or 1
            limits.check_density(number, len(keys), values, source)
            yield list(map(record.get, keys))

    for batch in in_batches(rows()):
        yield Table(source, list(keys) or ["text"], batch)


def write(file: BinaryIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    keys = distinct_names(header)
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_as_json).encode
    for row in rows:
        record = dict(zip(keys, row, strict=True))
        try:
            line = encode(record)
        except ValueError:
            line = encode(_finite(record))
        for separator in "\x85\u2028\u2029":  # Valid in JSON, but many readers end a line there.
            if separator in line:
                line = line.replace(separator, json.dumps(separator).strip('"'))
        file.write(to_utf8(line + "\n"))


def _read_items(path: StrPath, encoding: str | None) -> Iterator[Any]:
    source, pieces = source_name(path), decode(path, encoding)
    start = next(pieces)
    pieces = chain([start], pieces)
    if start.lstrip().startswith("["):
        check_gzip_size(path)  # An array has to be read whole.
        array: list[Any] = _parse("".join(pieces), 1, source)
        return iter(array)
    lines = chain.from_iterable(map(split_lines, in_whole_lines(pieces, source)))
    items = (_parse(line, number, source) for number, line in enumerate(lines, 1))
    top = list(islice(items, limits.SAMPLE_ROWS))
    filled = [item for item in top if item is not None]
    if len(filled) == 1 and _is_whole_table(filled[0]):
        raise KeyboostError(f"{source} is one object that holds a whole table; {EXPECTED}")
    return chain(top, items)


def _parse(text: str, first_line: int, source: str) -> Any:
    try:
        return json.loads(text, strict=False) if text.strip() else None
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        problem = getattr(error, "msg", error)
        raise KeyboostError(
            f"line {line:,} of {source} is not valid JSON ({problem}); {EXPECTED}"
        ) from error


def _is_whole_table(item: Any) -> bool:
    """Whether a file's only object holds rows, as `{"data": [...]}` and pandas' default form do."""
    if not isinstance(item, dict) or isinstance(item.get("text"), str) or "predicted" in item:
        return False
    return any(isinstance(value, dict | list) for value in item.values())


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity. The first means a missing value, and the second becomes text."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    return value


def _as_json(cell: Cell) -> float | str:
    is_exact_float = isinstance(cell, Decimal) and Decimal(str(float(cell))) == cell
    return float(str(cell)) if is_exact_float else as_text(cell)
