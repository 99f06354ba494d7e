"""Tables as pandas DataFrames. pandas is optional, so it is imported only when one is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from keyboost.base.errors import KeyboostError

if TYPE_CHECKING:
    from pandas import DataFrame


def make_frame(
    rows: Sequence[Sequence[object]], columns: Sequence[str], index: Any = None
) -> DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise KeyboostError("to_frame() needs pandas; run pip install pandas") from error
    return pandas.DataFrame(rows, columns=columns, index=index)


def index_of(texts: object) -> Any:
    """The index of a pandas Series. Anything else gives None, though a list has an `index` too."""
    index = getattr(texts, "index", None)
    return index if type(index).__module__.startswith("pandas") else None
