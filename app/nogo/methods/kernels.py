"""The sparse products that take most of the scoring time.

Each gene set is summed in a fixed order, so its scores do not depend on the rest of its block.
"""

import numpy as np
from scipy import sparse

from nogo.arrays import Array, Sparse
from nogo.compiling import compile_kernel
from nogo.methods.simd import SIMD_WIDTH, multiply_csr_simd, multiply_csr_vector

CACHE_LINE_BYTES = 64


def sum_rows(matrix: Sparse, gene_sets: Sparse, weights: Array) -> Array:
    """Return `gene_sets @ diag(weights) @ matrix`, treating both sparse matrices as boolean."""
    sums = np.zeros((gene_sets.shape[0], matrix.shape[1]), weights.dtype)
    _accumulate_rows(*_get_csr_pattern(matrix), *_get_csr_pattern(gene_sets), weights, sums)
    return sums


def multiply_dense(matrix: Sparse, dense: Array) -> Array:
    """Return `matrix @ dense` in float32. `dense` has a column for each gene set."""
    set_count = dense.shape[1]
    if set_count > SIMD_WIDTH:  # narrow slices stay in the cache
        starts = range(0, set_count, SIMD_WIDTH)
        return np.hstack(
            [multiply_dense(matrix, dense[:, start : start + SIMD_WIDTH]) for start in starts]
        )
    csr_arrays = (*_get_csr_pattern(matrix), np.asarray(matrix.data, np.float32))
    if set_count == 1:
        return multiply_csr_vector(*csr_arrays, dense.astype(np.float32).ravel())[:, None]
    result = _allocate_aligned(matrix.shape[0])
    multiply_csr_simd(*csr_arrays, pad_to_simd_width(dense), result)
    return np.ascontiguousarray(result[:, :set_count])


def project_weights(matrix: Sparse, weights: Array) -> Array:
    """Return `weights @ matrix.T` in float32. `weights` has a row for each gene set."""
    sums = np.empty((len(weights), matrix.shape[0]), np.float32)
    for start in range(0, len(weights), SIMD_WIDTH):
        rows = slice(start, start + SIMD_WIDTH)
        _transpose_into(multiply_dense(matrix, weights[rows].T), sums[rows])
    return sums


def transpose_dense(dense: Array) -> Array:
    """Return a C-ordered copy of `dense.T`."""
    transposed = np.empty(dense.shape[::-1], dense.dtype)
    _transpose_into(dense, transposed)
    return transposed


def convert_to_float32(matrix: Sparse) -> Sparse:
    """Return `matrix` with float32 data, which `multiply_dense` would convert at every call."""
    values = matrix.data.astype(np.float32)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def pad_to_simd_width(dense: Array) -> Array:
    """Return `dense` as cache-aligned, C-ordered float32, zero-padded to SIMD_WIDTH columns."""
    is_full = (
        dense.shape[1] == SIMD_WIDTH and dense.dtype == np.float32 and dense.flags.c_contiguous
    )
    if is_full and not dense.ctypes.data % CACHE_LINE_BYTES:
        return dense
    padded = _allocate_aligned(len(dense))
    if is_full:  # misaligned rows slow a product by more than this copy costs
        padded[:] = dense
        return padded
    padded[:, dense.shape[1] :] = 0
    _transpose_into(np.ascontiguousarray(dense.T, np.float32), padded)
    return padded


def _allocate_aligned(row_count: int) -> Array:
    """Return an uninitialised `row_count` x SIMD_WIDTH array that starts on a cache line."""
    buffer = np.empty(row_count * SIMD_WIDTH + 16, np.float32)
    offset = -buffer.ctypes.data % CACHE_LINE_BYTES // 4
    return buffer[offset : offset + row_count * SIMD_WIDTH].reshape(row_count, SIMD_WIDTH)


def _get_csr_pattern(matrix: Sparse) -> tuple[Array, Array]:
    # With unsigned indices, Numba omits its check for a negative index at every access.
    return matrix.indptr.astype(np.uint32), np.asarray(matrix.indices, np.int32).view(np.uint32)


@compile_kernel()
def _accumulate_rows(
    indptr: Array, terms: Array, set_indptr: Array, genes: Array, weights: Array, sums: Array
) -> None:
    for row in range(len(sums)):
        row_sums = sums[row]
        for gene in genes[set_indptr[row] : set_indptr[row + 1]]:
            weight = weights[gene]
            for term in terms[indptr[gene] : indptr[gene + 1]]:
                row_sums[term] += weight


@compile_kernel()
def _transpose_into(source: Array, target: Array) -> None:
    """Copy in tiles that fit the cache, which NumPy's copy does not do."""
    row_count, column_count = source.shape
    for top in range(0, row_count, 32):
        for left in range(0, column_count, 32):
            for column in range(np.uint32(left), np.uint32(min(left + 32, column_count))):
                for row in range(np.uint32(top), np.uint32(min(top + 32, row_count))):
                    target[column, row] = source[row, column]
