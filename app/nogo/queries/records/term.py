"""The description of one term."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import numpy as np

from nogo.arrays import Array, concatenate_row_indices, get_row_indices
from nogo.errors import CorruptionError, ReleaseDroppedError
from nogo.labelling.denials import curated_negatives
from nogo.queries import schemas
from nogo.queries.base import Document, Query
from nogo.queries.options.shared import TermOption
from nogo.queries.schemas import Doc, SizedTerm
from nogo.release.catalog import select_newest_releases
from nogo.release.contents import AnnotationContent, OntologyContent
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_term

NOT_ANNOTATIONS_DOC = Doc("GO's own statements that a gene does NOT have a term.")


class NotAnnotation(schemas.Record):
    stated_for: Annotated[schemas.NamedTerm, Doc("The NOT holds for this term and those below.")]
    evidence: Annotated[str, Doc("The evidence code.")]
    reference: Annotated[str, Doc("The paper or other source that GO cites.")]


class CuratedNegative(schemas.Gene, NotAnnotation):
    contradictory: Annotated[bool, Doc("The gene also has the stated term, which voids the NOT.")]


class OtherOrganism(schemas.ReleaseMetadata):
    positives: schemas.PositiveCount


class TermResult(schemas.TermMetadata):
    definition: Annotated[str, Doc("GO's definition of the term.")]
    synonyms: schemas.Synonyms
    positives: schemas.PositiveCount
    total: Annotated[int, Doc("The candidates: the length of every ranking.")]
    methods: schemas.Methods
    parents: Annotated[list[SizedTerm], Doc("The terms directly above it, apart from a root.")]
    children: Annotated[list[SizedTerm], Doc("The terms directly below it that a gene has.")]
    curated_negatives: Annotated[list[CuratedNegative], NOT_ANNOTATIONS_DOC]
    other_organisms: Annotated[list[OtherOrganism], Doc("Empty if release= is given.")]


class TermQuery(TermOption, Query[Document[TermResult]]):
    """Describe a term: its definition, its neighbours, and GO's curated NOT genes."""

    schema = TermResult

    def execute(self, release: Release) -> Document[TermResult]:
        column, terms = find_term(release, self.term), release.terms
        ontology = release.get_content(OntologyContent)

        def describe_by_size(columns: Array) -> list[SizedTerm]:
            columns = columns[columns < len(terms.ids)]
            largest_first = columns[np.argsort(-terms.sizes[columns], kind="stable")]
            return [schemas.describe_sized_term(release, other) for other in largest_first]

        # A pinned result is constant, so it cannot depend on other releases.
        others = [] if self.release else list(iter_other_organisms(release, terms.ids[column]))
        result: TermResult = {
            **schemas.describe_release(release),
            "term": schemas.describe_term(release, column),
            "definition": ontology.definitions[column],
            "synonyms": list(filter(None, ontology.synonyms[column].split("\t"))),
            "positives": int(terms.sizes[column]),
            "total": release.count_candidates(column),
            "methods": list(release.methods),
            "parents": describe_by_size(get_row_indices(release.parents, column)),
            "children": describe_by_size(get_row_indices(release.children, column)),
            "curated_negatives": _list_curated_negatives(release, column),
            "other_organisms": others,
        }
        return Document(result)


def iter_other_organisms(release: Release, term_id: str) -> Iterator[OtherOrganism]:
    """Yield the newest release of each other organism in which some gene has `term_id`."""
    for other in select_newest_releases(release.list_catalog_releases()):
        # Another organism's fault must not fail this result.
        with suppress(CorruptionError, ReleaseDroppedError):
            if other.organism != release.organism and term_id in other.terms.column_by_id:
                positive_count = int(other.terms.sizes[other.terms.column_by_id[term_id]])
                yield {**schemas.describe_release(other), "positives": positive_count}


def select_most_specific(release: Release, columns: Array) -> Array:
    """Return those of `columns` with no child among them. They must include all their ancestors."""
    return np.setdiff1d(columns, concatenate_row_indices(release.parents, columns))


def describe_not_annotation(release: Release, row_index: int) -> NotAnnotation:
    annotations, column_count = release.get_content(AnnotationContent), release.summary.terms
    index = int(annotations.not_terms[row_index])
    terms = release.terms if index < column_count else release.get_content(OntologyContent)
    index -= 0 if index < column_count else column_count
    evidence, reference = annotations.not_sources[row_index]
    return {
        "stated_for": {"id": terms.ids[index], "name": terms.names[index]},
        "evidence": evidence,
        "reference": reference,
    }


def find_not_annotations(release: Release, column: int) -> dict[int, int]:
    """Return, by gene, the index of its NOT row on the term or else on the nearest ancestor."""
    annotations, ancestors = release.get_content(AnnotationContent), [column]
    for term in ancestors:
        parents = get_row_indices(release.parents, term).tolist()
        ancestors.extend(parent for parent in parents if parent not in ancestors)
    row_indices: dict[int, int] = {}
    for term in ancestors:
        for row_index in np.flatnonzero(annotations.not_terms == term).tolist():
            row_indices.setdefault(int(annotations.not_genes[row_index]), row_index)
    return row_indices


def _list_curated_negatives(release: Release, column: int) -> list[CuratedNegative]:
    uncontradicted = set(get_row_indices(curated_negatives(release), column).tolist())
    records: list[CuratedNegative] = [
        {
            **schemas.describe_gene(release, gene),
            **describe_not_annotation(release, row_index),
            "contradictory": gene not in uncontradicted,
        }
        for gene, row_index in find_not_annotations(release, column).items()
    ]
    return sorted(records, key=lambda record: record["symbol"])
