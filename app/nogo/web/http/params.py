"""Read a request's parameters from its URL and its body."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Annotated, Any, TypeAlias

import anyio
import orjson
from fastapi import Depends, Request
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.types import Message

from nogo.errors import InputError
from nogo.queries.options.declaration import Option
from nogo.queries.options.types import NAMES
from nogo.tables.text_files import FileText
from nogo.web import limits
from nogo.web.scheduling.queues import get_scheduler

Declarations: TypeAlias = Mapping[str, Option]
Params: TypeAlias = dict[str, Any]


async def _receive_body(request: Request) -> AsyncIterator[bytearray]:
    """A POST acquires its slot before its body can take any memory."""
    too_large = HTTPException(413, f"A request may hold at most {limits.MAX_BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length") or 0) > limits.MAX_BODY_BYTES:
        raise too_large
    with get_scheduler(request).post_limit.acquire():
        body, timeout = bytearray(), limits.CLIENT_TIMEOUT_SECONDS
        with anyio.move_on_after(timeout) as cancel_scope:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.MAX_BODY_BYTES:
                    raise too_large
        if cancel_scope.cancelled_caught:
            raise HTTPException(408, f"The request did not arrive within {timeout} seconds.")
        yield body


Body = Annotated[bytearray, Depends(_receive_body, scope="function")]


def read_params(request: Request, options: Declarations, body: bytearray | None = None) -> Params:
    """A list that is in both the URL and the `body` has the items of both."""
    url_params = _collect_fields(request.query_params.multi_items(), options)
    if body is None:
        return url_params
    body_params = _parse_body(request, body, options)
    for name, items in url_params.items():
        if isinstance(items, list):
            body_items = body_params.pop(name, None) or []
            items += body_items if isinstance(body_items, list) else [body_items]
    return url_params | body_params


def get_body_option(options: Declarations) -> str:
    """Return the name of the option for which a body of plain text stands."""
    names = ("positives", "names", "pairs", "predictions")
    return next((name for name in names if name in options), "genes")


def filter_api_params(params: Params, options: Declarations) -> Params:
    """Reject unknown names, and drop blank values. A blank list stays, to be rejected as empty."""
    if unknown := sorted(params.keys() - options.keys()):
        raise InputError(
            f"{unknown[0][:100]!r} is not an option here. Choose from {', '.join(options)}."
        )
    return {
        name: value
        for name, value in params.items()
        if value is not None and (value != "" or options[name].type is NAMES)
    }


def filter_page_params(params: Params, options: Declarations) -> Params:
    """Drop a form's blank fields, and unknown names such as a shared link's tracking tags."""
    filtered = {}
    for name, value in params.items():
        if isinstance(value, list):
            value = [item for item in value if not isinstance(item, str | bytes) or item.strip()]
        if name in options and value not in (None, "", []):
            filtered[name] = value
    return filtered


def _parse_body(request: Request, body: bytearray, options: Declarations) -> Params:
    """Parse JSON, a form with or without files, or a bare list of genes."""
    content_type = request.headers.get("content-type", "")
    # curl labels any body as a form, so look at how it starts.
    starts_as_form = _decode_text(body[:40]).partition("=")[0] in options and b"=" in body
    if "multipart/" in content_type or ("urlencoded" in content_type and starts_as_form):
        return _collect_fields(anyio.run(_parse_form, request, body), options)
    if "json" in content_type or _decode_text(body[:100]).lstrip().startswith("{"):
        return _parse_json(_decode_text(body))
    if body or (content_type and get_body_option(options) not in request.query_params):
        return {get_body_option(options): [bytes(body)]}
    return {}


def _collect_fields(fields: Iterable[tuple[str, str | bytes]], options: Declarations) -> Params:
    params: Params = {}
    for name, value in fields:
        if name in options and (option_type := options[name].type).is_repeatable:
            if isinstance(value, str) and option_type is NAMES and re.search(r"[\s,;]", value):
                value = FileText.normalize(value)
            params.setdefault(name, []).append(value)
        else:
            params[name] = value
    return params


async def _parse_form(request: Request, body: bytearray) -> list[tuple[str, str | bytes]]:
    async def replay_body() -> Message:
        return {"type": "http.request", "body": bytes(body)}

    fields: list[tuple[str, str | bytes]] = []
    async with Request(request.scope, replay_body).form(
        max_fields=limits.MAX_FORM_FIELDS, max_part_size=limits.MAX_BODY_BYTES
    ) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                fields.append((name, value))
            elif value.filename:  # a browser sends a nameless file if none is chosen
                fields.append((name, await value.read()))
    return fields


def _decode_text(data: bytes | bytearray) -> str:
    return data.decode("utf-8-sig", "replace")


def _parse_json(text: str) -> Params:
    try:
        params = orjson.loads(text or "{}")
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from error
    if not isinstance(params, dict):
        raise InputError('The body must be a JSON object, such as {"positives": ["TP53"]}.')
    return params
