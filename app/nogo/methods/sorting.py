"""Sort a method's scores into rankings, one block of gene sets at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.compiling import compile_kernel
from nogo.methods.interface import Method
from nogo.parallel import map_parallel

BLOCK_SIZE = 64
Result = TypeVar("Result")


@dataclass(frozen=True)
class RankingBlock:
    """One ranking per row. Only the first `candidate_counts[row]` entries of a row are valid."""

    columns: Array
    genes: Array  # uint32: the candidates, safest first, ties in the matrix's order of genes
    scores: Array
    candidate_counts: Array


def rank_block(method: Method, positives: Sparse, columns: Array) -> RankingBlock:
    block = sort_scores(method.score(positives, columns), positives, columns)
    method.reorder(block.genes, block.candidate_counts)
    return block


def sort_scores(scores: Array, positives: Sparse, columns: Array) -> RankingBlock:
    """Rank the float32 sets x genes `scores`, which are overwritten."""
    scores = np.ascontiguousarray(scores, np.float32)
    genes = np.empty(scores.shape, np.uint32)
    indptr, indices = positives.indptr.astype(np.int64), positives.indices.astype(np.uint32)
    _radix_sort(scores.view(np.uint32), indptr, indices, genes)
    return RankingBlock(columns, genes, scores, scores.shape[1] - np.diff(indptr))


def rank_columns(
    method: Method,
    positives: Sparse,
    columns: Array,
    process_block: Callable[[RankingBlock], Result],
) -> Iterator[Result]:
    """Rank the rows `columns` of `positives` on all cores, and yield `process_block(block)`."""
    blocks = (columns[start : start + BLOCK_SIZE] for start in range(0, len(columns), BLOCK_SIZE))
    return map_parallel(
        lambda rows: process_block(rank_block(method, positives[rows], rows)), blocks
    )


@compile_kernel()
def _radix_sort(bits: Array, indptr: Array, positives: Array, genes: Array) -> None:
    """Stably sort each row of floats by its `bits`, in three passes, with the positives last."""
    gene_count = bits.shape[1]
    sign_bit, all_ones, digit_mask = np.uint32(1 << 31), np.uint32(0xFFFFFFFF), np.uint32(2047)
    items, scratch = np.empty(gene_count, np.uint64), np.empty(gene_count, np.uint64)
    offsets = np.empty((3, 2048), np.uint32)
    for row in range(len(bits)):
        keys, order = bits[row], genes[row]
        for gene in range(gene_count):  # unsigned keys in the floats' order, with -0 equal to 0
            key = keys[gene]
            keys[gene] = key ^ all_ones if key > sign_bit else key | sign_bit
        for gene in positives[indptr[row] : indptr[row + 1]]:
            keys[gene] = all_ones
        offsets[:] = 0
        for key in keys:
            offsets[0, key & digit_mask] += 1
            offsets[1, (key >> np.uint32(11)) & digit_mask] += 1
            offsets[2, key >> np.uint32(22)] += 1
        for counts in offsets:
            running_sum = np.uint32(0)
            for bucket in range(2048):
                counts[bucket], running_sum = running_sum, np.uint32(running_sum + counts[bucket])
        for gene in range(gene_count):
            digit = keys[gene] & digit_mask
            offset = offsets[0, digit]
            offsets[0, digit] = offset + 1
            items[offset] = (np.uint64(keys[gene]) << np.uint64(32)) | np.uint64(gene)
        for item in items:
            digit = (item >> np.uint64(43)) & digit_mask
            offset = offsets[1, digit]
            offsets[1, digit] = offset + 1
            scratch[offset] = item
        for item in scratch:
            digit = item >> np.uint64(54)
            offset = offsets[2, digit]
            offsets[2, digit] = offset + 1
            items[offset] = item
        for index in range(gene_count):
            key = np.uint32(items[index] >> np.uint64(32))
            order[index] = np.uint32(items[index])
            keys[index] = key ^ sign_bit if key >= sign_bit else key ^ all_ones
