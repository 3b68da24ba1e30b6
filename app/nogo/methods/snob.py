"""SNOB: the mean, over a gene's terms m, of the fraction of m's genes that are positives."""

import numpy as np

from nogo.arrays import Array, Sparse, count_column_entries
from nogo.methods.interface import Method, Model
from nogo.methods.kernels import convert_to_float32, project_weights, sum_rows


class Snob(Method):
    def __init__(self, matrix: Sparse, model: Model) -> None:
        self.matrix = convert_to_float32(matrix)
        self.term_counts = np.diff(matrix.indptr).astype(np.float32)
        self.gene_counts = count_column_entries(matrix).astype(np.float32)

    def compute_conditionals(self, positives: Sparse) -> Array:
        """Return n(m, a) / n(m) for each set a and term m, as sets x terms."""
        shared_counts = sum_rows(self.matrix, positives, np.ones_like(self.term_counts))
        return np.divide(shared_counts, self.gene_counts, out=shared_counts)

    def score(self, positives: Sparse, columns: Array) -> Array:
        sums = project_weights(self.matrix, self.compute_conditionals(positives))
        return np.divide(sums, self.term_counts, out=sums)
