"""Compute the transitive closure of an ontology's links, within limits far above GO's size."""

from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nogo.arrays import Sparse
from nogo.errors import InputError

MAX_DEPTH = 100
MAX_ANCESTORS = 2000  # of one term
MAX_PAIRS = 30_000_000  # of a term and an ancestor


def find_ancestors(path: Path, parents: Sparse, ids: list[str]) -> Sparse:
    """Return a boolean terms x terms matrix in which a row holds a term and its ancestors."""
    _check_acyclic(path, parents, ids)
    closure = frontier = sparse.eye_array(len(ids), dtype=bool, format="csr")
    for _ in range(MAX_DEPTH + 1):
        # This bounds the next step's size, and so is checked before the step takes any memory.
        next_count = (parents @ np.diff(frontier.indptr).astype(np.int64)).sum()
        if closure.nnz + next_count > MAX_PAIRS:
            raise build_size_error(path, f"{MAX_PAIRS:,} links from a term to its ancestors")
        frontier = (parents @ frontier).sorted_indices() > closure
        if not frontier.nnz:
            return closure
        closure = closure + frontier
        if np.diff(closure.indptr).max() > MAX_ANCESTORS:
            raise build_size_error(path, f"{MAX_ANCESTORS:,} ancestors above one term")
    raise build_size_error(path, f"{MAX_DEPTH} levels")


def build_size_error(path: Path, limit: str) -> InputError:
    return InputError(
        f"{path} has more than {limit}, which is far beyond GO. Is it the right file?"
    )


def _check_acyclic(path: Path, parents: Sparse, ids: list[str]) -> None:
    _, component = connected_components(parents, connection="strong")
    cyclic_terms = np.flatnonzero(np.bincount(component)[component] > 1)
    if len(cyclic_terms):
        raise InputError(
            f"{path} has a cycle through {', '.join(ids[term] for term in cyclic_terms[:10])}. "
            "Use another release of the ontology."
        )
