"""One or several organisms, whose genes are found through one index."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nogo.arrays import Array
from nogo.release.contents import GeneNames, Genes, OtherNames
from nogo.release.release import Release
from nogo.resolution.genes.index import GeneIndex, load_gene_index, load_other_names


class JointIndex:
    """A name that two of them use is ambiguous, unless letter case tells their symbols apart."""

    def __init__(self, releases: Sequence[Release]) -> None:
        self.releases = list(releases)
        first, *others = releases
        self.index = (
            first.get_derived(_build_joint_index, *others) if others else load_gene_index(first)
        )
        # For each gene of `index`: the index of its release, and its index in that release.
        self.release_indices, self.genes = _order_genes(releases)

    def split_by_release(self, genes: Array) -> list[tuple[Release, Array, Array]]:
        """Return each release, the indices of its genes in `genes`, and their indices in it."""
        release_indices = np.where(genes >= 0, self.release_indices[np.maximum(genes, 0)], -1)
        parts = [
            (r, np.flatnonzero(release_indices == release_index))
            for release_index, r in enumerate(self.releases)
        ]
        return [(release, indices, self.genes[genes[indices]]) for release, indices in parts]


def _order_genes(releases: Sequence[Release]) -> tuple[Array, Array]:
    """Return each joint gene's release and its index there. Annotated genes come first."""
    parts = [np.arange(r.gene_count) for r in releases]
    parts += [np.arange(r.gene_count, len(r.genes.ids)) for r in releases]
    release_indices = np.arange(len(parts)) % len(releases)
    return release_indices.repeat(list(map(len, parts))), np.concatenate(parts)


def _build_joint_index(*releases: Release) -> GeneIndex:
    order = list(zip(*(part.tolist() for part in _order_genes(releases)), strict=True))

    def join_fields(contents: list[Any], *keys: str) -> list[list[str]]:
        fields = ([getattr(content, key, None) for content in contents] for key in keys)
        return [
            [
                field[release_index][gene] if field[release_index] else ""
                for release_index, gene in order
            ]
            for field in fields
        ]

    genes, names = [r.genes for r in releases], [r.get_content(GeneNames) for r in releases]
    ids, symbols = join_fields(genes, "ids", "symbols")
    counts = np.concatenate([part.term_counts for part in genes])
    return GeneIndex(
        " or ".join(release.organism for release in releases),
        Genes(ids, symbols, counts, np.hstack([part.known for part in genes])),
        GeneNames(*join_fields(names, "names", "ids", "synonyms")),
        OtherNames(
            *join_fields(list(map(load_other_names, releases)), "ids", "symbols", "synonyms")
        ),
    )
