"""Describe each gene by a few nearby landmarks, so that no kernel is genes x genes."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from nogo.arrays import Array, Sparse, build_boolean_matrix
from nogo.methods.ensemble.weighting import averaging
from nogo.methods.kernels import multiply_dense

DIMENSIONS = 160
LANDMARKS = 1024
NEAREST = 8
SHARPNESS = 10
ROWS = 8192


def fit_landmarks(descriptions: Sparse, seed: int) -> tuple[Sparse, Array]:
    """Each gene's shares of its nearest landmarks, and the cosines between the landmarks."""
    with threadpool_limits(1, "blas"):  # threads would change the rounding
        points = _embed(descriptions, seed)
        centres = points[: min(LANDMARKS, 1 + len(points) // 4)]  # the genes are in random order
        for _ in range(3):  # k-means, which need not converge
            owners = np.concatenate([(part @ centres.T).argmax(axis=1) for part in _parts(points)])
            members = build_boolean_matrix(
                owners, np.arange(len(points)), (len(centres), len(points))
            )
            centres = _unit(members @ points)
        shares = [_nearest(part @ centres.T) for part in _parts(points)]
        return averaging(sparse.vstack(shares, "csr")), centres @ centres.T


def strongest(values: Array, count: int) -> Sparse:
    """The largest few of each row."""
    count = min(count, values.shape[1])
    columns = np.sort(np.argpartition(values, -count, axis=1)[:, -count:], axis=1).astype(np.int32)
    kept = np.take_along_axis(values, columns, axis=1).ravel()
    starts = np.arange(0, kept.size + 1, count, dtype=np.int32)
    return sparse.csr_array((kept, columns.ravel(), starts), shape=values.shape)


def _nearest(cosines: Array) -> Sparse:
    return strongest(np.exp(SHARPNESS * cosines), NEAREST)


def _parts(points: Array) -> list[Array]:
    return np.split(points, range(ROWS, len(points), ROWS))


def _embed(descriptions: Sparse, seed: int) -> Array:
    """A randomised SVD, with each component weighted by the root of its singular value."""
    turned = descriptions.T.tocsr()
    basis = np.random.RandomState(seed).randn(descriptions.shape[0], DIMENSIONS + 16)
    for _ in range(3):
        basis = multiply_dense(descriptions, multiply_dense(turned, basis))
        variances, axes = _axes(basis)
        basis = basis @ (axes / np.sqrt(variances))
    variances, axes = _axes(multiply_dense(turned, basis))
    points = _unit(basis @ (axes * variances**0.25)[:, :DIMENSIONS])
    return _unit(points - points.mean(axis=0))


def _axes(rows: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of rows' rows, largest first, without the null ones."""
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(float))
    kept = np.flatnonzero(variances > max(variances.max(initial=0) * 1e-7, 1e-12))[::-1]
    return variances[kept].astype(np.float32), axes[:, kept].astype(np.float32)


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
