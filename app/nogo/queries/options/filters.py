"""Restrict a list to some genes, before its length is counted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.go.vocabulary import BRANCHES
from nogo.queries.options.declaration import option
from nogo.queries.options.shared import GeneColumnOption
from nogo.queries.options.types import FLAG, NAMES, Names
from nogo.queries.schemas import FilterMetadata
from nogo.release.release import Release
from nogo.resolution.genes import id_types
from nogo.resolution.genes.index import load_gene_index
from nogo.resolution.genes.lists import GeneList, describe_unresolved


@dataclass(frozen=True)
class GeneFilter:
    mask: Array | None  # by gene, whether `genes` and `exclude` admit it; None admits all
    known_in_branch: bool
    match_reports: dict[str, Any] = field(default_factory=dict)  # by option name
    input_names: dict[int, str] = field(default_factory=dict)  # by gene, its name in `genes`

    @property
    def is_active(self) -> bool:
        return self.mask is not None or self.known_in_branch

    def get_mask(self, release: Release, column: int | None) -> Array | None:
        """Return, by gene, whether it may be listed for the term `column`, or None if all may."""
        if not self.known_in_branch:
            return self.mask
        if column is None:
            raise InputError("`known_in_branch` needs a term, whose branch it refers to.")
        is_known = release.genes.known[release.terms.branches[column]]
        return is_known if self.mask is None else is_known & self.mask

    def exclude_genes(self, release: Release, column: int | None, genes: Iterable[int]) -> Array:
        """Return a copy of `get_mask` in which `genes` are false."""
        mask = self.get_mask(release, column)
        mask = np.ones(release.gene_count, bool) if mask is None else mask.copy()
        mask[[gene for gene in genes if gene < release.gene_count]] = False
        return mask

    def count_candidates(self, release: Release, columns: Array) -> Array:
        """Return the length of each column's filtered ranking, without reading the rankings."""
        terms, mask = release.terms, self.mask
        if not self.known_in_branch:
            gene_counts = np.array(release.gene_count if mask is None else np.count_nonzero(mask))
        elif mask is None:
            by_branch = np.array([release.summary.branches[name]["genes"] for name in BRANCHES])
            gene_counts = by_branch[terms.branches[columns]]
        else:
            by_branch = np.count_nonzero(release.genes.known & mask, axis=1)
            gene_counts = by_branch[terms.branches[columns]]
        # A positive is always known in its term's branch.
        if mask is None:
            return gene_counts - terms.sizes[columns]
        return gene_counts - release.positives[columns] @ mask.astype(np.int32)

    def get_input_column(self, genes: list[int]) -> dict[str, list[Any]]:
        """Return the column `input`, with the caller's names, if the option `genes` was given."""
        return {"input": [self.input_names[gene] for gene in genes]} if self.input_names else {}

    @property
    def metadata(self) -> FilterMetadata:
        return {"filters": self.match_reports} if self.match_reports else {}

    @property
    def notes(self) -> list[str]:
        return [
            f"In `{option_name}`: {problem}"
            for option_name, report in self.match_reports.items()
            for problem in describe_unresolved(report)
        ]


class FilterOptions(GeneColumnOption):
    """Every list, training set and bulk file takes these."""

    genes: Names | None = option(
        NAMES, "List only these genes, each with your name for it as input.", default=None
    )
    exclude: Names | None = option(NAMES, "List none of these genes.", default=None)
    known_in_branch: bool = option(
        FLAG, "List only genes annotated in the term's branch.", default=False
    )

    def build_filter(self, release: Release) -> GeneFilter:
        """An ambiguous name admits no gene in `genes`, and excludes all its genes in `exclude`."""
        if self.genes is None and self.exclude is None:
            return GeneFilter(None, self.known_in_branch)
        reports, input_names = {}, {}
        mask = np.full(len(release.genes.ids), self.genes is None)
        if self.genes is not None:
            included = self.read_genes(load_gene_index(release), "genes")
            included.require_matches()
            reports["genes"], input_names = included.report, included.genes
            mask[list(included.genes)] = True
        if self.exclude is not None:
            excluded = self.read_genes(load_gene_index(release), "exclude")
            if excluded.has_low_match_rate and _has_unsupported_ids(excluded):
                raise excluded.build_mismatch_error()
            reports["exclude"] = excluded.report
            mask[[*excluded.genes, *excluded.possible_genes]] = False
        return GeneFilter(mask[: release.gene_count], self.known_in_branch, reports, input_names)


def _has_unsupported_ids(genes: GeneList) -> bool:
    """A few unknown names may be those of genes that GO does not annotate, which is harmless."""
    unknown_names = genes.report["unknown"]
    id_type = id_types.detect_id_type(unknown_names)
    is_unknown_type = id_type is not None and not id_types.is_indexed_id_type(id_type, genes.index)
    return len(unknown_names) >= 20 or is_unknown_type
