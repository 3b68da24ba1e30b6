"""Search and browse terms."""

import re
from typing import Annotated

import numpy as np

from nogo.arrays import Array, get_row_indices
from nogo.errors import UnrankedTermError
from nogo.go.vocabulary import BRANCHES, ROOTS
from nogo.queries.base import Query, Table
from nogo.queries.options.declaration import option
from nogo.queries.options.types import TEXT, build_integer_type
from nogo.queries.schemas import Doc, ReleaseMetadata, SizedTerm, describe_release
from nogo.release.contents import OntologyContent
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_branch, find_term, parse_term_id
from nogo.resolution.terms.search import (
    extract_term_id,
    find_matching_synonym,
    find_unranked_id,
    match_terms,
    split_words,
)

MAX_SYNONYM_LOOKUPS = 200
WORD_COST = 300  # of a search for one word's misspellings


class TermSearchMetadata(ReleaseMetadata):
    total: Annotated[int, Doc("How many terms match, beyond limit too.")]
    synonyms: Annotated[dict[str, str], Doc("By id, the synonym through which it matched.")]
    note: Annotated[str | None, Doc("Why the term of that very name or id is not listed.")]


class TermSearchResult(TermSearchMetadata):
    terms: Annotated[list[SizedTerm], Doc("The matching terms, the best first.")]


class TermSearchQuery(Query[Table[TermSearchMetadata]]):
    """Search terms by id, name or synonym, or browse them from the largest down."""

    schema = TermSearchResult

    q: str = option(TEXT, "Words, or a GO id.", default="", example="rna bind", kw_only=False)
    branch: str | None = option(TEXT, "Only BP, MF or CC.", default=None)
    parent: str | None = option(TEXT, "Only the children of this term or root.", default=None)
    min_positives: int | None = option(
        build_integer_type(0), "Only terms with at least this many genes.", default=None
    )
    max_positives: int | None = option(
        build_integer_type(0), "Only terms with at most this many genes.", default=None
    )
    limit: int | None = option(build_integer_type(1), "The most results to give.", default=None)
    offset: int = option(build_integer_type(0), "How many results to skip.", default=0)

    def estimate_cost(self, release: Release) -> float:
        row_count = min(self.limit or release.summary.terms, release.summary.terms)
        return WORD_COST * len(split_words(self.q)) + row_count

    def execute(self, release: Release) -> Table[TermSearchMetadata]:
        terms, costs = release.terms, match_terms(release, self.q.strip())
        is_match = np.isfinite(costs) & (terms.sizes >= (self.min_positives or 0))
        if self.max_positives is not None:
            is_match &= terms.sizes <= self.max_positives
        if self.branch:
            is_match &= terms.branches == find_branch(self.branch)
        matches = np.flatnonzero(is_match)
        if self.parent:
            matches = np.intersect1d(matches, _get_children(release, self.parent))
        matches = matches[np.lexsort((-terms.sizes[matches], costs[matches]))]
        page = matches[self.offset :][: self.limit].tolist()
        table = {
            "id": [terms.ids[column] for column in page],
            "name": [terms.names[column] for column in page],
            "branch": [BRANCHES[branch] for branch in terms.branches[page].tolist()],
            "positives": terms.sizes[page].tolist(),
        }
        synonyms = {
            terms.ids[column]: synonym
            for column in page[:MAX_SYNONYM_LOOKUPS]
            if self.q and (synonym := find_matching_synonym(release, column, self.q))
        }
        note = str(error) if (error := find_unranked_term(release, self.q)) else None
        metadata: TermSearchMetadata = {
            **describe_release(release),
            "total": len(matches),
            "synonyms": synonyms,
            "note": note,
        }
        return Table(metadata, "terms", table, [note] if note else [])


def find_unranked_term(release: Release, text: str) -> UnrankedTermError | None:
    """Return the reason why the term whose id or name is exactly `text` has no ranking, if any."""
    term = extract_term_id(text) or (text and find_unranked_id(release, text))
    is_id_prefix = re.fullmatch(r"(?i)\s*GO[:_][0-9]{0,6}\s*", text)
    try:
        if term and not is_id_prefix:
            find_term(release, term)
    except UnrankedTermError as error:
        return error
    return None


def _get_children(release: Release, parent: str) -> Array:
    """Return the columns directly below the term `parent`, which may be a root."""
    roots = release.get_content(OntologyContent).ids[: len(ROOTS)]
    if (term := parse_term_id(parent)) in ROOTS and term in roots:
        return get_row_indices(release.children, release.summary.terms + roots.index(term))
    return get_row_indices(release.children, find_term(release, parent))
