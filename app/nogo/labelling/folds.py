"""Deal genes into folds, so that even a rare term's few positives are spread over them."""

import numpy as np

from nogo.arrays import Array, Sparse, build_boolean_matrix
from nogo.compiling import compile_kernel

# How much equal sizes of the folds matter, against the balance of one gene's terms.
SIZE_WEIGHT = 0.003


def deal(terms: Sparse, groups: Array, folds: int, seed: int) -> Array:
    """By gene, from genes x terms and each gene's group, numbered from 0."""
    members = build_boolean_matrix(groups, np.arange(len(groups)), (groups.max() + 1, len(groups)))
    counts, sizes = (members.astype(np.float64) @ terms).tocsr(), np.diff(members.indptr)
    totals = counts.sum(axis=0)
    rarity = np.where(totals > 1, 1 / np.maximum(totals, 1), 0)
    # Those that are hardest to place go first: large groups, and then genes with rare terms.
    random = np.random.RandomState(seed)
    order = np.lexsort((-(counts @ rarity) * random.uniform(0.5, 1, len(sizes)), -sizes))
    arrays = counts.indptr.astype(np.int64), counts.indices.astype(np.int64), counts.data
    return _deal(order, sizes.astype(np.int64), *arrays, rarity, folds)[groups]


@compile_kernel()
def _deal(
    order: Array,
    sizes: Array,
    starts: Array,
    terms: Array,
    counts: Array,
    rarity: Array,
    folds: int,
) -> Array:
    """Each group goes where the least of its terms, and the fewest genes, have gone so far."""
    held, filled = np.zeros((len(rarity), folds)), np.zeros(folds)
    chosen = np.empty(len(order), np.int64)
    for group in order:
        cost = filled * (SIZE_WEIGHT * sizes[group])
        for at in range(starts[group], starts[group + 1]):
            for fold in range(folds):
                cost[fold] += held[terms[at], fold] * counts[at] * rarity[terms[at]]
        chosen[group] = fold = cost.argmin()
        filled[fold] += sizes[group]
        for at in range(starts[group], starts[group + 1]):
            held[terms[at], fold] += counts[at]
    return chosen
