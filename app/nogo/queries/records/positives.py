"""The genes that have a term."""

import math
from typing import Annotated

from nogo.arrays import get_row_indices
from nogo.labelling.evidence import codes_of_positives, counted_positives
from nogo.queries import schemas
from nogo.queries.base import Query, Table
from nogo.queries.options.filters import FilterOptions
from nogo.queries.options.shared import EvidenceOption, TermOption
from nogo.queries.schemas import Doc
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_term


class PositiveGene(schemas.ListedGene):
    evidence: Annotated[str | None, Doc("Its codes for the term and those below.", "IDA,IEA")]


class PositivesMetadata(schemas.TermMetadata, schemas.FilterMetadata):
    total: Annotated[int, Doc("How many there are.")]


class PositivesResult(PositivesMetadata):
    positives: Annotated[list[PositiveGene], Doc("The term's genes, in order of symbol.")]


class PositivesQuery(EvidenceOption, FilterOptions, TermOption, Query[Table[PositivesMetadata]]):
    """List the genes that have a term, in order of symbol, with their evidence codes."""

    schema = PositivesResult

    def estimate_cost(self, release: Release) -> float:
        if self.evidence:  # the annotations may have to be propagated again
            return math.inf
        return super().estimate_cost(release) + release.terms.sizes[find_term(release, self.term)]

    def execute(self, release: Release, limit: int | None = None) -> Table[PositivesMetadata]:
        column, gene_filter = find_term(release, self.term), self.build_filter(release)
        positives = get_row_indices(counted_positives(release, self.evidence), column)
        if gene_filter.mask is not None:
            positives = positives[gene_filter.mask[positives]]
        genes = sorted(positives.tolist(), key=release.genes.symbols.__getitem__)[:limit]
        metadata: PositivesMetadata = {
            **schemas.describe_release(release),
            "term": schemas.describe_term(release, column),
            "total": len(positives),
            **gene_filter.metadata,
        }
        evidence = {"evidence": codes_of_positives(release, column, genes)}
        columns = (
            release.genes.tabulate_genes(genes) | evidence | gene_filter.get_input_column(genes)
        )
        return Table(metadata, "positives", columns, gene_filter.notes)
