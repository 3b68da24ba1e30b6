"""Normalise every request, and give every response its headers, ETag and compression."""

import re
from dataclasses import dataclass

from anyio import to_thread
from isal import isal_zlib
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CONTENT_SECURITY_POLICY = (
    b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    b"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)  # Plotly sets styles inline
SECURITY_HEADERS = [
    (b"content-security-policy", CONTENT_SECURITY_POLICY),
    (b"x-content-type-options", b"nosniff"),
]
TEXT_TYPES = ("text/", "application/json", "image/svg")
MIN_COMPRESSED_BYTES = 1000
MAX_EVENT_LOOP_BYTES = 1_000_000  # a larger body is compressed in a thread


@dataclass
class NormalizeRequests:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            root = scope.get("root_path", "")
            if not f"{scope['path']}/".startswith(f"{root}/"):  # the proxy stripped the prefix
                scope = {**scope, "path": root + scope["path"]}
            if scope["method"] == "HEAD":  # the server omits the body
                scope = {**scope, "method": "GET", "head": True}
        await self.app(scope, receive, send)


@dataclass
class StandardHeaders:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start: Message = {}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message)
                return
            if start:
                await _complete_response(scope, start, message)
                await send(dict(start))
                start.clear()
            await send(message)

        await self.app(scope, receive, send_with_headers)


def is_not_modified(request_headers: Headers, etag: str) -> bool:
    """Whether If-None-Match has * or the weak `etag`."""
    tags = ",".join(request_headers.getlist("if-none-match"))
    return tags.strip() == "*" or etag.removeprefix("W/") in tags


def accepts_gzip(request_headers: Headers) -> bool:
    """A coding is refused by q=0, and * stands for those that are not named."""
    items = ",".join(request_headers.getlist("accept-encoding")).lower().replace(" ", "").split(",")
    accepted = {item.split(";")[0]: not re.search(r";q=0\.?0*$", item) for item in items}
    return accepted.get("gzip", accepted.get("*", False))


async def _complete_response(scope: Scope, start: Message, first_message: Message) -> None:
    """Modify the ASGI messages `start` and `first_message` in place."""
    request_headers, headers = Headers(scope=scope), MutableHeaders(scope=start)
    headers.raw.extend(SECURITY_HEADERS)
    is_cacheable = scope["method"] == "GET" and start["status"] in (200, 304)
    # Even a named release can be dropped and built again, so a copy must always be revalidated.
    headers.setdefault("Cache-Control", "public, no-cache" if is_cacheable else "no-store")
    if first_message.get("more_body"):  # a download has its own ETag and compression
        return
    body = first_message.get("body", b"")
    is_text = headers.get("content-type", "").startswith(TEXT_TYPES)
    can_compress = (
        is_text and "content-encoding" not in headers and len(body) >= MIN_COMPRESSED_BYTES
    )
    if can_compress:
        headers.add_vary_header("Accept-Encoding")
    if is_cacheable and "etag" not in headers:
        # It is weak because the plain and the compressed response share it.
        etag = f'W/"{len(body):x}-{isal_zlib.crc32(body):x}-{isal_zlib.adler32(body):x}"'
        headers["ETag"] = etag
        if is_not_modified(request_headers, etag):
            start["status"], first_message["body"] = 304, b""
            del headers["Content-Length"]
            return
    if can_compress and accepts_gzip(request_headers):
        is_small = len(body) <= MAX_EVENT_LOOP_BYTES
        body = _compress_body(body) if is_small else await to_thread.run_sync(_compress_body, body)
        first_message["body"] = body
        headers["Content-Encoding"], headers["Content-Length"] = "gzip", str(len(body))


def _compress_body(body: bytes) -> bytes:
    """ISA-L is several times faster than zlib, which Starlette's middleware uses."""
    return isal_zlib.compress(body, 1, wbits=31)
