"""An organism's page, and its search page."""

from typing import Any

from fastapi import APIRouter, Response

from nogo.errors import UnrankedTermError
from nogo.go.vocabulary import BRANCHES, ROOTS
from nogo.queries.options.declaration import Options
from nogo.queries.records.gene_search import GeneSearchQuery
from nogo.queries.records.organism import OrganismQuery
from nogo.queries.records.term import iter_other_organisms
from nogo.queries.records.term_search import TermSearchQuery, find_unranked_term
from nogo.queries.schemas import describe_sized_term
from nogo.release.release import Release
from nogo.resolution.terms.ids import look_up_term
from nogo.web.api.routes import DEFAULT_SEARCH_LIMIT
from nogo.web.http.routing import RequestContext, route_query
from nogo.web.rendering.quality import build_panels, rank_methods
from nogo.web.rendering.ranking_table import MAX_TABLE_ROWS
from nogo.web.rendering.templates import render_page

router = APIRouter(include_in_schema=False)
ROOT_BY_BRANCH = dict(zip(BRANCHES, ROOTS, strict=True))


@route_query(router, "/{organism}", OrganismQuery, Options)
def show_organism(context: RequestContext[OrganismQuery, Options]) -> Response:
    release, holdout = context.release, context.release.summary.holdout
    quality = holdout.quality if holdout else {}
    return render_page(
        context.request,
        "organism.html",
        release=release,
        details=OrganismQuery().execute(release).content,
        panels=build_panels(quality),
        method_areas=rank_methods(quality),
        roots=ROOT_BY_BRANCH,
    )


@route_query(
    router, "/{organism}/terms", TermSearchQuery, Options, defaults={"limit": DEFAULT_SEARCH_LIMIT}
)
def show_search(context: RequestContext[TermSearchQuery, Options]) -> Response:
    release, query = context.release, context.query
    query.limit = min(query.limit or MAX_TABLE_ROWS, MAX_TABLE_ROWS)
    matches, unranked = query.execute(release), find_unranked_term(release, query.q)
    parent = look_up_term(release, query.parent)[0] if query.parent else None
    column = release.terms.column_by_id.get(parent or "")
    return render_page(
        context.request,
        "terms.html",
        release=release,
        query=query,
        params=query.get_non_defaults("release", "offset"),
        matches={**matches.metadata, "terms": matches.get_rows()},
        parent=parent if column is None else release.terms.names[column],
        unranked=unranked and describe_unranked_term(release, unranked),
        genes=[] if query.offset else GeneSearchQuery(query.q, limit=8).execute(release).get_rows(),
        roots=ROOT_BY_BRANCH,
    )


def describe_unranked_term(release: Release, error: UnrankedTermError) -> dict[str, Any]:
    return {
        "id": error.term,
        "message": error.problem,
        "alternatives": [
            describe_sized_term(release, column) for column in error.alternative_columns
        ],
        "other_organisms": list(iter_other_organisms(release, error.term)),
    }
