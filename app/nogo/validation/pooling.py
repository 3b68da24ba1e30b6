"""Mean error curves of similar terms, for a term that has no curve of its own."""

import numpy as np

from nogo.arrays import Array

CURVE_PERCENTS = (
    0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10, 12.5, 15, 17.5, 20,
    25, 30, 40, 50, 60, 70, 80, 90, 100,
)  # fmt: skip
SIZE_CLASSES = ("1-2", "3-10", "11-30", "31-100", "101-300", "over 300")
_CLASS_MAX_SIZES = (2, 10, 30, 100, 300)
MIN_POOLED_GAINS = 30


def get_size_class(sizes: Array) -> Array:
    return np.searchsorted(_CLASS_MAX_SIZES, sizes)


def select_pool_members(branches: Array, sizes: Array, is_live: Array, gains: Array) -> Array:
    """Return a branches x size classes x columns mask of the terms that each pool averages.

    Terms without gains are included, or the mean would be biased upwards. A pool with fewer than
    MIN_POOLED_GAINS is extended to all branches, and then to all sizes.
    """
    classes = get_size_class(sizes)
    members = np.empty((3, len(SIZE_CLASSES), len(sizes)), bool)
    for branch, class_index in np.ndindex(members.shape[:2]):
        in_class = is_live & (classes == class_index)
        pools = (in_class & (branches == branch), in_class)
        members[branch, class_index] = next(
            (pool for pool in pools if gains[pool].sum() >= MIN_POOLED_GAINS), is_live
        )
    return members


def compute_pool_moments(members: Array, curves: Array) -> Array:
    """Return the moments of `curves`, as branches x size classes x (mean, variance) x sizes."""
    weights = members / np.maximum(members.sum(axis=2, keepdims=True), 1)
    values = curves.astype(float)
    mean = np.einsum("bst,tn->bsn", weights, values)
    return np.stack([mean, np.einsum("bst,tn->bsn", weights, values**2) - mean**2], axis=2)
