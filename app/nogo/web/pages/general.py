"""The pages that are about no one organism."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from nogo.queries.records.organism import OrganismQuery
from nogo.queries.schemas import describe_sized_term
from nogo.web.api.reference import build_reference
from nogo.web.http.routing import get_catalog, list_latest_releases, route_get
from nogo.web.rendering.examples import select_example_terms
from nogo.web.rendering.links import Links
from nogo.web.rendering.quality import average_quality, build_panels
from nogo.web.rendering.templates import render_page

router = APIRouter(include_in_schema=False)


@route_get(router, "/")
def show_home(request: Request) -> Response:
    latest = list_latest_releases(request)
    examples = [describe_sized_term(r, c) for r in latest[:1] for c in select_example_terms(r)]
    organisms = [OrganismQuery().execute(release).content for release in latest]
    return render_page(
        request, "home.html", latest=latest, organisms=organisms, example_terms=examples
    )


@route_get(router, "/search")
def redirect_search(request: Request) -> Response:
    """The home page's form is sent here, since a form cannot put the organism into a path."""
    params = request.query_params
    organism = get_catalog(request).find_release(params.get("organism", "")).organism
    return RedirectResponse(Links(request).build_url(organism, "terms", q=params.get("q")), 303)


@route_get(router, "/methods")
def show_methods(request: Request) -> Response:
    latest = list_latest_releases(request)
    validated = [release for release in latest if release.summary.holdout]
    panels = build_panels(average_quality(validated))
    return render_page(
        request, "methods.html", latest=latest, validated_releases=validated, panels=panels
    )


@route_get(router, "/docs", is_heavy=True)  # the first request executes every query
def show_reference(request: Request) -> Response:
    latest = list_latest_releases(request)
    reference = build_reference(request.app.openapi(), latest[0] if latest else None)
    return render_page(request, "docs.html", latest=latest, api=reference)


@router.get("/api")
async def redirect_api(request: Request) -> Response:
    return RedirectResponse(Links(request).build_url("docs"), 303)


@router.get("/about")
async def redirect_about(request: Request) -> Response:
    return RedirectResponse(Links(request).build_url("methods"), 303)
