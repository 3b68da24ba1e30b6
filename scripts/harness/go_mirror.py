"""A mock of GO's release archive on loopback, which returns the same errors as the real hosts."""

import gzip
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from nogo.tables.text_files import iter_chunks


class MirrorServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files: dict[str, bytes] = {}
        self.redirects: dict[str, str] = {}
        # By path, the faults to inject into its next responses: an HTTP status code, "cut" for a
        # truncated body, or "html" for an error page with status 200.
        self.faults: dict[str, list[int | str]] = defaultdict(list)
        self.requests: list[str] = []

    def add_file(self, url_path: str, source_path: Path) -> None:
        """Serve `source_path` at `url_path`, and list its release in /index.html."""
        content = "".join(iter_chunks(source_path)).encode()
        self.files[url_path] = gzip.compress(content, 1) if url_path.endswith(".gz") else content
        releases = sorted({path.split("/")[1] for path in self.files} - {"current", "index.html"})
        links = (f'<a href="{self.url}/{release}/index.html">{release}</a>' for release in releases)
        self.files["/index.html"] = f"<html>Updated 2030-01-01 {''.join(links)}</html>".encode()

    def set_current_release(self, release: str, doi: str) -> None:
        self.files["/current/metadata/date.txt"] = f"{release}\n".encode()
        self.files["/current/metadata/release-date.json"] = f"{{date: {release}}}".encode()
        self.files[f"/{release}/metadata/release-archive-doi.json"] = f'{{"doi": "{doi}"}}'.encode()


class _RequestHandler(BaseHTTPRequestHandler):
    server: MirrorServer

    def do_GET(self) -> None:
        mirror, status = self.server, 200
        mirror.requests.append(self.path)
        fault = mirror.faults[self.path].pop(0) if mirror.faults[self.path] else None
        body = mirror.files.get(self.path)
        if self.headers.get("User-Agent", "python").lower().startswith("python"):
            status, body = 403, b"error code: 1010"
        elif isinstance(fault, int):
            status, body = fault, b"Try later"
        elif fault == "html":
            body = b"<html><body>Down for maintenance</body></html>"
        elif self.path in mirror.redirects:
            status, body = 302, b""
        elif body is None:
            status = 403 if self.path.startswith("/current/") else 404
            body = b"<Error><Code>AccessDenied</Code></Error>"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 302:
            self.send_header("Location", mirror.redirects[self.path])
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def run_go_mirror() -> Iterator[MirrorServer]:
    with MirrorServer() as mirror:
        Thread(target=mirror.serve_forever, args=[0.02]).start()
        try:
            yield mirror
        finally:
            mirror.shutdown()
