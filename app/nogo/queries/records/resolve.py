"""The gene that each name of a list means."""

from typing import Annotated, cast

from nogo.queries.base import Query, Table
from nogo.queries.options.declaration import option
from nogo.queries.options.shared import GeneColumnOption
from nogo.queries.options.types import NAMES, Names
from nogo.queries.schemas import Doc, MatchReport, ReleaseMetadata, Resolution, describe_release
from nogo.release.release import Release
from nogo.resolution.genes.index import load_gene_index


class ResolveMetadata(ReleaseMetadata, MatchReport):
    pass


class ResolveResult(ResolveMetadata):
    resolved: Annotated[list[Resolution], Doc("What each entry became, in order.")]


class ResolveQuery(GeneColumnOption, Query[Table[ResolveMetadata]]):
    """Say which gene each name means, with a row for each name, in order.

    The status is matched, unannotated, ambiguous, uncertain, date or unknown. Only the first two
    have an id and a symbol.
    """

    schema = ResolveResult

    names: Names = option(
        NAMES, "Ids, symbols or synonyms.", example=["TP53", "7157", "p53"], kw_only=False
    )

    def execute(self, release: Release) -> Table[ResolveMetadata]:
        genes = self.read_genes(load_gene_index(release), "names", one_per_item=True)
        has_files = any(type(item) is not str for item in vars(self)["names"])
        if has_files and set(genes.statuses.tolist()) <= {"unknown"}:
            raise genes.build_mismatch_error()
        notes = genes.describe_unusable_entries()
        metadata: ResolveMetadata = {**describe_release(release), **cast(MatchReport, genes.report)}
        return Table(metadata, "resolved", genes.build_entry_table(), notes)
