"""Build the URLs that pages link to."""

import base64
import re
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request

from nogo.release.release import Release
from nogo.web.http.static_files import get_static_version

_needs_no_quoting = re.compile(r"[\w:.-]*", re.ASCII).fullmatch


def quote_segment(segment: str) -> str:
    """Most path segments are plain ids, on which `quote` is slow."""
    return segment if _needs_no_quoting(segment) else quote(segment, ":")


class Links:
    """Its URLs are under the proxy's prefix, and keep a release that the request pinned."""

    def __init__(self, request: Request, release: Release | None = None) -> None:
        params, methods = request.query_params, release.methods if release else []
        self.root = request.scope.get("root_path", "")
        self.origin = f"{request.url.scheme}://{request.url.netloc}"
        self.pinned_release = release.name if release and params.get("release") else None
        method, is_known = params.get("method", "").lower(), params.get("known_in_branch", "")
        # These persist in every link from a term to a gene, and back.
        self.sticky_params: dict[str, Any] = {
            "method": method if method in methods else None,
            "known_in_branch": is_known.lower() in ("true", "1", "on", "yes"),
        }
        self._organism = release.organism if release else ""
        self._gene_affixes: dict[str | None, tuple[str, str]] = {}

    def build_url(self, *path: str, **params: Any) -> str:
        params = {
            name: "true" if value is True else value
            for name, value in params.items()
            if value is not None and value is not False and value != ""
        }
        url = f"{self.root}/" + "/".join(map(quote_segment, path))
        return f"{url}?{urlencode(params, doseq=True, safe=':')}" if params else url

    def build_page_url(self, *path: str, **params: Any) -> str:
        return self.build_url(self._organism, *path, **params | {"release": self.pinned_release})

    def build_term_url(self, term: str, **params: Any) -> str:
        return self.build_page_url(term, **self.sticky_params | params)

    def build_gene_url(self, gene: str, term: str | None = None) -> str:
        return quote_segment(gene).join(self.get_gene_affixes(term))

    def get_gene_affixes(self, term: str | None) -> tuple[str, str]:
        """Return the parts before and after the id in the URL of any gene's page."""
        if term not in self._gene_affixes:
            url = self.build_page_url("genes", "", term=term, **self.sticky_params)
            prefix, separator, query_string = url.partition("?")
            self._gene_affixes[term] = prefix, separator + query_string
        return self._gene_affixes[term]

    def build_api_url(self, *path: str, **params: Any) -> str:
        params.setdefault("release", self.pinned_release)
        return self.build_url("api", self._organism, *path, **params)

    @staticmethod
    def build_data_url(content: bytes) -> str:
        """Embed a TSV file in the page, so that it cannot differ from what the page shows."""
        return f"data:text/tab-separated-values;base64,{base64.b64encode(content).decode()}"

    def build_static_url(self, name: str) -> str:
        return f"{self.root}/static/{name}?v={get_static_version(name)}"
