"""The pointer to the latest training run started from the current folder."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from keyboost.base.errors import KeyboostError
from keyboost.files import ReadOptions, Result, atomic_write, read_result
from keyboost.models.classifier import Classifier
from keyboost.models.summary import ModelSummary

logger = logging.getLogger(__name__)

POINTER = Path(".keyboost-latest.json")


class Run(NamedTuple):
    result: str
    model: str | None
    reading: ReadOptions  # how its corpus was read, and so how to read its result
    # The rest is known only for the latest run and its own model.
    summary: ModelSummary | None = None
    result_changed: bool | None = None  # since training wrote the file
    model_changed: bool | None = None


def remember(run: Run, classifier: Classifier | None = None) -> None:
    """Point to this run. With `classifier`, reports know its categories even if it is not saved."""
    paths = {"result": run.result, "model": run.model}
    data = {
        **{name: path and str(Path(path).absolute()) for name, path in paths.items()},
        "reading": asdict(run.reading),
        "stamps": list(map(_stamp, paths.values())),
        "summary": classifier and ModelSummary.of(classifier).to_data(),
    }
    # Training has succeeded even if the folder is read-only.
    with suppress(KeyboostError), atomic_write(POINTER) as file:
        file.write(json.dumps(data).encode())


def find_run(result: str | None, model: str | None, reading: ReadOptions) -> Run:
    """Fill in what the user left out from the latest run, if `result` is that run's or None."""
    latest = _latest()
    if latest and (result is None or _is_same_path(result, latest.result)):
        reading = ReadOptions(
            reading.text_columns or latest.reading.text_columns,
            reading.gold_column or latest.reading.gold_column,
            reading.header and latest.reading.header,
            reading.encoding,
        )
        if model is None or (latest.model and _is_same_path(model, latest.model)):
            return latest._replace(result=result or latest.result, reading=reading)
        return Run(result or latest.result, model, reading)
    if result is None:
        raise KeyboostError("no training run was started from this folder; name the result file")
    return Run(result, model, reading)


def open_model(
    run: Run, result: Result, is_named: bool, is_wanted: bool
) -> tuple[Classifier | None, ModelSummary]:
    """The model that made a result, and its summary, as far as they are available.

    A wrong model is an error if the user named it. Otherwise it is left out, with a warning.

    Args:
        run: What `find_run` returned.
        result: That run's result.
        is_named: Whether the user gave --model.
        is_wanted: Whether the caller would use more than the summary.
    """
    from keyboost.insight.model_check import WrongModelError, check_model, unknown_labels

    remembered = run.summary
    if remembered and run.result_changed and unknown_labels(result, remembered):
        remembered = None
    if run.model and (is_named or is_wanted or not remembered or run.result_changed):
        try:
            classifier = Classifier(run.model)
            if not (run.result_changed is False and run.model_changed is False):
                check_model(result, classifier, bool(run.model_changed and not run.result_changed))
            return classifier, ModelSummary.of(classifier)
        except KeyboostError as error:
            if is_named:
                raise
            logger.warning("the latest run's model, %s, is not used: %s", run.model, error)
            if isinstance(error, WrongModelError) and run.result_changed:
                remembered = None
    return None, remembered or ModelSummary()


def own_model(run: Run) -> str | None:
    """The path of the run's model, or None, with a warning, if it did not make the result."""
    if run.model is None or (run.result_changed is False and run.model_changed is False):
        return run.model
    result = read_result(run.result, run.reading)
    classifier, _ = open_model(run, result, is_named=False, is_wanted=True)
    return run.model if classifier else None


def _latest() -> Run | None:
    try:
        data = json.loads(POINTER.read_bytes())
        reading = {**data["reading"], "text_columns": tuple(data["reading"]["text_columns"])}
        # Its model may have been deleted since, and most commands can do without it.
        model = data["model"] if data["model"] and Path(data["model"]).exists() else None
        run = Run(str(data["result"]), model, ReadOptions(**reading))
        if "stamps" not in data:  # An older version wrote the pointer.
            return run
        result_stamp, model_stamp = data["stamps"]
        return run._replace(
            summary=data["summary"] and ModelSummary.from_data(data["summary"]),
            result_changed=result_stamp != _stamp(run.result),
            model_changed=model_stamp != _stamp(model),
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _stamp(path: str | None) -> list[int] | None:
    """A file's size and time, which show whether it has been written again."""
    if path is None or not Path(path).is_file():
        return None
    status = Path(path).stat()
    return [status.st_size, status.st_mtime_ns]


def _is_same_path(one: str, other: str) -> bool:
    return Path(one).resolve() == Path(other).resolve()
