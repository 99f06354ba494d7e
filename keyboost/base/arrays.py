"""The array types that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array; SciPy ships no annotations

LONGEST_SHORT_ROW = 100


def widen(columns: Ints, values: Sparse, width: int) -> Sparse:
    """Place the columns of `values` at `columns` in a matrix of `width`, sharing the data."""
    cells = (values.data, columns.astype(np.int32)[values.indices], values.indptr)
    return scipy.sparse.csr_array(cells, shape=(values.shape[0], width))


def along_longer_side(matrix: Floats) -> Floats:
    """The matrix in column order if its rows are short, since NumPy is slow along short rows."""
    return np.asfortranarray(matrix) if matrix.shape[1] <= LONGEST_SHORT_ROW else matrix
