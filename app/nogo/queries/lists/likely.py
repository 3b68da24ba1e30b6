"""The end of a term's ranking, in reverse."""

from typing import Annotated

import numpy as np

from nogo.arrays import get_row_indices
from nogo.labelling.denials import curated_negatives
from nogo.methods.interface import count_safest_half
from nogo.queries.base import Query
from nogo.queries.lists.negatives import ListMetadata, RankedGene, RankedList
from nogo.queries.options import shared
from nogo.queries.options.declaration import option
from nogo.queries.options.filters import FilterOptions, GeneFilter
from nogo.queries.options.types import SIZE, Size
from nogo.queries.schemas import Doc
from nogo.release.rankings import estimate_ranking_cost, filter_ranking, get_term_ranking
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_term
from nogo.store.ranking_format import Ranking


class LikelyResult(ListMetadata):
    likely: Annotated[list[RankedGene], Doc("The likeliest candidates, the likeliest first.")]


class LikelyQuery(
    FilterOptions, shared.SizeOption, shared.MethodOption, shared.TermOption, Query[RankedList]
):
    """List the candidates most likely to have a term, which should never be labelled negative.

    Genes that curators have said not to have it are left out.
    """

    schema = LikelyResult

    n: Size | None = option(
        SIZE,
        shared.SIZE_HELP.format(f"{shared.DEFAULT_SIZE}, and none from the safest half"),
        default=None,
        example=5,
        kw_only=False,
    )

    def estimate_cost(self, release: Release) -> float:
        column, method = find_term(release, self.term), release.resolve_method(self.method)
        ranking_cost = estimate_ranking_cost(release, method, column)
        return super().estimate_cost(release) + ranking_cost + self.resolve_size(release.gene_count)

    def execute(self, release: Release) -> RankedList:
        column, method = find_term(release, self.term), release.resolve_method(self.method)
        gene_filter = self.build_filter(release)
        return self.select_likely(release, gene_filter, get_term_ranking(release, method, column))

    def select_likely(
        self, release: Release, gene_filter: GeneFilter, ranking: Ranking
    ) -> RankedList:
        """Select from the term's whole `ranking`."""
        column, method = find_term(release, self.term), release.resolve_method(self.method)
        mask = gene_filter.exclude_genes(
            release, column, get_row_indices(curated_negatives(release), column)
        )
        size = self.resolve_size(int(np.count_nonzero(mask.take(ranking.genes))))
        depth = (
            ranking.candidate_count - count_safest_half(ranking.candidate_count)
            if self.n is None
            else None
        )
        reversed_ranking = Ranking(
            ranking.genes[::-1], ranking.codes[::-1], ranking.candidate_count
        )
        top = filter_ranking(reversed_ranking, mask, size, depth)
        top = Ranking(
            top.genes,
            top.codes,
            top.candidate_count,
            ranking.candidate_count - 1 - top.rank_indices,
        )
        positive_count = int(release.terms.sizes[column])
        return RankedList(release, method, column, positive_count, top, gene_filter, "likely")
