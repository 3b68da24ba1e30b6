"""Rocchio: how much nearer a gene is to the positives' prototype than to the others'."""

import numpy as np

from nogo.arrays import Array, Sparse, count_column_entries
from nogo.methods.interface import Method, Model
from nogo.methods.kernels import convert_to_float32, project_weights, sum_rows


class Rocchio(Method):
    def __init__(self, matrix: Sparse, model: Model) -> None:
        # A gene's row is its boolean row, times `idf` along the terms, times its `scale`.
        self.matrix = convert_to_float32(matrix)
        self.idf = np.log(matrix.shape[0] / count_column_entries(matrix))
        self.scale = _invert_norm(np.sqrt(matrix @ self.idf**2))
        self.column_sums = self.scale @ matrix

    def score(self, positives: Sparse, columns: Array) -> Array:
        gene_count = self.matrix.shape[0]
        sums = sum_rows(self.matrix, positives, self.scale)
        directions = np.empty(sums.shape, np.float32)
        for row, positive_count in enumerate(np.diff(positives.indptr)):
            p = sums[row] * (self.idf / positive_count)
            u = (self.column_sums - sums[row]) * (self.idf / max(gene_count - positive_count, 1))
            directions[row] = (
                _normalise_vector(16 * p - 4 * u) - _normalise_vector(16 * u - 4 * p)
            ) * self.idf
        return project_weights(self.matrix, directions) * self.scale.astype(np.float32)


def _normalise_vector(vector: Array) -> Array:
    return vector * _invert_norm(np.sqrt(np.square(vector).sum()))


def _invert_norm(norm: Array) -> Array:
    """Return 1 / `norm`, or 0 if it is 0, so that the cosine with a zero vector is 0."""
    return 1 / np.where(norm > 0, norm, np.inf)
