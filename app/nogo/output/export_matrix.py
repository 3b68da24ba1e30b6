"""Stream an export as a sparse genes x terms matrix of +1, -1 and 0, in SciPy's .npz format."""

import json
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from nogo.arrays import Array, get_row_indices
from nogo.output.chunks import group_chunks
from nogo.output.npz import iter_array, iter_npy, iter_npz
from nogo.queries.lists.export import ExportPlan


def iter_matrix_chunks(plan: ExportPlan, *, consistent: bool) -> Iterator[bytes]:
    """The format is CSC, with each column's positives first. Its labels are extra arrays."""
    plan = plan.to_matrix_plan()
    return group_chunks(_iter_consistent_chunks(plan) if consistent else _iter_plain_chunks(plan))


def _iter_plain_chunks(plan: ExportPlan) -> Iterator[bytes]:
    negatives = (ranking.genes for _, ranking in plan.iter_rankings())
    yield from iter_npz(_iter_members(plan, plan.count_negatives(), negatives, consistent=False))


def _iter_consistent_chunks(plan: ExportPlan) -> Iterator[bytes]:
    """A gene is a negative for a column if it is one for that or for an exported ancestor."""
    release = plan.release
    bitsets: dict[int, Array] = {}
    for column, ranking in plan.iter_rankings():
        is_negative = np.zeros(release.gene_count, bool)
        is_negative[ranking.genes] = True
        bitsets[column] = np.packbits(is_negative)
        yield b""  # nothing can be written until every ranking has been read
    parents = {
        c: get_row_indices(release.parents, c).tolist() for c in range(release.summary.terms)
    }
    for column in TopologicalSorter(parents).static_order():
        for parent in parents.get(column, ()):
            if parent in bitsets:
                bitsets[column] = bitsets.get(column, 0) | bitsets[parent]
    counts = np.array([np.bitwise_count(bitsets[column]).sum() for column in plan.columns], int)
    negatives = (np.flatnonzero(np.unpackbits(bitsets[column])) for column in plan.columns)
    yield from iter_npz(_iter_members(plan, counts, negatives, consistent=True))


def _iter_members(
    plan: ExportPlan, negative_counts: Array, negatives: Iterable[Array], *, consistent: bool
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Yield the name and the .npy content of each array of the archive."""
    release, gene_filter = plan.release, plan.gene_filter
    mask = np.ones(release.gene_count, bool) if gene_filter.mask is None else gene_filter.mask
    genes, row_indices = np.flatnonzero(mask).tolist(), (mask.cumsum() - 1).astype("<i4")
    positive_counts = (release.positives @ mask.astype(int))[plan.columns]
    offsets = np.append(0, (positive_counts + negative_counts).cumsum())

    def iter_indices() -> Iterator[bytes]:
        for column, column_negatives in zip(plan.columns, negatives, strict=True):
            positives = get_row_indices(release.positives, column)
            yield row_indices[np.append(positives[mask[positives]], column_negatives)].tobytes()

    counts = zip(positive_counts.tolist(), negative_counts.tolist(), strict=True)
    signs = (b"\x01" * plus_count + b"\xff" * minus_count for plus_count, minus_count in counts)
    yield "indices", iter_npy("<i4", (int(offsets[-1]),), iter_indices())
    yield "data", iter_npy("|i1", (int(offsets[-1]),), signs)
    gene_table = release.genes.tabulate_genes(genes)
    small_arrays: dict[str, Any] = {
        "indptr": offsets,
        "format": b"csc",
        "shape": (len(genes), len(plan.columns)),
        "_is_array": True,
        "genes": gene_table["id"],
        "symbols": gene_table["symbol"],
        "terms": [release.terms.ids[column] for column in plan.columns],
        "provenance": json.dumps(plan.provenance | {"consistent": consistent}),
    }
    if inputs := gene_filter.get_input_column(genes):
        small_arrays["inputs"] = inputs["input"]
    for name, value in small_arrays.items():
        yield name, iter_array(value)
