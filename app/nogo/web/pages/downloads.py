"""The page of bulk files. It shows a file's size before it offers the file."""

from typing import Any

from fastapi import APIRouter, Request, Response

from nogo.errors import InputError, NotFoundError
from nogo.output.export_text import build_file_name
from nogo.queries.lists.export import ExportQuery
from nogo.release.release import Release
from nogo.web.http.routing import get_catalog, list_latest_releases, route_get
from nogo.web.rendering.links import Links
from nogo.web.rendering.templates import render_page

router = APIRouter(include_in_schema=False)
BYTES_PER_NEGATIVE = {"long": 12, "wide": 3, "gmt": 3, "matrix": 5, "matrix-consistent": 5}
BYTES_PER_GENE = 200  # a matrix also has the genes' names
DEFAULTS = {"layout": "long", "n": "500"}


@route_get(router, "/downloads")
def show_downloads(request: Request) -> Response:
    catalog, latest = get_catalog(request), list_latest_releases(request)
    params = DEFAULTS | dict(request.query_params)
    # The form names a release with its organism, so that the two cannot disagree.
    organism, _, name = params.get("organism", "").partition(" ")
    release = latest[0] if latest else None
    if organism:
        release = catalog.find_release(organism, name or params.get("release"))
    file = error_message = None
    try:
        file = release and _describe_file(Links(request), release, params)
    except (InputError, NotFoundError) as error:
        error_message = str(error)
    return render_page(
        request,
        "downloads.html",
        release=release,
        latest=latest,
        status=422 if error_message else 200,
        releases=catalog.list_cached_releases(),
        params=params,
        file=file,
        error_message=error_message,
    )


def _describe_file(links: Links, release: Release, params: dict[str, str]) -> dict[str, Any]:
    if not params["n"].strip():
        raise InputError("Say how many negatives each term should have: a number, or all.")
    if params["layout"] not in BYTES_PER_NEGATIVE:
        layouts = ", ".join(BYTES_PER_NEGATIVE)
        raise InputError(f"There is no layout {params['layout'][:40]!r}. Choose from {layouts}.")
    names = ("method", "n", "branch", "known_in_branch")
    query = ExportQuery.from_params({name: params[name] for name in names if params.get(name)})
    plan, (layout, _, consistent) = query.execute(release), params["layout"].partition("-")
    url_params = query.get_non_defaults("method") | {"release": release.name}
    url_params |= {"consistent": bool(consistent)} if layout == "matrix" else {"layout": layout}
    byte_count = plan.max_row_count * BYTES_PER_NEGATIVE[layout]
    if layout == "matrix":
        positive_count = release.terms.sizes[plan.columns].sum()
        byte_count += (
            BYTES_PER_NEGATIVE[layout] * positive_count + BYTES_PER_GENE * release.gene_count
        )
    file_name = f"{plan.method}.{'npz' if layout == 'matrix' else 'tsv.gz'}"
    return {
        "name": build_file_name(plan, layout, consistent=bool(consistent)),
        "url": links.build_url("download", release.organism, file_name, **url_params),
        "terms": len(plan.columns),
        "negatives": plan.max_row_count,
        "bytes": byte_count,
        "may_grow": bool(consistent),
    }
