"""The model file: one pickle of plain data, read by an unpickler that can run nothing."""

import io
import pickle
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import numpy as np

from keyboost.base.errors import KeyboostError
from keyboost.models.model import Model

FORMAT = "keyboost model"
VERSION = 1
PICKLE_PROTOCOL = 4
# The class of each kind of model. Only the one that a file names is imported.
KINDS = {
    "bayes": ("keyboost.models.bayes_model", "BayesModel"),
    "bert": ("keyboost.refine.neural.bert", "BertModel"),
    "network": ("keyboost.refine.neural.scratch", "ScratchModel"),
    "encoded": ("keyboost.models.encoded", "EncodedModel"),
    "vote": ("keyboost.models.voting", "VotingModel"),
    "linear": ("keyboost.refine.linear", "LinearModel"),
    "stack": ("keyboost.refine.stack", "StackModel"),
}
ARRAY_KEY = "array of"


def write_model(model: Model, file: BinaryIO) -> None:
    pickler = pickle.Pickler(file, PICKLE_PROTOCOL)
    pickler.fast = True  # No memo, so the bytes do not depend on which strings are shared.
    pickler.dump({"format": FORMAT, "version": VERSION, **_to_plain(pack(model))})
    file.flush()


def load_model(path: str | PathLike[str]) -> Model:
    if not isinstance(path, str | PathLike):
        raise KeyboostError(f"the model is of type {type(path).__name__}; expected a file's path")
    if Path(path).is_dir():
        raise KeyboostError(f"{path} is a folder; a keyboost model is one file, so train it again")
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise KeyboostError(
            f"cannot read the model {path}: {error.strerror}; expected a file from keyboost train"
        ) from error
    try:
        data = _PlainUnpickler(io.BytesIO(content)).load()
        del content
        if data["format"] != FORMAT:
            raise ValueError("it is another program's file")
        if data["version"] > VERSION or data["kind"] not in KINDS:
            raise KeyboostError(f"{path} is from a newer keyboost; upgrade to open it")
        return unpack(_from_plain(data))
    except KeyboostError:
        raise
    except Exception as error:  # Damaged bytes can make pickle or NumPy raise nearly anything.
        raise KeyboostError(
            f"{path} is not a keyboost model, or is damaged ({str(error)[:80]!r}); "
            "expected a whole file from keyboost train"
        ) from error


def pack(model: Model) -> dict[str, Any]:
    """A model as plain data and NumPy arrays. A model that holds other models packs them too."""
    return {"kind": model.kind, "model": model.to_data()}


def unpack(data: dict[str, Any]) -> Model:
    module, name = KINDS[data["kind"]]
    model: Model = getattr(import_module(module), name).from_data(data["model"])
    return model


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names the code {module}.{name}")


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {ARRAY_KEY: value.dtype.str, "shape": list(value.shape), "bytes": value.tobytes()}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: _to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_plain(item) for item in value]
    if value is None or type(value) in (str, bytes, int, float, bool):
        return value
    raise TypeError(f"a model cannot store a {type(value).__name__}")


def _from_plain(value: Any) -> Any:
    if isinstance(value, dict):
        if ARRAY_KEY in value:  # frombuffer refuses arrays of objects.
            return np.frombuffer(value["bytes"], value[ARRAY_KEY]).reshape(value["shape"])
        return {key: _from_plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_plain(item) for item in value]
    return value
