"""A table of each gene's taxon, such as CAFA's train_taxonomy.tsv."""

from pathlib import Path

import polars as pl

from nogo.errors import InputError
from nogo.go import table_roles
from nogo.go.formats.rows import TAXON
from nogo.go.table_formats import FORMATS
from nogo.tables.batches import get_cell, iter_batches
from nogo.tables.columns import select_columns
from nogo.tables.schema import ColumnOptions, Schema
from nogo.tables.table import Table

NO_TAXON = 0
SCHEMA = Schema((table_roles.GENE, table_roles.TAXON), FORMATS)


def read_taxonomy(path: Path, options: ColumnOptions) -> pl.DataFrame:
    """Return rows of a gene's `key` and its `gene_taxon`."""
    table = Table(path, "taxonomy", SCHEMA, options.mark_shared("gene"))
    selection = select_columns(table)
    gene, taxon = (get_cell(selection[role].first) for role in ("gene", "taxon"))
    rows = pl.concat(iter_batches(table)).select("line", key=_strip_prefix(gene), text=taxon)
    rows = rows.with_columns(gene_taxon=pl.col("text").str.extract(TAXON))
    rows = rows.filter(pl.col("text") != "")
    if (invalid := rows.filter(pl.col("gene_taxon").is_null())).height:
        line, text = invalid.select("line", "text").row(0)
        raise InputError(f"Line {line} of {path} has {text[:40]!r} for a taxon such as 9606.")
    rows = rows.select("key", "gene_taxon").unique(maintain_order=True)
    if (duplicates := rows.filter(pl.col("key").is_duplicated())).height:
        raise InputError(f"{path} gives {duplicates['key'][0]} more than one taxon.")
    return rows


def assign_taxa(rows: pl.DataFrame, taxonomy: pl.DataFrame) -> pl.DataFrame:
    """Set the `taxon` of the annotation `rows` from `taxonomy`, or else to NO_TAXON if null."""
    rows = rows.with_columns(key=_strip_prefix(pl.col("id")))
    rows = rows.join(taxonomy, "key", "left", maintain_order="left")
    taxon = pl.coalesce("gene_taxon", "taxon", pl.lit(str(NO_TAXON)))
    return rows.with_columns(taxon=taxon).drop("key", "gene_taxon")


def _strip_prefix(name: pl.Expr) -> pl.Expr:
    return name.str.replace("^UniProtKB:", "")
