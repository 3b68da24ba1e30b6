"""Read a table of genes and terms, perhaps with scores, such as CAFA's predictions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.go.formats.table_layout import build_gene_pattern
from nogo.go.id_patterns import GO_ID
from nogo.go.table_formats import FORMATS, MATRIX_HEADINGS
from nogo.go.table_roles import GENE, GENES, SCORE, TERM, TERMS, find_number_prefix
from nogo.limits import check_limit
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.genes.lists import MAX_NAME_CHARACTERS
from nogo.resolution.readers.gene_cells import starts_with_gene
from nogo.tables.batches import CELLS, build_selection_mask, get_cell, iter_batches, join_cells
from nogo.tables.columns import Columns, build_column_error, select_columns, summarize_reading
from nogo.tables.schema import ColumnOptions, Role, Schema
from nogo.tables.table import Source, Table

# The lines around the predictions of a submission to CAFA, and CAFA 6's free-text predictions.
CAFA_LINE = (
    r"^(?:AUTHOR|MODEL|KEYWORDS|ACCURACY|END)(?:[\s,;]*$|\s+(?:[^G\s]|G[^O]))"
    r"|^[^\s,;]+[\s,;]+Text[\s,;]+[0-9.]"
)
MATRIX = Role("matrix", MATRIX_HEADINGS, selects_all=True)


class TermPairReader:
    def __init__(
        self,
        source: Source,
        name: str,
        index: GeneIndex,
        options: ColumnOptions,
        *,
        has_scores: bool,
        max_pairs: float,
    ) -> None:
        """`name` is that of the option that supplied `source`."""
        roles = (TERM, GENE, SCORE) if has_scores else (TERMS, GENES)  # a score is one pair's
        schema = Schema(roles, FORMATS, partial(starts_with_gene, index), comment_pattern=CAFA_LINE)
        self.table = Table(source, name, schema, options)
        if not self.table.sample:
            raise InputError(f"{self.table.label} has no row with a gene and a GO id.")
        self.is_matrix = bool(self.table.find_headings(MATRIX_HEADINGS))
        if self.is_matrix:
            self.table.schema = replace(schema, roles=(MATRIX, GENE))
        self.selection = select_columns(self.table)
        self._pair_count, self._max_pairs = 0, max_pairs

    def iter_batches(self) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Yield a batch of rows, comments included, and its pairs.

        A pair has its row's `line`, a `gene`, a `term` and, if it is scored, a `score_text`.
        """
        for batch in iter_batches(self.table, with_comments=True):
            rows = batch.filter(~pl.col("is_comment"))
            yield batch, self._melt_matrix(rows) if self.is_matrix else self._extract_pairs(rows)

    def parse_scores(self, pairs: pl.DataFrame) -> Array:
        """Return the scores of `pairs`. Only a pair without a GO id may lack one."""
        scores = pairs["score_text"].cast(pl.Float64, strict=False)
        if scores.has_nulls():
            with_points = pairs["score_text"].str.replace(",", ".", literal=True)
            scores = with_points.cast(pl.Float64, strict=False)
        invalid = pairs.filter(~scores.is_between(0, 1).fill_null(False))
        if (invalid := invalid.filter(pl.col("term").str.contains("[0-9]{7}"))).height:
            line, text = invalid.select("line", "score_text").row(0)
            raise InputError(
                f"Row {line} of {self.table.label} has the score {text[:40]!r}. Scores must be "
                "numbers from 0 to 1, so turn logits or percentages into probabilities first."
            )
        return scores.to_numpy()

    def summarize(self) -> str:
        return summarize_reading(self.table, self.selection)

    def build_mismatch_error(self, role: Role, problem: str) -> InputError:
        if role.name not in self.selection:
            return InputError(f"{self.table.label} {problem}")
        column = self.table.describe_column(self.selection[role.name].first)
        return build_column_error(self.table, role, f"{problem} NoGO read {column}.")

    def _extract_pairs(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return a pair for each row, or for each gene and GO id of a row that lists several."""
        genes, terms = self.selection["gene"], self.selection["term"]
        cells = {"gene": self._add_prefix(get_cell(genes.first)), "term": get_cell(terms.first)}
        if score := self.selection.get("score"):
            cells["score_text"] = get_cell(score.first)
        if terms.is_open or len(terms.indices) > 1:
            cells["term"] = join_cells(build_selection_mask(terms)).str.strip_chars()
        elif terms.rule not in ("option", "format"):
            self._check_unread_terms(rows, terms)
        follows_term = not score and genes.rule == "format" and terms.first < genes.first
        if is_gene_set := follows_term or genes.is_open or len(genes.indices) > 1:
            pattern = build_gene_pattern(self.table, genes, is_gene_set=True, separators=r"\s")
            members = join_cells(build_selection_mask(genes)).str.extract_all(pattern)
            cells["gene"] = members.list.eval(self._add_prefix(pl.element()))
        pairs, term = rows.select("line", **cells), pl.col("term")
        if not is_gene_set and (pairs["term"].str.len_bytes() <= len("GO:0000000")).all():
            self._check_pairs(pairs, pairs.height)
            return pairs
        ids = term.str.extract_all(GO_ID).list.unique(maintain_order=True)
        single = pl.concat_list(term.str.head(MAX_NAME_CHARACTERS))
        is_list = (ids.list.len() > 1) | (term.str.len_chars() > MAX_NAME_CHARACTERS)
        pairs = pairs.with_columns(
            term=pl.when(is_list & (ids.list.len() > 0)).then(ids).otherwise(single)
        )
        if is_gene_set:
            pair_counts = pairs["gene"].list.len().cast(pl.Int64) * pairs["term"].list.len()
            check_limit(int(pair_counts.sum()), self._max_pairs, "pairs of a gene and a term")
            pairs = pairs.explode("gene", empty_as_null=True).fill_null("")
        self._check_pairs(pairs, int(pairs["term"].list.len().sum()))
        return pairs.explode("term", empty_as_null=False)

    def _check_unread_terms(self, rows: pl.DataFrame, terms: Columns) -> None:
        """Raise a ColumnError if a row has a further GO id outside `terms`."""
        rows = rows.filter(CELLS.list.len() > len(self.selection))
        rows = rows.filter(CELLS.list.join(" ").str.contains("(?is)GO[:_][0-9].*GO[:_][0-9]"))
        is_own = ~pl.int_range(pl.len()).is_in(self.table.find_headings(TERM.excluded_headings))
        ids = join_cells(is_own).str.extract_all(GO_ID)
        unread_ids = ids.list.set_difference(get_cell(terms.first).str.extract_all(GO_ID))
        if (rows := rows.filter(unread_ids.list.len() > 0)).height:
            problem = f"has GO ids in several columns of row {rows['line'][0]}."
            raise self.build_mismatch_error(self.table.schema.roles[0], problem)

    def _melt_matrix(self, rows: pl.DataFrame) -> pl.DataFrame:
        columns = self.selection["matrix"]
        terms = [f"GO:{self.table.headings[index][2:9]}" for index in columns.indices]
        if (short := rows.filter(CELLS.list.len() <= columns.indices[-1])).height:
            raise InputError(
                f"Row {short['line'][0]} of {self.table.label} lacks some scores: it needs one for "
                f"each of the {len(terms):,} terms."
            )
        pairs = rows.select(
            "line",
            gene=self._add_prefix(get_cell(self.selection["gene"].first)),
            score_text=CELLS.list.eval(pl.element().filter(build_selection_mask(columns))),
        )
        self._check_pairs(pairs, rows.height * len(terms))
        pairs = pairs.explode("score_text", empty_as_null=False)
        term_indices = pl.int_range(pairs.height, eager=True) % len(terms)
        return pairs.with_columns(term=pl.Series(terms).gather(term_indices))

    def _add_prefix(self, gene: pl.Expr) -> pl.Expr:
        prefix = find_number_prefix(self.table.get_heading(self.selection["gene"].first))
        return gene.str.replace("^[0-9]+$", f"{prefix}$0") if prefix else gene

    def _check_pairs(self, rows: pl.DataFrame, pair_count: int) -> None:
        self._pair_count += pair_count
        check_limit(self._pair_count, self._max_pairs, "pairs of a gene and a term")
        gene = pl.col("gene")
        is_too_long = gene.str.len_bytes() > MAX_NAME_CHARACTERS
        for condition, problem in (
            (gene.str.contains(GO_ID), "a GO id in its column of genes. Check its tabs and spaces"),
            (is_too_long, f"a gene of over {MAX_NAME_CHARACTERS} bytes"),
        ):
            if (invalid := rows.filter(condition)).height:
                raise InputError(f"Row {invalid['line'][0]} of {self.table.label} has {problem}.")


def factorize_column(column: pl.Series) -> tuple[list[str], Array]:
    """Return the distinct values of `column`, and the index among them of each cell."""
    values = column.unique(maintain_order=True)
    return values.to_list(), column.cast(pl.Enum(values)).to_physical().to_numpy()
