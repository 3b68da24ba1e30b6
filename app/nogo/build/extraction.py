"""Convert a snapshot to the contents of a release, so that queries never need the input files."""

import numpy as np
import polars as pl

from nogo.arrays import Array
from nogo.go.snapshot import IS_POSITIVE, Snapshot
from nogo.release.contents import (
    AnnotationContent,
    Content,
    Evidence,
    GeneNames,
    Genes,
    OntologyContent,
    Terms,
)


def extract_contents(snapshot: Snapshot) -> list[Content]:
    """The split lets a list of negatives, the commonest query, load only `Terms` and `Genes`."""
    ontology = snapshot.ontology
    used_terms = np.append(snapshot.terms, ontology.roots)
    term_order = np.append(used_terms, np.setdiff1d(np.arange(len(ontology.ids)), used_terms))
    stored_indices = np.argsort(term_order).astype(np.int32)  # by index in `ontology`
    non_column_terms = term_order[len(snapshot.terms) :]
    parents = ontology.parents[term_order][:, term_order].tocsr()
    return [
        Terms(
            ids=snapshot.term_ids,
            names=[ontology.names[term] for term in snapshot.terms.tolist()],
            branches=snapshot.branches,
            sizes=snapshot.positive_counts,
        ),
        OntologyContent(
            ids=[ontology.ids[term] for term in non_column_terms],
            names=[ontology.names[term] for term in non_column_terms],
            definitions=[ontology.definitions[term] for term in used_terms.tolist()],
            synonyms=[ontology.synonyms[term] for term in used_terms.tolist()],
            starts=parents.indptr,
            parents=parents.indices,
            aliases={
                former_id: [ontology.ids[term] for term in current_terms]
                for former_id, current_terms in ontology.aliases.items()
            },
            obsolete=ontology.obsolete,
        ),
        extract_genes(snapshot),
        extract_gene_names(snapshot),
        _extract_annotations(snapshot, stored_indices),
        _extract_evidence(snapshot, stored_indices),
    ]


def extract_genes(snapshot: Snapshot) -> Genes:
    return Genes(
        ids=snapshot.genes["id"].to_list(),
        symbols=snapshot.genes["symbol"].to_list(),
        term_counts=np.diff(snapshot.matrix.indptr),
        known=snapshot.known_in_branch,
    )


def extract_gene_names(snapshot: Snapshot) -> GeneNames:
    synonyms = snapshot.genes["synonyms"].list.concat(snapshot.genes["accessions"])
    return GeneNames(
        names=snapshot.genes["name"].to_list(),
        ids=snapshot.genes["ids"].list.join("\t").to_list(),
        synonyms=synonyms.list.join("\t").to_list(),
    )


def _extract_annotations(snapshot: Snapshot, stored_indices: Array) -> AnnotationContent:
    key = ["gene", "term", "evidence", "reference"]
    not_rows = snapshot.rows.filter("negated").unique(key).sort(key)
    return AnnotationContent(
        starts=snapshot.matrix.indptr,
        columns=snapshot.matrix.indices,
        not_genes=not_rows["gene"].to_numpy(),
        not_terms=stored_indices[not_rows["term"].to_numpy()],
        not_sources=not_rows.select(pl.concat_list("evidence", "reference")).to_series().to_list(),
    )


def _extract_evidence(snapshot: Snapshot, stored_indices: Array) -> Evidence:
    rows = snapshot.rows.filter(IS_POSITIVE).select("term", "gene", "evidence").unique()
    rows = rows.with_columns(term=stored_indices[rows["term"].to_numpy()])
    rows = rows.filter(pl.col("term") < len(snapshot.terms)).sort("term", "gene", "evidence")
    return Evidence(
        genes=rows["gene"].to_numpy(),
        columns=rows["term"].to_numpy(),
        kinds=(rows["evidence"].rank("dense") - 1).to_numpy(),
        codes=rows["evidence"].unique().sort().to_list(),
    )
