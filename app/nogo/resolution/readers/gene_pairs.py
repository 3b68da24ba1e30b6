"""Read a file of gene pairs: a network, or a predictor's scores."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from nogo.errors import InputError
from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import PAIR, SCORE
from nogo.resolution.genes import id_types
from nogo.resolution.genes.index import GeneIndex
from nogo.tables.batches import CELLS, get_cell, iter_batches
from nogo.tables.cells import compute_fraction, is_number
from nogo.tables.columns import build_column_error, select_columns, summarize_reading
from nogo.tables.schema import ColumnOptions, Schema
from nogo.tables.table import Table

ROLES = (replace(PAIR, allows_several=True), replace(SCORE, is_required=False))


def read_gene_pairs(
    path: Path, name: str, index: GeneIndex, options: ColumnOptions
) -> tuple[pl.DataFrame, str]:
    """Return the rows of the option `name`'s file, and a summary of how it was read.

    The rows have the names `a` and `b`, their genes (or -1) `gene_a` and `gene_b`, and a `score`.
    """
    schema = Schema(ROLES, FORMATS, index.look_up, delimiters="\t;, ")
    table = Table(path, name, schema, options.mark_shared("gene"))
    if not table.sample:
        raise InputError(f"{path} is empty. Give two genes a line, and a score if there is one.")
    selection = select_columns(table)
    ends, score = selection["pair"], selection.get("score")
    if len(ends.indices) > 2:
        problem = f"needs two columns of genes, got {len(ends.indices)}."
        raise build_column_error(table, PAIR, problem)
    for other in [] if score else range(ends.indices[1] + 1, table.width * (not ends.is_open)):
        if compute_fraction(table.get_sample_column(other), is_number) == 1:
            problem = f"has numbers in {table.describe_column(other)}, which may be its scores."
            raise build_column_error(table, SCORE, problem)
    rows = pl.concat(iter_batches(table)).select(
        "line",
        a=get_cell(ends.first),
        b=CELLS.list.slice(ends.indices[1]) if ends.is_open else get_cell(ends.indices[1]),
        score_text=get_cell(score.first) if score else pl.lit("1"),
    )
    if ends.is_open:
        rows = rows.explode("b", empty_as_null=False)
        rows = rows.filter(~pl.col("b").str.contains(r"^$|^-?[0-9]*\.[0-9]+$"))
    names = pl.concat([rows["a"], rows["b"]]).unique(maintain_order=True)
    genes = index.resolve_annotated(names)
    rows = rows.with_columns(
        pl.col("a", "b").replace_strict(names, genes, return_dtype=pl.Int64).name.prefix("gene_"),
        score=pl.col("score_text").cast(pl.Float64, strict=False).fill_nan(None),
    )
    if rows.filter(pl.col("gene_a") >= 0, pl.col("gene_b") >= 0).is_empty():
        problem = f"has no row with two genes of {index.source}, such as {index.genes.symbols[0]}."
        raise build_column_error(
            table, PAIR, f"{problem} {id_types.describe_unknown_ids(list(names), index)}"
        )
    if (invalid := rows.filter(pl.col("score").is_null() | (pl.col("b") == ""))).height:
        line, text = invalid.select("line", "score_text").row(0)
        hint = " Write decimals with a point only." if re.fullmatch(r"[-\d.]+,[\d.]+", text) else ""
        raise InputError(
            f"Line {line} of {path} is not two genes and a number: its score is {text!r}.{hint}"
        )
    return rows.drop("score_text"), summarize_reading(table, selection)
