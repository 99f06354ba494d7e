"""The model file: one pickle of plain data, read by an unpickler that runs no code."""

import io
import pickle
import zlib
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, ClassVar, NoReturn

import numpy as np

from keyboost.base.errors import KeyboostError
from keyboost.models.model import Model

FORMAT = "keyboost model"
VERSION = 2
PICKLE_PROTOCOL = 4
# The class of each kind of model. Only the one that a file names is imported.
KINDS = {
    "bayes": ("keyboost.models.bayes_model", "BayesModel"),
    "bert": ("keyboost.refine.neural.bert", "BertModel"),
    "network": ("keyboost.refine.neural.scratch", "ScratchModel"),
    "encoded": ("keyboost.models.encoded", "EncodedModel"),
    "vote": ("keyboost.models.voting", "VotingModel"),
    "linear": ("keyboost.refine.linear", "LinearModel"),
    "none class": ("keyboost.refine.none_class", "NoneClassModel"),
    "stack": ("keyboost.refine.stack", "StackModel"),
}
ARRAY_KEY = "array of"
# The checksum is the last value of the outer dict, so only these instructions follow it.
CHECKSUM_BYTES, PICKLE_END = 4, pickle.SETITEMS + pickle.STOP
# These share objects, allocate memory that the file does not hold, or nest hashable values deeply
# enough to crash Python. keyboost writes none of them.
REFUSED_INSTRUCTIONS = (pickle.DUP + pickle.GET + pickle.BYTEARRAY8 + pickle.FROZENSET) + (
    pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3
)
LONGEST_SHARED_TEXT = 100


def write_model(model: Model, file: BinaryIO) -> None:
    """Write a model file. Equal models give equal bytes."""
    chunks: list[bytes] = []  # Large arrays arrive as chunks of their own, so nothing is copied.
    pickler = pickle.Pickler(SimpleNamespace(write=chunks.append), PICKLE_PROTOCOL)
    pickler.fast = True  # No memo, so the bytes do not depend on which strings are shared.
    data = {"format": FORMAT, "version": VERSION, **_to_plain(pack(model))}
    pickler.dump({**data, "checksum": bytes(CHECKSUM_BYTES)})
    # The pickler may start a new chunk anywhere, so the end is taken from the last two.
    chunks[-2:] = [b"".join(chunks[-2:])[: -CHECKSUM_BYTES - len(PICKLE_END)]]
    file.writelines([*chunks, _ending(chunks)])
    file.flush()


def load_model(path: str | PathLike[str]) -> Model:
    """Open a model file of any version up to `VERSION`. A damaged one raises KeyboostError."""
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
        if data["format"] != FORMAT:
            raise ValueError("it is another program's file")
        if data["version"] > VERSION or data["kind"] not in KINDS:
            raise KeyboostError(f"{path} is from a newer keyboost; upgrade to open it")
        if data["version"] > 1 or "checksum" in data:
            _check_ending(content)
        del content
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


def _ending(chunks: Iterable[bytes | memoryview]) -> bytes:
    """A file's last bytes: the CRC-32 of all that comes before, and the end of the pickle."""
    crc = 0
    for chunk in chunks:
        crc = zlib.crc32(chunk, crc)
    return crc.to_bytes(CHECKSUM_BYTES, "big") + PICKLE_END


def _check_ending(content: bytes) -> None:
    if not content.endswith(_ending([memoryview(content)[: -CHECKSUM_BYTES - len(PICKLE_END)]])):
        raise ValueError("its checksum does not match")


class _PlainUnpickler(pickle._Unpickler):
    """Builds plain data of about the file's own size, and nothing else.

    The C unpickler cannot refuse single instructions, and allocates whatever a file asks for.
    The Python one is as fast here, since a model is a few large strings and arrays.
    """

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names the code {module}.{name}")

    def _refuse(self) -> NoReturn:
        raise pickle.UnpicklingError("it holds more than plain data")

    def _repeat_short_text(self: Any, index_bytes: int) -> None:
        """Only short texts may be shared: with shared lists, a few bytes unfold into gigabytes."""
        value = self.memo[int.from_bytes(self.read(index_bytes), "little")]
        if type(value) not in (str, bytes) or len(value) > LONGEST_SHARED_TEXT:
            self._refuse()
        self.append(value)

    dispatch: ClassVar[dict[int, Any]] = {
        **pickle._Unpickler.dispatch,
        pickle.BINGET[0]: partial(_repeat_short_text, index_bytes=1),
        pickle.LONG_BINGET[0]: partial(_repeat_short_text, index_bytes=4),
        **dict.fromkeys(REFUSED_INSTRUCTIONS, _refuse),
    }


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
