"""Ways to weight a sparse matrix's rows and columns, and to keep one in a model."""

import numpy as np
from scipy import sparse

from nogo.arrays import Array, Sparse, count_column_entries
from nogo.methods.interface import Model
from nogo.methods.kernels import convert_to_float32


def scaled(matrix: Sparse, *, rows: Array | None = None, columns: Array | None = None) -> Sparse:
    """A float32 copy that shares the matrix's indices."""
    result = convert_to_float32(matrix.tocsr())
    if rows is not None:
        result.data *= np.repeat(rows, np.diff(result.indptr))
    if columns is not None:
        result.data *= columns[result.indices]
    return result


def squared(matrix: Sparse) -> Sparse:
    return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: Sparse) -> Sparse:
    return scaled(matrix, rows=np.maximum(squared(matrix).sum(axis=1), 1e-12) ** -0.5)


def averaging(matrix: Sparse) -> Sparse:
    """Rows that sum to 1, or to 0."""
    return scaled(matrix, rows=1 / np.maximum(matrix.sum(axis=1), 1e-12))


def tf_idf(matrix: Sparse, power: float = 1) -> Sparse:
    rarity = np.log(matrix.shape[0] / count_column_entries(matrix))
    return unit_rows(scaled(matrix, columns=rarity**power))


def put(name: str, matrix: Sparse) -> Model:
    matrix = scaled(matrix)
    return {
        f"{name} values": matrix.data,
        f"{name} members": matrix.indices.astype(np.int32),
        f"{name} starts": matrix.indptr.astype(np.int32),
        f"{name} shape": np.array(matrix.shape),
    }


def take(model: Model, name: str) -> Sparse:
    arrays = tuple(model[f"{name} {part}"] for part in ("values", "members", "starts"))
    return sparse.csr_array(arrays, shape=tuple(model[f"{name} shape"]))
