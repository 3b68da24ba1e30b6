"""Derive routes from a query's options, and schedule each request by its estimated cost."""

import inspect
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response

from nogo.errors import NotFoundError, ReleaseDroppedError
from nogo.queries.base import Query
from nogo.queries.options.declaration import Options
from nogo.release.catalog import StoredRelease, select_newest_releases
from nogo.release.release import require_single_release
from nogo.web import limits
from nogo.web.catalogs import SiteCatalog
from nogo.web.http.openapi import describe_operation
from nogo.web.http.params import Body, Params, filter_api_params, filter_page_params, read_params
from nogo.web.scheduling.queues import get_scheduler

QueryType = TypeVar("QueryType", bound=Query[Any])
FormatType = TypeVar("FormatType", bound=Options)
# Its last argument is the highest cost that its queue accepts. Above that, it returns None.
RawHandler: TypeAlias = Callable[[Request, Params, float], Response | None]


@dataclass(frozen=True)
class RequestContext(Generic[QueryType, FormatType]):
    request: Request
    releases: list[StoredRelease]
    query: QueryType
    format: FormatType

    @property
    def release(self) -> StoredRelease:
        return require_single_release(self.releases)


def get_catalog(request: Request) -> SiteCatalog:
    return request.app.state.catalog


def list_latest_releases(request: Request) -> list[StoredRelease]:
    return select_newest_releases(get_catalog(request).list_releases())


def route_query(
    router: APIRouter,
    path: str,
    query_class: type[QueryType],
    format_class: type[FormatType],
    **route_options: Any,
) -> Callable[[Callable[[RequestContext[QueryType, FormatType]], Response]], None]:
    """Register a handler that gets the validated query. See `add_routes` for `route_options`."""

    def register(handler: Callable[[RequestContext[QueryType, FormatType]], Response]) -> None:
        def handle(request: Request, params: Params, max_cost: float) -> Response | None:
            query, output_format = query_class.from_params(params), format_class.from_params(params)
            releases = get_catalog(request).find_releases(params["organism"], query.release)
            with suppress(NotFoundError):  # the handler reports it
                if query.estimate_cost(releases[0]) > max_cost:
                    return None
            return handler(RequestContext(request, releases, query, output_format))

        add_routes(router, path, handle, query_class, format_class, **route_options)

    return register


def add_routes(
    router: APIRouter,
    path: str,
    handler: RawHandler,
    query_class: type[Query[Any]],
    format_class: type[Options] = Options,
    http_methods: Sequence[str] = ("GET",),
    defaults: Params | None = None,
    **openapi_options: Any,
) -> None:
    """`handler` runs in a thread. A `router` outside OpenAPI ignores unknown parameters."""
    path_names = re.findall(r"{(\w+)", path)
    all_options = query_class.declarations | format_class.declarations
    options = {name: option for name, option in all_options.items() if name not in path_names}
    filter_params = filter_api_params if router.include_in_schema else filter_page_params

    def respond(request: Request, body: bytearray | None, max_cost: float) -> Response | None:
        params = filter_params(read_params(request, options, body), options)
        params = (defaults or {}) | params | request.path_params
        try:
            return handler(request, params, max_cost)
        except ReleaseDroppedError:  # the catalog was stale
            get_catalog(request).list_releases(force_refresh=True)
            return handler(request, params, max_cost)

    async def handle_get(request: Request) -> Response:
        work = partial(respond, request, None, limits.MAX_QUICK_COST)
        return await get_scheduler(request).quick.run(request, work) or await handle_heavy(request)

    async def handle_post(request: Request, body: Body) -> Response:
        return await handle_heavy(request, body)

    async def handle_heavy(request: Request, body: bytearray | None = None) -> Any:
        work = partial(respond, request, body, math.inf)
        return await get_scheduler(request).run_heavy(request, work)

    for http_method in http_methods:
        router.add_api_route(
            path,
            handle_get if http_method == "GET" else handle_post,
            methods=[http_method],
            name=query_class.__name__.removesuffix("Query"),
            description=" ".join((inspect.getdoc(query_class) or "").split()),
            openapi_extra=describe_operation(http_method, path_names, all_options, defaults or {}),
            **openapi_options,
        )
    if "GET" not in http_methods:  # or a later route would take the path's last word for a term
        router.add_api_route(path, _reject_get, include_in_schema=False)


async def _reject_get(request: Request) -> Response:
    raise HTTPException(405, headers={"Allow": "POST"})


def route_get(
    router: APIRouter, path: str, *, is_heavy: bool = False, **openapi_options: Any
) -> Callable[[Callable[[Request], Response]], None]:
    """Register a handler for a `path` that has no query."""

    def register(handler: Callable[[Request], Response]) -> None:
        @router.get(path, name=handler.__name__, description=handler.__doc__, **openapi_options)
        async def handle_get(request: Request) -> Response:
            scheduler = get_scheduler(request)
            run = scheduler.run_heavy if is_heavy else scheduler.quick.run
            return await run(request, lambda: handler(request))

    return register
