"""Report every error in one JSON shape, or for a page as HTML."""

import logging
from typing import Annotated, Any

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from nogo.errors import CorruptionError, DatabaseError, NogoError, NotFoundError
from nogo.queries.schemas import Doc, Record
from nogo.release.catalog import select_newest_releases
from nogo.web.catalogs import STILL_BUILDING
from nogo.web.http.responses import build_json_response
from nogo.web.http.routing import get_catalog
from nogo.web.rendering.templates import adapt_message, render_page


class ErrorDetails(Record):
    status: Annotated[int, Doc("The HTTP status.", 404)]
    message: Annotated[str, Doc("A sentence that says what to do.")]


class ErrorResult(Record):
    error: Annotated[ErrorDetails, Doc("What went wrong.")]


ERROR_TYPES = NogoError, HTTPException, ClientDisconnect
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorResult, "description": "A mistake, or a limit was passed."},
    503: {"model": ErrorResult, "description": "The database is unavailable."},
}
MAX_MESSAGE_LENGTH = 3000
TITLES = {
    404: "Not found",
    413: "That is too large",
    429: "The site is busy",
    503: "The site is unavailable",
}
ROUTER_MESSAGES = {
    "Not Found": "There is nothing at this address. /docs lists the addresses.",
    "Method Not Allowed": "This address does not take that HTTP method. /docs lists the methods.",
}


async def handle_error(request: Request, error: Exception) -> Response:
    status, message = _classify_error(error)
    message = message[:MAX_MESSAGE_LENGTH]
    if isinstance(error, NotFoundError) and get_catalog(request).is_building:  # it may exist soon
        status, message = 503, f"{adapt_message(message)} {STILL_BUILDING}"
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    if path.split("/")[1] in ("api", "download", "healthz", "openapi.json"):
        content: ErrorResult = {"error": {"status": status, "message": message}}
        response = build_json_response(content, status)
    else:
        response = _render_error_page(request, status, message)
    response.headers.update(getattr(error, "headers", None) or {})
    if status == 405:
        response.headers["Allow"] = _complete_allow_header(request, response.headers.get("Allow"))
    if status == 503:
        response.headers["Retry-After"] = "5"
    return response


def _classify_error(error: Exception) -> tuple[int, str]:
    """Return the HTTP status and the message for the client."""
    if isinstance(error, DatabaseError):
        logging.getLogger("uvicorn.error").error("%s", error)  # clients must not learn its URL
        if isinstance(error, CorruptionError):
            return 503, "The database is damaged. Tell whoever runs this site."
        return 503, "The database is unavailable. Try again in a few seconds."
    if isinstance(error, HTTPException):
        return error.status_code, ROUTER_MESSAGES.get(error.detail, error.detail)
    return 404 if isinstance(error, NotFoundError) else 422, str(error)


def _complete_allow_header(request: Request, allow: str | None) -> str:
    """The router names the methods of only the first route that matches the path."""
    as_post = {**request.scope, "method": "POST"}
    takes_post = any(route.matches(as_post)[0] is Match.FULL for route in request.app.routes)
    return "POST" if allow == "POST" else "GET, HEAD, POST" if takes_post else "GET, HEAD"


def _render_error_page(request: Request, status: int, message: str) -> Response:
    """The page offers a search in the organism that the URL names, without a database query."""
    releases = get_catalog(request).list_cached_releases()
    organism = request.path_params.get("organism", "").lower()
    matches = [release for release in releases if release.organism == organism]
    if status == 404 and organism and not matches and len(request.path_params) == 1:
        message = f"There is no page or organism called {organism[:100]!r}."
    pinned = request.query_params.get("release")
    return render_page(
        request,
        "error.html",
        release=next((release for release in matches if pinned in (None, "", release.name)), None),
        latest=select_newest_releases(releases),
        status=status,
        title=TITLES.get(status, "That did not work"),
        message=adapt_message(message).replace(" /docs lists the addresses.", ""),
        unranked=None,
    )
