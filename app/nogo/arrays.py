"""The array types that pass between the layers, and functions on sparse matrices."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array, for which SciPy ships no types


def get_row_indices(matrix: Sparse, row_index: int) -> Array:
    """Return the column indices of the entries in one row."""
    return matrix.indices[matrix.indptr[row_index] : matrix.indptr[row_index + 1]]


def concatenate_row_indices(matrix: Sparse, rows: Array) -> Array:
    """Return the column indices of `rows`. On a few rows, SciPy is several times slower."""
    return matrix.indices.take(concatenate_ranges(matrix.indptr[rows], matrix.indptr[1:][rows]))


def concatenate_ranges(starts: Array, ends: Array) -> Array:
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


def count_column_entries(matrix: Sparse) -> Array:
    """Return each column's number of entries, raised to at least 1 for use as a divisor."""
    return np.maximum(np.bincount(matrix.indices, minlength=matrix.shape[1]), 1)


def build_boolean_csr(indptr: Array, indices: Array, column_count: int) -> Sparse:
    """Return a matrix whose row r is true in the columns `indices[indptr[r] : indptr[r + 1]]`."""
    from scipy import sparse  # reading a stored list must not load SciPy

    shape = (len(indptr) - 1, column_count)
    return sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape=shape)


def build_boolean_matrix(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    """Return a matrix that is true at each (`rows[i]`, `columns[i]`). Pairs may repeat."""
    from scipy import sparse

    coordinates = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_array((np.ones(len(rows), bool), coordinates), shape=shape)
