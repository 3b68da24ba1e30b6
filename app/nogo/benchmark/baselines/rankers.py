"""Baselines that rank: the annotation-count control, and a user's ranking from a file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from nogo.arrays import Array, Sparse
from nogo.errors import InputError
from nogo.go.id_patterns import GO_ID, has_go_id
from nogo.go.snapshot import Snapshot
from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import GENE, TERM
from nogo.methods.interface import Method, Model
from nogo.output.lists import PADDING
from nogo.resolution.genes.index import GeneIndex
from nogo.store.ranking_format import get_gene_dtype
from nogo.tables.batches import CELLS, get_cell, iter_batches
from nogo.tables.columns import select_columns
from nogo.tables.schema import ColumnOptions, Role, Schema
from nogo.tables.table import Table

ORDER_ROLES = (
    Role("rank", "rank", "score", is_required=False),
    Role("score", "score", is_required=False),
)
SCHEMA = Schema((TERM, GENE, *ORDER_ROLES), FORMATS)


class Fewest(Method):
    """A control that ignores the term, and ranks the genes with the fewest terms first."""

    def __init__(self, matrix: Sparse, model: Model) -> None:
        self._term_counts = np.diff(matrix.indptr).astype(np.float32)

    def score(self, positives: Sparse, columns: Array) -> Array:
        return np.tile(self._term_counts, (len(columns), 1))


class UserRanking(Method):
    """A user's ranked genes for each column. Unlisted candidates follow in random order.

    Otherwise a truncated list would score as if its remainder had no errors.
    """

    def __init__(self, gene_count: int, genes_by_column: dict[int, Array]) -> None:
        self._gene_count, self.genes_by_column = gene_count, genes_by_column

    def score(self, positives: Sparse, columns: Array) -> Array:
        scores = np.full((len(columns), self._gene_count), np.inf, np.float32)
        for row, column in enumerate(columns):
            if column in self.genes_by_column:
                genes, ranks = np.unique(self.genes_by_column[column], return_index=True)
                scores[row, genes] = ranks
        return scores


def read_user_ranking(
    path: Path, snapshot: Snapshot, gene_index: GeneIndex, column_options: ColumnOptions
) -> tuple[UserRanking, str]:
    """Return the ranking in `path` (long, wide or GMT), and a note on the entries used."""
    column_by_term = {term: column for column, term in enumerate(snapshot.term_ids)}
    batches_by_column = defaultdict(list)
    entry_count = used_count = 0
    for rows in (frame for frame in _iter_entries(path, column_options) if frame.height):
        names = rows["gene"].unique()
        rows = rows.with_columns(
            pl.col("gene").replace_strict(
                names, gene_index.resolve_annotated(names), return_dtype=pl.Int64
            ),
            column=pl.col("term").replace_strict(column_by_term, default=-1, return_dtype=pl.Int64),
        )
        entry_count += rows.height
        rows = rows.filter(pl.col("gene") >= 0, pl.col("column") >= 0)
        used_count += rows.height
        for (column,), group in rows.group_by("column"):
            ranks: Array | range = group["rank"].to_numpy()
            if (np.diff(ranks) == 1).all():  # the usual case, which then needs constant memory
                ranks = range(int(ranks[0]), int(ranks[0]) + len(ranks))
            genes = group["gene"].to_numpy().astype(get_gene_dtype(gene_index.annotated_count))
            batches_by_column[column].append((ranks, genes))
    counts = f"{used_count:,} of {entry_count:,} entries"
    if used_count < max(1, entry_count / 2):
        raise InputError(
            f"Only {counts} in --ranking {path} name a term and a gene of the earlier release. "
            "Rank from that release, in the long, wide or GMT layout."
        )
    genes_by_column = {}
    for column in list(batches_by_column):
        ranks, genes = map(np.concatenate, zip(*batches_by_column.pop(column), strict=True))
        genes_by_column[column] = genes[np.argsort(ranks, kind="stable")]
    note = f"{path.name}: {counts} used, for {len(genes_by_column):,} terms."
    return UserRanking(snapshot.matrix.shape[0], genes_by_column), note


def _iter_entries(path: Path, column_options: ColumnOptions) -> Iterator[pl.DataFrame]:
    """Yield frames of `term`, `rank` and `gene`."""
    table = Table(path, "ranking", SCHEMA, column_options.mark_shared("gene", "term"))
    if not any(has_go_id(" ".join(row)) for row in table.sample):
        raise InputError(f"--ranking {path} contains no GO id. Use the long, wide or GMT layout.")
    is_long = table.header or len({row[0] for row in table.sample}) < len(table.sample)
    if is_long and not table.header and table.width > 2 and not column_options.score:
        raise InputError(
            f"{path} repeats its terms, so it needs a header, such as: term, id, rank."
        )
    selection = select_columns(table) if is_long else {}
    order_column = selection.get("rank") or selection.get("score")
    is_gmt = any(re.search(r"\s", "".join(row[1:2])) for row in table.sample)
    for rows in iter_batches(table):
        if is_long:
            rank = get_cell(order_column.first) if order_column else pl.col("line")
            rows = rows.select(
                "line",
                term=get_cell(selection["term"].first),
                rank=rank.cast(pl.Float64, strict=False),
                gene=get_cell(selection["gene"].first),
            ).filter(pl.col("term").str.contains(GO_ID))
            if len(lines := rows.filter(~pl.col("rank").is_finite().fill_null(False))["line"]):
                raise InputError(f"{path} has no number for the rank in line {lines[0]}.")
        else:
            rows = rows.select(term=get_cell(0), gene=CELLS.list.slice(2 if is_gmt else 1))
            rows = rows.filter(pl.col("term").str.contains(GO_ID))
            rows = rows.explode("gene", empty_as_null=False).with_row_index("rank")
        rows = rows.with_columns(pl.col("term").str.to_uppercase().str.replace("_", ":"))
        yield rows.filter(~pl.col("gene").is_in([PADDING, ""]))
