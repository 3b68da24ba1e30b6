"""Stream bulk files."""

import hashlib
import logging
from collections.abc import AsyncIterator, Iterator
from typing import Any

import anyio
from fastapi import APIRouter, Request, Response
from starlette.requests import ClientDisconnect
from starlette.responses import StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from nogo.errors import NogoError
from nogo.output.chunks import compress_chunks
from nogo.output.export_matrix import iter_matrix_chunks
from nogo.output.export_text import build_file_name, iter_text_chunks
from nogo.output.formats import MatrixOption, TextLayoutOptions
from nogo.queries.lists.export import ExportQuery
from nogo.queries.options.declaration import Options
from nogo.version import __version__
from nogo.web import limits
from nogo.web.http.middleware import is_not_modified
from nogo.web.http.responses import build_release_headers
from nogo.web.http.routing import RequestContext, route_query
from nogo.web.scheduling.queues import get_scheduler

router = APIRouter(tags=["Bulk files"])
GZIP, ZIP = "application/gzip", "application/zip"


class DownloadResponse(StreamingResponse):
    """Each chunk is a task in the heavy queue. No thread or connection waits for the client."""

    def __init__(self, request: Request, chunks: Iterator[bytes], headers: dict[str, str]) -> None:
        self._scheduler = get_scheduler(request)

        async def iter_scheduled_chunks() -> AsyncIterator[bytes]:
            yield b""  # which sends the headers
            while not request.scope.get("head"):
                chunk = await self._scheduler.heavy.run(
                    request, lambda: next(chunks, None), can_time_out=False
                )
                if chunk is None:
                    return
                yield chunk

        super().__init__(iter_scheduled_chunks(), headers=headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._scheduler.download_limit.acquire():
            await super().__call__(scope, receive, send)

    async def stream_response(self, send: Send) -> None:
        async def send_with_timeout(message: Message) -> None:
            with anyio.fail_after(limits.CLIENT_TIMEOUT_SECONDS):
                await send(message)

        try:
            await super().stream_response(send_with_timeout)
        except (NogoError, ClientDisconnect, TimeoutError) as error:
            # Returning without the last chunk aborts the connection.
            logging.getLogger("uvicorn.error").warning("A download stopped: %r", error)


def _download_file(context: RequestContext[ExportQuery, Any]) -> Response:
    request, release, options = context.request, context.release, context.format
    plan = context.query.execute(release)
    if isinstance(options, MatrixOption):
        chunks = iter_matrix_chunks(plan, consistent=options.consistent)
        name, media_type = build_file_name(plan, "matrix", consistent=options.consistent), ZIP
    else:
        chunks = compress_chunks(
            iter_text_chunks(plan, options.layout, options.ids), plan.provenance
        )
        name, media_type = build_file_name(plan, options.layout, options.ids), GZIP
    identity = (__version__, release.record.key, vars(context.query), vars(options))
    etag = f'W/"{hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]}"'
    if request.method == "GET" and is_not_modified(request.headers, etag):
        return Response(status_code=304, headers={"ETag": etag})
    headers = build_release_headers([release], plan.notes) | {
        "Content-Type": media_type,
        "Content-Disposition": f'attachment; filename="{name}"',
        "ETag": etag,
    }
    return DownloadResponse(request, chunks, headers)


def _add_download(extension: str, format_class: type[Options], media_type: str) -> None:
    route_query(
        router,
        f"/download/{{organism}}/{{method}}.{extension}",
        ExportQuery,
        format_class,
        http_methods=("GET", "POST"),
        response_class=Response,
        responses={
            200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}
        },
    )(_download_file)


_add_download("tsv.gz", TextLayoutOptions, GZIP)
_add_download("npz", MatrixOption, ZIP)
