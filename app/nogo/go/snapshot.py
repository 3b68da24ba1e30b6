"""One organism in one release of GO: its genes and their propagated annotation matrix."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from nogo.arrays import Array, Sparse, build_boolean_matrix
from nogo.go.annotations import Annotations, read_annotations
from nogo.go.gene_identity import find_rna_genes, identify_genes
from nogo.go.obo import read_ontology
from nogo.go.ontology import Ontology
from nogo.go.organisms import Taxa
from nogo.go.skipped_rows import ParseReport, drop_rows, record_rows
from nogo.tables.schema import ColumnOptions

IS_POSITIVE = ~pl.col("negated") & (pl.col("evidence") != "ND")


@dataclass(frozen=True)
class Snapshot:
    """A gene is its index in `genes`. A *column* is a term's index in `matrix`.

    The matrix's genes come first, in a seeded random order that breaks every ranking's ties.
    After them come the genes that have no positive annotation.
    """

    ontology: Ontology
    genes: pl.DataFrame  # see `identify_genes`
    rows: pl.DataFrame  # gene, term (in the ontology), negated, evidence, reference, with_from
    matrix: Sparse  # boolean genes x columns, without the roots
    terms: Array  # for each column, its term in the ontology
    taxa: tuple[int, ...]
    date: str | None
    seed: int
    report: ParseReport
    source_species: tuple["SourceSpecies", ...] = ()

    @cached_property
    def positives(self) -> Sparse:
        """The transposed matrix: columns x genes."""
        return self.matrix.T.tocsr()

    @cached_property
    def positive_counts(self) -> Array:
        """The number of positives of each column."""
        return np.diff(self.positives.indptr)

    @cached_property
    def branches(self) -> Array:
        return self.ontology.branches[self.terms]

    @cached_property
    def known_in_branch(self) -> Array:
        """Branches x genes: whether the gene has a term in the branch."""
        return np.stack([self.matrix @ (self.branches == branch) for branch in range(3)])

    @cached_property
    def term_ids(self) -> list[str]:
        return [self.ontology.ids[term] for term in self.terms]

    def build_direct_matrix(self, condition: pl.Expr = IS_POSITIVE) -> Sparse:
        """Return the unpropagated rows that meet `condition`, as all genes x all terms."""
        return _build_direct_matrix(self.rows.filter(condition), self.genes.height, self.ontology)

    def filter_rows(self, condition: pl.Expr, *, filter_sources: bool = True) -> "Snapshot":
        """Return a snapshot of the rows that meet `condition`, with genes and columns reindexed."""
        rows, sources = self.rows.filter(condition), self.source_species
        if filter_sources:
            sources = tuple(replace(s, snapshot=s.snapshot.filter_rows(condition)) for s in sources)
        fields = _propagate(self.ontology, self.genes, rows, self.seed, self.report)
        return replace(self, source_species=sources, **fields)


@dataclass(frozen=True)
class SourceSpecies:
    """Annotations to transfer from: in the target's ontology, and no later than the target's."""

    snapshot: Snapshot
    orthologs: Sequence[tuple[str, str]] = ()  # (target id, source id), from the user's table


def read_snapshot(
    ontology: Path,
    annotations: Path,
    taxa: Taxa = None,
    *,
    columns: ColumnOptions | None = None,
    taxonomy: Path | None = None,
    keep_rna: bool = False,
    seed: int = 0,
) -> Snapshot:
    with ThreadPoolExecutor(1) as pool:
        ontology_future = pool.submit(read_ontology, ontology)
        try:
            rows = read_annotations(annotations, taxa, columns, taxonomy)
        finally:
            ontology_future.result()  # a wrong ontology is the first thing to report
    return assemble_snapshot(ontology_future.result(), rows, keep_rna, seed)


def assemble_snapshot(
    ontology: Ontology,
    annotations: Annotations,
    keep_rna: bool = False,
    seed: int = 0,
    *,
    is_strict: bool = True,
) -> Snapshot:
    """Propagate `annotations`. With `is_strict`, too many unusable rows raise an InputError."""
    report = annotations.report
    genes, gene_of_row = identify_genes(annotations.rows)
    rows = annotations.rows.select(
        "term", "negated", "evidence", "reference", "with_from", gene=gene_of_row
    )
    if not keep_rna:
        is_rna = find_rna_genes(annotations.rows["type"], gene_of_row, genes.height)
        rows = drop_rows(report.excluded, "RNAs", rows, pl.lit(pl.Series(is_rna[gene_of_row])))
        if rows.is_empty():
            raise report.build_error("has only RNAs. Give --keep-rna to count them as genes")
        new_indices = np.cumsum(~is_rna, dtype=np.int32) - 1
        genes, rows = genes.filter(~is_rna), rows.with_columns(gene=new_indices[rows["gene"]])
    rows = _resolve_terms(rows, ontology, report)
    if is_strict:
        report.check_unusable_fraction()
    record_rows(report.retained, "NOT, which is never a positive", rows.filter("negated"))
    record_rows(report.retained, "ND, which is never a positive", rows.filter(evidence="ND"))

    return Snapshot(
        ontology=ontology,
        taxa=annotations.taxa,
        date=annotations.date,
        seed=seed,
        report=report,
        **_propagate(ontology, genes, rows, seed, report),
    )


def _propagate(
    ontology: Ontology, genes: pl.DataFrame, rows: pl.DataFrame, seed: int, report: ParseReport
) -> dict[str, Any]:
    """Return the Snapshot fields that derive from `rows`: genes, rows, matrix and terms."""
    direct_matrix = _build_direct_matrix(rows.filter(IS_POSITIVE), genes.height, ontology)
    matrix = direct_matrix @ ontology.ancestors
    terms = np.setdiff1d(np.flatnonzero(np.bincount(matrix.indices)), ontology.roots)
    if not len(terms):
        raise report.build_error("gives no gene a term below the roots of the ontology")
    matrix = matrix[:, terms]
    is_annotated = np.diff(matrix.indptr) > 0
    # RandomState, unlike Generator, promises the same permutation in every version of NumPy.
    shuffled = np.random.RandomState(seed).permutation(np.flatnonzero(is_annotated))
    order = np.concatenate([shuffled, np.flatnonzero(~is_annotated)])
    new_indices = np.argsort(order).astype(np.int32)[rows["gene"].to_numpy()]
    return {
        "genes": genes[order],
        "rows": rows.with_columns(gene=new_indices),
        "matrix": matrix[shuffled].tocsc().tocsr(),  # the round trip sorts each row
        "terms": terms.astype(np.int32),
    }


def _build_direct_matrix(rows: pl.DataFrame, gene_count: int, ontology: Ontology) -> Sparse:
    shape = (gene_count, len(ontology.ids))
    return build_boolean_matrix(rows["gene"].to_numpy(), rows["term"].to_numpy(), shape)


def _resolve_terms(rows: pl.DataFrame, ontology: Ontology, report: ParseReport) -> pl.DataFrame:
    """Replace each row's GO id by its index in the ontology."""
    term = pl.col("term")
    term_ids = rows["term"].unique().to_list()
    former_ids = [old for old in term_ids if old not in ontology.index]
    obsolete = {
        old: f"{old}, consider {' or '.join(suggestions)}"
        if (suggestions := ontology.obsolete[old])
        else old
        for old in former_ids
        if old in ontology.obsolete
    }
    moved_ids = [old for old in former_ids if old in ontology.aliases]
    unknown_ids = list(set(former_ids) - set(moved_ids) - set(obsolete))
    rows = drop_rows(
        report.unusable, "obsolete term", rows, term.is_in(list(obsolete)), term.replace(obsolete)
    )
    mismatch = f"term not in ontology {ontology.version}, so the files' versions may differ"
    rows = drop_rows(report.unusable, mismatch, rows, term.is_in(unknown_ids), term)
    moved_rows = rows.filter(term.is_in(moved_ids))
    record_rows(report.retained, "moved to the term's present id", moved_rows, term)
    id_mapping = pl.DataFrame(
        [(old, index) for old in term_ids for index in ontology.resolve(old)],
        {"term": pl.String, "live": pl.Int32},
        orient="row",
    )
    rows = rows.join(id_mapping, on="term", maintain_order="left")
    return rows.drop("term").rename({"live": "term"})
