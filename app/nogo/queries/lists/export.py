"""Many terms' negatives, one term at a time, in constant memory."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.go.vocabulary import BRANCHES
from nogo.queries.base import Query
from nogo.queries.options.declaration import option
from nogo.queries.options.filters import FilterOptions, GeneFilter
from nogo.queries.options.shared import SIZE_HELP, MethodOption, RiskLimitOptions, TermColumnOptions
from nogo.queries.options.types import NAMES, SIZE, TEXT, Names, Size
from nogo.queries.requested_terms import resolve_terms
from nogo.queries.schemas import describe_release
from nogo.release.rankings import filter_ranking, iter_term_rankings
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_branch
from nogo.store.ranking_format import Ranking

LICENCE = "Derived from the Gene Ontology, CC BY 4.0"


@dataclass(frozen=True)
class ExportPlan:
    release: Release
    method: str
    columns: list[int]
    query: "ExportQuery"
    gene_filter: GeneFilter
    term_notes: list[str]  # on the terms that could not be used
    safest_half_only: bool = False

    @property
    def notes(self) -> list[str]:
        return self.term_notes + self.gene_filter.notes

    @property
    def size_limit(self) -> Size | None:
        return None if self.query.n == "all" else self.query.n

    def to_matrix_plan(self) -> "ExportPlan":
        """A whole ranking is no set of negatives, so without `n` a matrix takes the safest half."""
        return replace(self, safest_half_only=self.query.n is None)

    def iter_rankings(self) -> Iterator[tuple[int, Ranking]]:
        """Yield each column with its negatives."""
        sizes, depths = self._bounds
        length = int((depths if self.gene_filter.is_active else np.minimum(sizes, depths)).max())
        rankings = iter_term_rankings(self.release, self.method, self.columns, max(length, 1))
        for column, ranking, size, depth in zip(self.columns, rankings, sizes, depths, strict=True):
            mask = self.gene_filter.get_mask(self.release, column)
            yield column, filter_ranking(ranking, mask, size, depth)

    def count_negatives(self) -> Array:
        """Return each term's count, if possible without reading a ranking."""
        limits_depth = self.safest_half_only or self.query.max_risk is not None
        if self.gene_filter.is_active and limits_depth:
            return np.array([len(ranking.genes) for _, ranking in self.iter_rankings()])
        return np.minimum(*self._bounds)

    @property
    def max_row_count(self) -> int:
        return int(np.minimum(*self._bounds).sum())

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        """By term, the most genes to list, and the depth in its ranking at which the list ends."""

        @cache
        def compute_depth(positive_count: int) -> int:
            return self.query.compute_max_depth(
                self.method,
                positive_count,
                release.gene_count,
                safest_half_only=self.safest_half_only,
            )

        release = self.release
        counts = self.gene_filter.count_candidates(release, np.array(self.columns)).tolist()
        sizes = [self.query.resolve_size(count, default=count) for count in counts]
        depths = list(map(compute_depth, release.terms.sizes[self.columns].tolist()))
        return np.array(sizes), np.array(depths)

    @property
    def name_tags(self) -> list[str]:
        """Short words that distinguish this file from others of its release and method."""
        query, gene_filter = self.query, self.gene_filter
        tags = [BRANCHES[find_branch(query.branch)]] if query.branch else []
        if query.terms is not None:
            tags.append(f"{len(self.columns)}terms_{_hash_value(self.columns)}")
        if self.size_limit or self.safest_half_only:
            tags.append(f"top{query.n}".replace("%", "pc") if self.size_limit else "safesthalf")
        tags += [] if query.max_risk is None else [f"risk{query.max_risk:g}"]
        tags += ["known"] if gene_filter.known_in_branch else []
        if gene_filter.mask is not None:
            genes = np.flatnonzero(gene_filter.mask).tolist()
            tags.append(f"{len(genes)}genes_{_hash_value([genes, gene_filter.input_names])}")
        return tags

    @property
    def provenance(self) -> dict[str, Any]:
        summary, reports = self.release.summary, self.gene_filter.match_reports
        return {
            **describe_release(self.release),
            "method": self.method,
            "n": self.size_limit or ("safest half" if self.safest_half_only else "all"),
            "max_risk": self.query.max_risk,
            "terms": len(self.columns),
            "branch": self.query.branch and BRANCHES[find_branch(self.query.branch)],
            "left_out": self.term_notes,
            "known_in_branch": self.gene_filter.known_in_branch,
            "filters": {name: report["matched"] for name, report in reports.items()},
            "doi": summary.doi,
            "inputs": [
                {"role": file.role, "file": file.file, "date": file.date, "sha256": file.sha256}
                for file in self.release.list_inputs()
            ],
            "version": summary.version,
            "licence": LICENCE,
        }


def _hash_value(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:6]


class ExportQuery(
    FilterOptions, TermColumnOptions, RiskLimitOptions, MethodOption, Query[ExportPlan]
):
    """Write many terms' negatives as one file."""

    n: Size | None = option(
        SIZE,
        SIZE_HELP.format("all, or for a matrix the safest half"),
        default=None,
        example=5,
        kw_only=False,
    )
    branch: str | None = option(TEXT, "Only BP, MF or CC.", default=None)
    terms: Names | None = option(NAMES, "Only these GO ids.", default=None, example=["GO:0003723"])

    def execute(self, release: Release) -> ExportPlan:
        """Validate everything now, since a stream that has started cannot report an error."""
        columns: Iterable[int] = range(release.summary.terms)
        notes = []
        if self.terms is not None:
            terms = resolve_terms([release], list(dict.fromkeys(filter(None, self.read_terms()))))
            columns = dict.fromkeys(column for column in terms.columns[0].tolist() if column >= 0)
            notes = [f"Left out. {note}" for note in terms.notes]
        if self.branch:
            in_branch = (release.terms.branches == find_branch(self.branch)).tolist()
            columns = (column for column in columns if in_branch[column])
        method, gene_filter = release.resolve_method(self.method), self.build_filter(release)
        if not (columns := list(columns)):
            raise InputError(f"No term is left to export. Give GO ids of the branch {self.branch}.")
        safest_half_only = self.n is None and self.max_risk is not None
        return ExportPlan(release, method, columns, self, gene_filter, notes, safest_half_only)
