"""The description of one gene, and its ranks for a term."""

import math
from typing import Annotated, Any, Literal

import numpy as np

from nogo.arrays import get_row_indices
from nogo.queries import schemas
from nogo.queries.base import Document, Query
from nogo.queries.options.declaration import Options, option
from nogo.queries.options.shared import MethodOption
from nogo.queries.options.types import TEXT
from nogo.queries.records.reasons import Explanation, explain_verdict
from nogo.queries.records.term import (
    NOT_ANNOTATIONS_DOC,
    NotAnnotation,
    describe_not_annotation,
    select_most_specific,
)
from nogo.queries.schemas import Doc, SizedTerm, describe_sized_term
from nogo.release.contents import UNSTORED, AnnotationContent, GeneNames, SafestTerms
from nogo.release.rankings import estimate_ranking_cost, get_fitted_method, get_term_ranking
from nogo.release.release import Release
from nogo.resolution.genes.index import load_gene_index, load_other_names
from nogo.resolution.terms.ids import find_term, parse_term_id
from nogo.store.ranking_format import format_score, round_to_three_digits
from nogo.validation.risk import compute_risks


class Position(schemas.Record):
    rank: schemas.Rank
    total: Annotated[int, Doc("The length of the term's ranking.")]
    percentile: Annotated[float, Doc("Near 0 is safest.")]


class ScoredPosition(Position):
    score: schemas.Score
    risk: schemas.Risk


class TermPosition(SizedTerm, Position):
    pass


class KnownTerm(SizedTerm):
    most_specific: Annotated[bool, Doc("Whether the gene has no term below this one.")]


class ConditionalTerm(SizedTerm):
    probability: Annotated[float, Doc("The share of this term's genes that are positives.")]


class GeneAssessment(Explanation):
    term: Annotated[schemas.Term, Doc("The term that you gave.")]
    status: Annotated[
        Literal["candidate", "positive", "unannotated"], Doc("A candidate has ranks.")
    ]
    ranks: Annotated[dict[str, ScoredPosition], Doc("By method, the gene's rank for the term.")]
    snob_terms: Annotated[list[ConditionalTerm], Doc("SNOB's score is the mean over these terms.")]


class GeneResult(schemas.ReleaseMetadata):
    gene: Annotated[schemas.NamedGene, Doc("The gene that this is about.")]
    ids: Annotated[list[str], Doc("Every id under which the annotation file has the gene.")]
    synonyms: schemas.Synonyms
    other_names: Annotated[list[str], Doc("Ids and symbols from tables of names.")]
    terms: Annotated[list[KnownTerm], Doc("All its terms, the smallest first.")]
    curated_negatives: Annotated[list[NotAnnotation], NOT_ANNOTATIONS_DOC]
    method: schemas.Method
    safest_for: Annotated[list[TermPosition], Doc("The terms for which it is the safest negative.")]
    standing: Annotated[
        GeneAssessment | None, Doc("The gene as a negative for the term, if given.")
    ]


class _GeneOptions(Options):
    gene: str = option(TEXT, "An id, symbol or synonym.", example="TP53", kw_only=False)
    term: str | None = option(
        TEXT, "Also judge the gene as a negative for this GO id.", default=None
    )


class GeneQuery(MethodOption, _GeneOptions, Query[Document[GeneResult]]):
    """Describe a gene: its terms, those for which it is safest, and a verdict for a term."""

    schema = GeneResult

    def estimate_cost(self, release: Release) -> float:
        if not self.term:
            return 0
        if (column := release.terms.column_by_id.get(parse_term_id(self.term) or "")) is None:
            return math.inf  # a former id, or on the gene's page a name, may mean any term
        return sum(estimate_ranking_cost(release, method, column) for method in release.methods)

    def execute(self, release: Release) -> Document[GeneResult]:
        column = find_term(release, self.term) if self.term else None
        gene = load_gene_index(release).find_gene(self.gene)
        method = release.resolve_method(self.method)
        names, symbol = release.get_content(GeneNames), release.genes.symbols[gene]
        columns = (
            get_row_indices(release.matrix, gene)
            if gene < release.gene_count
            else np.empty(0, np.int32)
        )
        most_specific = set(select_most_specific(release, columns).tolist())
        not_rows = np.flatnonzero(release.get_content(AnnotationContent).not_genes == gene).tolist()
        result: GeneResult = {
            **schemas.describe_release(release),
            "gene": {**schemas.describe_gene(release, gene), "name": names.names[gene]},
            "ids": names.ids[gene].split("\t"),
            "synonyms": [s for s in names.synonyms[gene].split("\t") if s not in ("", symbol)],
            "other_names": _list_name_table_aliases(release, gene),
            "terms": [
                {**describe_sized_term(release, c), "most_specific": c in most_specific}
                for c in sorted(columns.tolist(), key=release.terms.sizes.__getitem__)
            ],
            "curated_negatives": [describe_not_annotation(release, i) for i in not_rows],
            "method": method,
            "safest_for": _list_safest_terms(release, gene, method) if len(columns) else [],
            "standing": None if column is None else _assess_gene(release, method, gene, column),
        }
        return Document(result)


def _list_name_table_aliases(release: Release, gene: int) -> list[str]:
    """Return the ids and newer symbols that tables of names have added."""
    if not (added := load_other_names(release)):
        return []
    primary_names = {release.genes.symbols[gene], release.genes.ids[gene].partition(":")[2], ""}
    names = f"{added.symbols[gene]}\t{added.ids[gene]}".split("\t")
    return [name for name in dict.fromkeys(names) if name not in primary_names]


def _describe_position(release: Release, column: int, rank: int) -> Position:
    total = release.count_candidates(column)
    return {"rank": rank, "total": total, "percentile": round(100 * rank / total, 3)}


def _list_safest_terms(release: Release, gene: int, method: str) -> list[TermPosition]:
    safest = release.get_content(SafestTerms, method)
    columns, ranks = safest.columns[gene].tolist(), safest.ranks[gene].tolist()
    return [
        {**describe_sized_term(release, column), **_describe_position(release, column, rank)}
        for column, rank in zip(columns, ranks, strict=True)
        if column != UNSTORED
    ]


def _assess_gene(release: Release, method: str, gene: int, column: int) -> GeneAssessment:
    is_annotated = gene < release.gene_count
    is_candidate = is_annotated and column not in get_row_indices(release.matrix, gene)
    methods = release.methods if is_candidate else ()
    return {
        "term": schemas.describe_term(release, column),
        "ranks": {name: _find_position(release, name, gene, column) for name in methods},
        "snob_terms": _list_snob_terms(release, gene, column) if "snob" in methods else [],
        "status": "candidate" if is_candidate else "positive" if is_annotated else "unannotated",
        **explain_verdict(release, method, gene, column),
    }


def _find_position(release: Release, method: str, gene: int, column: int) -> ScoredPosition:
    ranking = get_term_ranking(release, method, column)
    index = int(np.flatnonzero(ranking.genes == gene)[0])
    risk = compute_risks(
        method, int(release.terms.sizes[column]), release.gene_count, np.array([index])
    )
    return {
        **_describe_position(release, column, index + 1),
        "score": float(format_score(int(ranking.codes[index]))),
        "risk": float(round_to_three_digits(risk)[0]),
    }


def _list_snob_terms(release: Release, gene: int, column: int) -> list[ConditionalTerm]:
    """Return the conditional probabilities whose mean is the SNOB score, the highest first."""
    snob: Any = get_fitted_method(release, "snob")
    probabilities = snob.compute_conditionals(release.positives[[column]])[0]
    return [
        {**describe_sized_term(release, c), "probability": round(float(probabilities[c]), 6)}
        for c in sorted(
            get_row_indices(release.matrix, gene).tolist(), key=lambda c: -probabilities[c]
        )
    ]
