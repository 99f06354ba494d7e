"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import BinaryIO

from keyboost.base.errors import KeyboostError
from keyboost.files.atomic import to_utf8
from keyboost.files.lines import read_lines
from keyboost.files.options import ReadOptions
from keyboost.files.paths import StrPath, source_name
from keyboost.files.table import Cell, Row, Table, as_text, in_batches, numbered_header


def read(path: StrPath, options: ReadOptions) -> Iterator[Table]:
    source = source_name(path)
    keys: dict[str, None] = {}  # In the order of their first appearance.

    def rows() -> Iterator[Row]:
        for number, line in enumerate(read_lines(path, options.encoding), 1):
            record = _parse(line, number, source)
            keys.update(dict.fromkeys(record))
            yield list(map(record.get, keys))

    for batch in in_batches(rows()):
        yield Table(source, list(keys) or ["text"], batch)


def write(file: BinaryIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    keys = _distinct(header)
    encode = json.JSONEncoder(ensure_ascii=False, default=_as_json).encode
    for row in rows:
        line = encode(dict(zip(keys, row, strict=True)))
        for separator in "\x85\u2028\u2029":  # Valid in JSON, but many readers end a line there.
            line = line.replace(separator, json.dumps(separator).strip('"'))
        file.write(to_utf8(line + "\n"))


def _parse(line: str, number: int, source: str) -> dict[str, Cell]:
    def refuse(problem: str) -> KeyboostError:
        return KeyboostError(
            f"line {number:,} of {source} {problem}; "
            'expected JSON Lines, with one object such as {"text": "..."} on each line'
        )

    if line.lstrip().startswith("["):
        raise refuse("starts an array")
    try:
        value = json.loads(line, strict=False) if line.strip() else None
    except (ValueError, RecursionError) as error:
        raise refuse(f"is not valid JSON ({getattr(error, 'msg', error)})") from error
    if value is None:
        return {}
    return value if isinstance(value, dict) else {"text": value}


def _distinct(header: Sequence[str]) -> list[str]:
    """A spreadsheet's columns may share a name or have none, but keys may not."""
    keys: list[str] = []
    for name, numbered in zip(header, numbered_header(len(header)), strict=True):
        key = name or numbered
        while key in keys:
            key += "_"
        keys.append(key)
    return keys


def _as_json(cell: Cell) -> float | str:
    return float(cell) if isinstance(cell, Decimal) else as_text(cell)
