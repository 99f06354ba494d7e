"""Checks on the arguments of public calls."""

import os
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real

from keyboost.base.errors import KeyboostError


def check_whole(name: str, value: object, least: int) -> None:
    """Refuse anything but an integer, from Python or NumPy, that is `least` or more."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise KeyboostError(f"{name} is {value!r}; expected a whole number, {least} or more")


def check_probability(name: str, value: object) -> None:
    if not isinstance(value, (float, Real)) or not 0 <= float(value) <= 1:
        raise KeyboostError(f"{name} is {value!r}; expected a number from 0 to 1")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in tuple(choices):
        raise KeyboostError(f"{name} is {value!r}; expected one of {', '.join(choices)}")


def thread_count(jobs: object) -> int | None:
    """Check the option `jobs`. As in scikit-learn, -1 means every core, and -2 all but one."""
    if jobs is None:
        return None
    if isinstance(jobs, bool) or not isinstance(jobs, Integral) or not jobs:
        raise KeyboostError(
            f"jobs is {jobs!r}; expected a whole number, 1 or more, or -1 for every core"
        )
    return int(jobs) if int(jobs) > 0 else max((os.cpu_count() or 1) + 1 + int(jobs), 1)


def from_numpy(value: object) -> object:
    """Convert a NumPy scalar to Python's own type, which a model file can hold."""
    is_scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0
    return value.item() if is_scalar else value  # type: ignore[attr-defined]


def as_text(value: object) -> str:
    """Convert one item to a string. A missing value gives an empty one.

    >>> as_text(42), as_text(float("nan"))
    ('42', '')
    """
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable):
        raise KeyboostError(
            f"a text is of type {type(value).__name__}; expected a string "
            "(decode bytes, and give many texts to predict_texts as one flat list)"
        )
    spelled = str(value)
    # These are how None, NaN and pandas' missing values print. This avoids importing pandas.
    return "" if spelled in ("None", "nan", "<NA>", "NaT") else spelled


def as_texts(values: Iterable[object]) -> list[str]:
    """Convert a list or a column to strings. A single string or a whole table is refused."""
    is_table = isinstance(values, Mapping) or getattr(values, "ndim", 1) != 1
    if is_table or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise KeyboostError(
            f"texts is of type {type(values).__name__}; expected a list of texts, "
            "such as [text], or one column of a table"
        )
    return [value if type(value) is str else as_text(value) for value in values]
