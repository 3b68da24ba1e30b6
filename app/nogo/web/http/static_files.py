"""The site's own static files, and Plotly's script from the installed package."""

import gzip
import zlib
from functools import cache
from importlib.metadata import version
from mimetypes import guess_type
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from nogo import settings
from nogo.web.http.middleware import accepts_gzip

PLOTLY = "plotly.min.js"


class SiteFiles(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=settings.get_resource_directory("static"))

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path == PLOTLY and scope["method"] == "GET":
            response = await run_in_threadpool(_build_plotly_response, Headers(scope=scope))
        else:
            response = await super().get_response(path, scope)
        if scope["query_string"].startswith(b"v="):  # the URL changes with the file
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response

    def file_response(self, full_path: Any, *args: Any, **kwargs: Any) -> Response:
        """Without ranges or a strong ETag, which would not hold for the compressed response."""
        return Response(Path(full_path).read_bytes(), media_type=guess_type(full_path)[0])


@cache
def get_static_version(name: str) -> str:
    if name == PLOTLY:
        return version("plotly")
    return f"{zlib.crc32((settings.get_resource_directory('static') / name).read_bytes()):x}"


def _build_plotly_response(request_headers: Headers) -> Response:
    if not accepts_gzip(request_headers):
        return Response(settings.find_plotly_script().read_bytes(), media_type="text/javascript")
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(compress_plotly(), headers=headers, media_type="text/javascript")


@cache
def compress_plotly() -> bytes:
    """It is megabytes long, so it is compressed once, at a high level."""
    return gzip.compress(settings.find_plotly_script().read_bytes(), 6, mtime=0)
