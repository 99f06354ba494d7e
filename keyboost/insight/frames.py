"""Tables as pandas DataFrames. pandas is optional, so it is imported only when one is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from keyboost.base.errors import KeyboostError

if TYPE_CHECKING:
    from pandas import DataFrame


def make_frame(rows: Sequence[Sequence[object]], columns: Sequence[str]) -> DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise KeyboostError("to_frame() needs pandas; run pip install pandas") from error
    return pandas.DataFrame(rows, columns=columns)
