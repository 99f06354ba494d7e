"""The pointer to the latest training run started from the current folder."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.files import ReadOptions, atomic_write

POINTER = Path(".keyboost-latest.json")


class Run(NamedTuple):
    result: str
    model: str | None
    reading: ReadOptions  # how its corpus was read, and so how its result is


def remember(run: Run) -> None:
    paths = {"result": run.result, "model": run.model}
    data = {name: path and str(Path(path).absolute()) for name, path in paths.items()}
    content = json.dumps({**data, "reading": asdict(run.reading)})
    with suppress(KeyboostError), atomic_write(POINTER) as file:  # A read-only folder is no fault.
        file.write(content.encode())


def find_run(result: str | None, model: str | None, reading: ReadOptions) -> Run:
    """Fill in what the user left out from the latest run, if `result` is that run's or None."""
    latest = _latest()
    if latest and (result is None or Path(result).resolve() == Path(latest.result).resolve()):
        reading = ReadOptions(
            reading.text_columns or latest.reading.text_columns,
            reading.gold_column or latest.reading.gold_column,
            reading.header and latest.reading.header,
            reading.encoding,
        )
        return Run(result or latest.result, model or latest.model, reading)
    if result is None:
        raise KeyboostError("no training run was started from this folder; name the result file")
    return Run(result, model, reading)


def _latest() -> Run | None:
    try:
        data = json.loads(POINTER.read_bytes())
        reading = {**data["reading"], "text_columns": tuple(data["reading"]["text_columns"])}
        # Its model may have been deleted since, and most commands can do without.
        model = data["model"] if data["model"] and Path(data["model"]).exists() else None
        return Run(str(data["result"]), model, ReadOptions(**reading))
    except (OSError, ValueError, KeyError, TypeError):
        return None
