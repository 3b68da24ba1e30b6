"""Negatives for a user's own positives."""

import math

import numpy as np

from nogo.arrays import build_boolean_csr, get_row_indices
from nogo.methods.interface import NO_TERM
from nogo.queries.base import Query, to_records
from nogo.queries.lists.negatives import NegativesResult, RankedList
from nogo.queries.options.declaration import Options, option
from nogo.queries.options.filters import FilterOptions
from nogo.queries.options.shared import MethodOption, RiskLimitOptions
from nogo.queries.options.types import NAMES, TEXT, Names
from nogo.queries.records.resolve import ResolveResult
from nogo.release.rankings import filter_ranking, rank_gene_sets
from nogo.release.release import Release
from nogo.resolution.genes.index import load_gene_index
from nogo.resolution.terms.ids import find_term
from nogo.store.ranking_format import Ranking


class CustomNegativesResult(ResolveResult, NegativesResult):
    pass


class _PositivesOptions(Options):
    positives: Names = option(
        NAMES, "Ids, symbols or synonyms.", example=["TP53", "MDM2", "CDKN1A"], kw_only=False
    )
    term: str | None = option(
        TEXT, "The GO term that they stand for, if any. Its genes are never listed.", default=None
    )


class CustomNegativesQuery(
    FilterOptions, RiskLimitOptions, MethodOption, _PositivesOptions, Query[RankedList]
):
    """List negatives for your own positives. Names that cannot be used are reported."""

    schema = CustomNegativesResult

    def estimate_cost(self, release: Release) -> float:
        return math.inf  # every gene must be scored

    def execute(self, release: Release) -> RankedList:
        column = find_term(release, self.term) if self.term else None
        method, gene_filter = release.resolve_method(self.method), self.build_filter(release)
        gene_list = self.read_genes(load_gene_index(release), "positives")
        gene_list.require_matches()
        genes = np.array(
            sorted(gene for gene in gene_list.genes if gene < release.gene_count), np.int32
        )
        # An unresolved name may mean a positive.
        mask = gene_filter.exclude_genes(release, column, gene_list.possible_genes)
        positives = build_boolean_csr(
            np.array([0, len(genes)], np.int32), genes, release.gene_count
        )
        columns = np.array([NO_TERM if column is None else column])
        ranking = rank_gene_sets(release, method, positives, columns)[0]
        if column is not None:  # a gene that has the term is no candidate
            keep_mask = ~np.isin(ranking.genes, get_row_indices(release.positives, column))
            kept_genes = ranking.genes[keep_mask]
            ranking = Ranking(kept_genes, ranking.codes[keep_mask], len(kept_genes))
        positive_count = release.gene_count - ranking.candidate_count
        depth = self.compute_max_depth(
            method, positive_count, release.gene_count, safest_half_only=self.n is None
        )
        return RankedList(
            release,
            method,
            column,
            len(genes),
            filter_ranking(ranking, mask, self.resolve_size(int(mask[ranking.genes].sum())), depth),
            gene_filter,
            match_report=gene_list.report | {"resolved": to_records(gene_list.build_entry_table())},
            unlisted_positive_count=positive_count - len(genes),
        )
