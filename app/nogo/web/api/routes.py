"""The routes of the API."""

import hashlib
import math
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response

from nogo.limits import check_limit
from nogo.output import formats
from nogo.queries.base import MultiOrganismQuery, Query
from nogo.queries.lists.custom import CustomNegativesQuery
from nogo.queries.lists.expected_errors import ExpectedErrorsQuery
from nogo.queries.lists.likely import LikelyQuery
from nogo.queries.lists.negatives import NegativesQuery
from nogo.queries.lists.profile import ProfileQuery
from nogo.queries.lists.training_set import TrainingSetQuery
from nogo.queries.pairs.check import CheckQuery
from nogo.queries.pairs.labels import LabelPlan, LabelsQuery
from nogo.queries.pairs.rescore import RescoreQuery
from nogo.queries.records.gene import GeneQuery
from nogo.queries.records.gene_search import GeneSearchQuery
from nogo.queries.records.organism import OrganismQuery, OrganismResult
from nogo.queries.records.positives import PositivesQuery
from nogo.queries.records.resolve import ResolveQuery
from nogo.queries.records.term import TermQuery
from nogo.queries.records.term_search import TermSearchQuery
from nogo.queries.records.validation import ValidationQuery
from nogo.queries.schemas import Doc, Record
from nogo.release.catalog import select_newest_releases
from nogo.web.catalogs import STILL_BUILDING
from nogo.web.http.openapi import describe_operation
from nogo.web.http.params import filter_api_params, get_body_option, read_params
from nogo.web.http.responses import MEDIA_TYPES, build_json_response, build_release_headers
from nogo.web.http.routing import RequestContext, get_catalog, route_get, route_query
from nogo.web.limits import INPUT_LIMITS
from nogo.web.scheduling.queues import get_scheduler

router = APIRouter()
LIST_TAG, RECORD_TAG = "Negatives", "Organisms, terms and genes"
DEFAULT_SEARCH_LIMIT = 50
ORGANISM_OPTIONS = OrganismQuery.declarations | formats.DocumentFormat.declarations
# Fixed words such as /positives must come before the patterns that would also match them.
ENDPOINTS: dict[str, tuple[type[Query[Any]], type[formats.Format]]] = {
    "": (OrganismQuery, formats.DocumentFormat),
    "/terms": (TermSearchQuery, formats.TableFormat),
    "/genes": (GeneSearchQuery, formats.TableFormat),
    "/genes/{gene:path}": (GeneQuery, formats.DocumentFormat),
    "/negatives": (CustomNegativesQuery, formats.ListFormat),
    "/resolve": (ResolveQuery, formats.TableFormat),
    "/labels": (LabelsQuery, formats.LabelsFormat),
    "/check": (CheckQuery, formats.TableFormat),
    "/rescore": (RescoreQuery, formats.PredictionsFormat),
    "/{term}": (TermQuery, formats.DocumentFormat),
    "/{term}/positives": (PositivesQuery, formats.GeneTableFormat),
    "/{term}/validation": (ValidationQuery, formats.DocumentFormat),
    "/{term}/training-set": (TrainingSetQuery, formats.TrainingSetFormat),
    "/{term}/{method}": (NegativesQuery, formats.ListFormat),
    "/{term}/{method}/likely": (LikelyQuery, formats.ListFormat),
    "/{term}/{method}/profile": (ProfileQuery, formats.DocumentFormat),
    "/{term}/{method}/errors": (ExpectedErrorsQuery, formats.DocumentFormat),
}


class HealthResult(Record):
    status: Annotated[Literal["ok"], Doc("Anything else is an error, with status 503.")]
    releases: Annotated[int, Doc("How many releases the database holds.")]


class OrganismsResult(Record):
    organisms: Annotated[list[OrganismResult], Doc("A description of each organism's release.")]


@router.get("/healthz", response_model=HealthResult, tags=[RECORD_TAG])
async def check_health(request: Request) -> Response:
    """Whether the site has warmed up and its database answers. The demo must have built too."""
    catalog, queue = get_catalog(request), get_scheduler(request).health
    if catalog.is_building:
        raise HTTPException(503, STILL_BUILDING)
    if catalog.is_warming_up:  # heavy requests could time out while the kernels are compiled
        raise HTTPException(503, "The site is starting. Try again in a few seconds.")
    releases = await queue.run(request, lambda: catalog.list_releases(force_refresh=True))
    return build_json_response(HealthResult(status="ok", releases=len(releases)))


@route_get(
    router,
    "/api/organisms",
    response_model=OrganismsResult,
    tags=[RECORD_TAG],
    openapi_extra=describe_operation("GET", [], ORGANISM_OPTIONS, {}),
)
def list_organisms(request: Request) -> Response:
    """Describe the newest release of every organism, or every release of one name."""
    params = filter_api_params(read_params(request, ORGANISM_OPTIONS), ORGANISM_OPTIONS)
    formats.DocumentFormat.from_params(params)  # which rejects any other format
    name, releases = OrganismQuery.from_params(params).release, get_catalog(request).list_releases()
    selected = [r for r in releases if r.name == name] if name else select_newest_releases(releases)
    organisms = [OrganismQuery().execute(release).content for release in selected]
    return build_json_response(OrganismsResult(organisms=organisms))


def _execute_query(context: RequestContext[Query[Any], formats.Format]) -> Response:
    result = context.query.execute_all(context.releases, INPUT_LIMITS)
    is_matrix, format_name = isinstance(result, LabelPlan), context.format.format
    if is_matrix and format_name in ("json", "tsv"):
        unit = "pairs as text, which npz and Parquet hold better"
        check_limit(math.prod(result.shape), INPUT_LIMITS.max_rows, unit)
    body = context.format.serialize(result)  # first, since a stream has its notes only at its end
    headers = build_release_headers(context.releases, result.notes)
    if is_matrix and format_name != "json":
        stem = "nogo-{organism}-{release}-{method}-labels".format(**result.metadata)
        digest = hashlib.sha256(body).hexdigest()[:6]  # so that other options give another name
        file_name = f"{stem.replace(',', '+')[:150]}_{digest}.{format_name}"
        headers["Content-Disposition"] = f'attachment; filename="{file_name}"'
    return Response(body, headers=headers, media_type=MEDIA_TYPES[format_name])


def _add_endpoint(
    path: str, query_class: type[Query[Any]], format_class: type[formats.Format]
) -> None:
    """A query that takes lists of genes can also be POSTed, since those can be long."""
    options = query_class.declarations | format_class.declarations
    body = options.get(get_body_option(options))
    other_formats = [name for name in options["format"].type.json_schema["enum"] if name != "json"]
    content = {MEDIA_TYPES[name]: {"schema": {"type": "string"}} for name in other_formats}
    is_list = "n" in options or issubclass(query_class, MultiOrganismQuery)
    route_query(
        router,
        f"/api/{{organism}}{path}",
        query_class,
        format_class,
        http_methods=["GET"] if body is None else ["POST"] if body.is_required else ["GET", "POST"],
        defaults={"limit": DEFAULT_SEARCH_LIMIT} if query_class is TermSearchQuery else {},
        response_model=query_class.schema,
        responses={200: {"content": content}},
        tags=[LIST_TAG if is_list else RECORD_TAG],
    )(_execute_query)


for _path, _classes in ENDPOINTS.items():
    _add_endpoint(_path, *_classes)
