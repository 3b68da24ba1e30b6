"""Build the parts that several routes' responses share."""

from collections.abc import Sequence

import orjson
from fastapi import Response

from nogo.release.release import Release

MEDIA_TYPES = {
    "json": "application/json",
    "tsv": "text/tab-separated-values",
    "list": "text/plain",
    "npz": "application/zip",
    "parquet": "application/vnd.apache.parquet",
}


def build_json_response(content: object, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type=MEDIA_TYPES["json"])


def build_release_headers(releases: Sequence[Release], notes: list[str]) -> dict[str, str]:
    """Text and files have no field for their release, or for the names that did not match."""
    headers = {"NoGO-Release": ", ".join(f"{r.organism} {r.name}" for r in releases)}
    if notes:
        headers["NoGO-Unmatched"] = ascii(" ".join(notes))[1:-1][:2000].strip()
    return headers
