"""The ranked negatives of a term."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, cast

import numpy as np

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.queries import schemas
from nogo.queries.base import Query, Result
from nogo.queries.lists.gain_rate import get_gain_rate
from nogo.queries.options.declaration import option
from nogo.queries.options.filters import FilterOptions, GeneFilter
from nogo.queries.options.shared import DEFAULT_SIZE, MethodOption, RiskLimitOptions, TermOption
from nogo.queries.options.types import NON_NEGATIVE
from nogo.queries.schemas import Doc
from nogo.release.rankings import estimate_ranking_cost, filter_ranking, get_term_ranking
from nogo.release.release import Release
from nogo.resolution.genes.lists import describe_unresolved
from nogo.resolution.terms.ids import find_term
from nogo.store.ranking_format import Ranking
from nogo.validation.risk import compute_risks

PREFETCH_FACTOR = 4


class ListMetadata(schemas.ReleaseMetadata, schemas.FilterMetadata):
    method: schemas.Method
    term: Annotated[schemas.Term | None, Doc("The term that this is about.")]
    positives: schemas.PositiveCount
    total: Annotated[int, Doc("The length of the whole list, after any filter.")]


class RankedGene(schemas.ListedGene):
    rank: schemas.Rank
    score: schemas.Score
    risk: schemas.Risk
    terms: Annotated[int, Doc("How many terms the gene has.")]
    known_in_branch: Annotated[bool | None, Doc("Whether it has any term of the term's branch.")]


class NegativesResult(ListMetadata):
    negatives: Annotated[list[RankedGene], Doc("The safest negatives, the safest first.")]


@dataclass(frozen=True)
class RankedList:
    release: Release
    method: str
    column: int | None
    positive_count: int
    ranking: Ranking
    gene_filter: GeneFilter
    rows_key: str = "negatives"
    match_report: dict[str, Any] = field(default_factory=dict)  # of custom positives
    unlisted_positive_count: int = 0  # the genes that have the term and are not custom positives

    @property
    def metadata(self) -> ListMetadata:
        release, column = self.release, self.column
        metadata = {
            **schemas.describe_release(release),
            "method": self.method,
            "term": None if column is None else schemas.describe_term(release, column),
            "positives": self.positive_count,
            "total": self.ranking.candidate_count,
        }
        return cast(ListMetadata, {**metadata, **self.match_report, **self.gene_filter.metadata})

    @cached_property
    def risks(self) -> Array:
        positive_count = self.positive_count + self.unlisted_positive_count
        return compute_risks(
            self.method, positive_count, self.release.gene_count, self.ranking.rank_indices
        )

    @property
    def notes(self) -> list[str]:
        problems = describe_unresolved(self.match_report) if self.match_report else []
        return problems + self.gene_filter.notes


class ListQuery(FilterOptions, RiskLimitOptions, MethodOption, TermOption, Query[Result]):
    max_errors: float | None = option(
        NON_NEGATIVE,
        "Take the longest list with at most this many expected errors, within the safest half.",
        default=None,
    )

    def estimate_cost(self, release: Release) -> float:
        column, method = find_term(release, self.term), release.resolve_method(self.method)
        ranking_cost = estimate_ranking_cost(release, method, column)
        return (
            super().estimate_cost(release)
            + ranking_cost
            + self._resolve_max_size(release.gene_count)
        )

    def select_negatives(self, release: Release, ranking: Ranking | None = None) -> RankedList:
        """A caller that already has the term's whole `ranking` can pass it, to save a read."""
        column, method = find_term(release, self.term), release.resolve_method(self.method)
        gene_filter, positive_count = self.build_filter(release), int(release.terms.sizes[column])
        safest_half_only = self.n is None or self.max_errors is not None
        depth = self.compute_max_depth(
            method, positive_count, release.gene_count, safest_half_only=safest_half_only
        )
        total = int(gene_filter.count_candidates(release, np.array([column]))[0])
        size = self._resolve_max_size(total)
        if ranking is None:
            top = _read_top(release, method, column, gene_filter, size, depth)
        else:
            top = filter_ranking(ranking, gene_filter.get_mask(release, column), size, depth)
        top = replace(top, candidate_count=total)
        ranked = RankedList(release, method, column, positive_count, top, gene_filter)
        return ranked if self.max_errors is None else _truncate(ranked, column, self.max_errors)

    def _resolve_max_size(self, candidate_count: int) -> int:
        default = DEFAULT_SIZE if self.max_errors is None else candidate_count
        return self.resolve_size(candidate_count, default)


class NegativesQuery(ListQuery[RankedList]):
    """List the genes least likely to have a term, the safest first."""

    schema = NegativesResult

    def execute(self, release: Release) -> RankedList:
        return self.select_negatives(release)


def _read_top(
    release: Release, method: str, column: int, gene_filter: GeneFilter, size: int, depth: int
) -> Ranking:
    """Return the first `size` genes above `depth` that pass the filter, reading few others."""

    def read_prefix(length: int) -> Ranking:
        return filter_ranking(
            get_term_ranking(release, method, column, max(length, 1)), mask, size, depth
        )

    mask = gene_filter.get_mask(release, column)
    if mask is None:
        return read_prefix(min(size, depth))
    if gene_filter.mask is None:  # most genes are known in a branch
        top = read_prefix(min(PREFETCH_FACTOR * size, depth))
        if len(top.genes) == size or PREFETCH_FACTOR * size >= depth:
            return top
    return read_prefix(depth)


def _truncate(ranked: RankedList, column: int, max_errors: float) -> RankedList:
    """Return the longest prefix of `ranked` with at most `max_errors` expected errors."""
    release = ranked.release
    if (gain_rate := get_gain_rate(release, column)) is None:
        raise InputError(
            f"{release.organism} {release.name} has no holdout to show how fast its genes gain "
            "terms, so errors cannot be counted. Limit the list with `max_risk` instead."
        )
    size = int(np.searchsorted((gain_rate * ranked.risks).cumsum(), max_errors, side="right"))
    return replace(ranked, ranking=ranked.ranking.take_top(size))
