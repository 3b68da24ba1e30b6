"""The ranks of a method's false negatives, from which every curve and measure is computed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nogo.arrays import Array
from nogo.compiling import compile_kernel
from nogo.methods.interface import Method
from nogo.methods.sorting import RankingBlock, rank_columns
from nogo.validation.holdout import Holdout


@dataclass(frozen=True)
class ErrorRanks:
    """Each array is aligned with `holdout.gained.indices`, and is inf for unranked terms."""

    holdout: Holdout
    ranks: Array  # 1-based, among the genes that are in the later release
    weighted_ranks: Array  # the sum of `holdout.gene_weights` down to and including the gene

    @classmethod
    def create_unranked(cls, holdout: Holdout) -> "ErrorRanks":
        return cls(holdout, *np.full((2, holdout.gained.nnz), np.inf))

    def record_block(self, block: RankingBlock) -> int:
        """Record the ranks of the false negatives in `block`, and return its number of rankings."""
        gained, holdout = self.holdout.gained, self.holdout
        _record_ranks(
            block.columns.astype(np.int64), block.genes, block.candidate_counts.astype(np.int64),
            gained.indptr.astype(np.int64), gained.indices.astype(np.int64),
            holdout.is_retained, holdout.gene_weights,
            self.ranks, self.weighted_ranks,
        )  # fmt: skip
        return len(block.columns)

    def compute_curves(self, list_sizes: Array, *, bias_controlled: bool = False) -> Array:
        """Return the false negatives among the top `list_sizes` genes, as columns x sizes.

        `list_sizes` is a vector, or columns x sizes. With `bias_controlled`, it is measured in
        gene weights.
        """
        gained = self.holdout.gained
        if list_sizes.ndim == 2:
            list_sizes = np.repeat(list_sizes, self.holdout.gain_counts, axis=0)
        is_listed = (self.weighted_ranks if bias_controlled else self.ranks)[:, None] <= list_sizes
        ones = np.ones(gained.nnz, np.int32)
        shape = (gained.shape[0], gained.nnz)
        return sparse.csr_array((ones, np.arange(gained.nnz), gained.indptr), shape) @ is_listed


def compute_error_ranks(
    method: Method,
    holdout: Holdout,
    columns: Array,
    advance: Callable[[int], None] = lambda ranking_count: None,
) -> ErrorRanks:
    """Rank `columns` with `method`, which must have been fitted on the earlier release."""
    errors = ErrorRanks.create_unranked(holdout)
    _ = holdout.gene_weights  # cache it before the threads start
    for ranking_count in rank_columns(method, holdout.positives, columns, errors.record_block):
        advance(ranking_count)
    return errors


def compute_random_curves(
    holdout: Holdout, list_sizes: Array, *, bias_controlled: bool = False
) -> Array:
    """Return the exact expected false negatives of a random ranking, as columns x sizes."""
    pool_sizes = holdout.candidate_counts
    if bias_controlled:
        pool_sizes = holdout.gene_weights.sum() - holdout.positives @ holdout.gene_weights
    listed_fractions = np.minimum(list_sizes / np.maximum(pool_sizes, 1e-9)[:, None], 1)
    return holdout.gain_counts[:, None] * listed_fractions


@compile_kernel()
def _record_ranks(
    columns: Array, genes: Array, candidate_counts: Array, indptr: Array, gained: Array,
    is_retained: Array, gene_weights: Array, ranks: Array, weighted_ranks: Array,
) -> None:  # fmt: skip
    offset_by_gene = np.full(len(is_retained), -1, np.int32)
    for row, column in enumerate(columns):
        for offset in range(indptr[column], indptr[column + 1]):
            offset_by_gene[gained[offset]] = offset
        rank, weighted_rank = 0, 0.0
        for gene in genes[row, : candidate_counts[row]]:
            rank += is_retained[gene]
            weighted_rank += gene_weights[gene]
            gain_offset = offset_by_gene[gene]
            if gain_offset >= 0:
                ranks[gain_offset], weighted_ranks[gain_offset] = rank, weighted_rank
        for offset in range(indptr[column], indptr[column + 1]):
            offset_by_gene[gained[offset]] = -1
