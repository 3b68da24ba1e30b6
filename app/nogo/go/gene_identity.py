"""Decide which of a file's ids are one gene."""

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components

from nogo.arrays import Array, build_boolean_matrix
from nogo.go.id_patterns import LOCUS, RICE_TRANSCRIPT, TRANSCRIPT

FIRST_LOCUS = rf"(?i)(?:^|\|)\s*({LOCUS})\s*(?:\||$)"
IS_UNIPROT = pl.col("id").str.starts_with("UniProtKB:")
# GO's types of non-coding RNA, and the types of their genes. An mRNA is none.
RNA = (
    r"(?i)^((\w+_)?(nc|li?nc|mi|pi|si|sno?|sca?|t|r|tm|s|g)?RNA|(\w+_)?ribozyme|group_I+_intron"
    r"|autocatalytically_spliced_intron)(_gene|_primary_transcript)?$"
)
CODING = r"(?i)^(protein(_coding(_gene)?)?|polypeptide|(pre_)?mRNA|messenger_RNA)$"


def identify_genes(rows: pl.DataFrame) -> tuple[pl.DataFrame, Array]:
    """Return the genes in order of id, and the gene index of each of `rows`.

    A gene has an `id`, `symbol`, `name` and `locus`, and lists of all its `ids`, its `synonyms`
    and the UniProt `accessions` that column 17 gives its products.
    """
    rows = rows.select(
        _collapse_to_genes(rows["id"], r"^(UniProtKB:[^-:]+)[-:].*"),
        _collapse_to_genes(rows["symbol"]),
        "name",
        "synonyms",
        "form",
    )
    ids = _describe_ids(rows)
    ids = ids.with_columns(group=_group_ids(ids, rows))
    genes = (
        ids.sort(["row_count", "id"], descending=[True, False])
        .group_by("group")
        .agg(
            pl.col("id", "symbol", "name").first(),
            pl.col("locus").drop_nulls().first(),
            ids="id",
            synonyms=pl.col("names").str.join("|"),
        )
        .with_columns(
            pl.col("synonyms")
            .str.split("|")
            .list.eval(pl.element().str.strip_chars().filter(pl.element() != ""))
            .list.unique(maintain_order=True)
        )
        .sort("id")
        .with_row_index("gene")
    )
    id_genes = ids.join(genes.select("group", "gene"), on="group")
    gene_of_row = rows["id"].replace_strict(id_genes["id"], id_genes["gene"]).to_numpy()
    products = (
        rows.select("id", "form", gene=gene_of_row)
        .filter(~IS_UNIPROT, pl.col("form").str.starts_with("UniProtKB:"))
        .group_by("gene")
        .agg(accessions=pl.col("form").str.extract(r":([^-:|]*)").unique().sort())
    )
    genes = genes.join(products, "gene", "left", maintain_order="left")
    return genes.with_columns(pl.col("accessions").fill_null([])).drop("group", "gene"), gene_of_row


def find_rna_genes(types: pl.Series, gene_of_row: Array, gene_count: int) -> Array:
    """Return a mask of the genes for which `types` has an RNA type and no coding type."""

    def has_type(pattern: str) -> Array:
        values = types.unique()
        values = values.filter(values.str.replace_all("[ -]", "_").str.contains(pattern))
        genes = gene_of_row[types.is_in(values.implode()).to_numpy()]
        return np.bincount(genes, minlength=gene_count) > 0

    return has_type(RNA) & ~has_type(CODING)


def _collapse_to_genes(names: pl.Series, *patterns: str) -> pl.Series:
    """Replace transcript ids in `names` by their genes', and matches of `patterns` by group 1."""
    originals = names.unique()
    collapsed = originals.str.replace(RICE_TRANSCRIPT, "${1}g$2")
    for pattern in (TRANSCRIPT, *patterns):
        collapsed = collapsed.str.replace(pattern, "$1")
    is_changed = collapsed != originals
    return names.replace(originals.filter(is_changed), collapsed.filter(is_changed))


def _describe_ids(rows: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each id, with its most frequent names, whatever the order of `rows`."""
    spellings = (
        rows.group_by("id", "symbol", "name", "synonyms")
        .len()
        .sort(["len", "symbol", "name", "synonyms"], descending=[True, False, False, False])
        .with_columns(names=pl.format("{}|{}", "symbol", "synonyms"))
    )
    local_id = pl.col("id").str.replace("^[^:]*:", "")
    return (
        spellings.group_by("id")
        .agg(
            pl.col("symbol", "name").first(),
            pl.col("names").str.join("|"),
            row_count=pl.col("len").sum(),
        )
        .with_columns(
            locus=pl.format("{}|{}", local_id, "names").str.extract(FIRST_LOCUS).str.to_uppercase()
        )
        .sort("id")
        .with_row_index("node")
    )


def _group_ids(ids: pl.DataFrame, rows: pl.DataFrame) -> Array:
    """Return a group for each of `ids`: by locus, else by symbol (UniProt) or by column 17."""
    key = pl.coalesce(
        "locus:" + pl.col("locus"),
        pl.when(IS_UNIPROT & (pl.col("symbol") != "-")).then("symbol:" + pl.col("symbol")),
        "id:" + pl.col("id"),
    )
    key_edges = ids.select("node", node_right=pl.col("node").min().over(key))
    non_uniprot_ids = ids.filter(~IS_UNIPROT).select("id", "node", "locus")
    form_edges = (
        rows.select("id", "form")
        .filter(pl.col("form") != "")
        .unique()
        .join(non_uniprot_ids, on="id")
        .join(non_uniprot_ids, left_on="form", right_on="id")
        .filter((pl.col("locus") == pl.col("locus_right")).fill_null(True))
        .select("node", "node_right")
    )
    edges = pl.concat([key_edges, form_edges]).to_numpy().astype(np.int32)
    graph = build_boolean_matrix(edges[:, 0], edges[:, 1], (ids.height, ids.height))
    return connected_components(graph, directed=False)[1]
