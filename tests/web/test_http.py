"""Validators, content codings and methods, as RFC 9110 defines them."""

import pytest
from fastapi.testclient import TestClient

from nogo.web import limits
from nogo.web.app import create_app

TEXT_URLS = ["/static/site.css", "/static/plotly.min.js", "/api/toy/GO:9000020/snob", "/toy"]
DOWNLOAD_URL = "/download/toy/snob.tsv.gz?n=1"


@pytest.fixture(scope="module")
def client(sqlite_url):
    return TestClient(create_app(sqlite_url))


@pytest.mark.parametrize("url", TEXT_URLS)
def test_range_request_never_mixes_content_codings(client, url):
    compressed = client.get(url)
    assert compressed.headers["content-encoding"] == "gzip"
    assert compressed.headers["etag"].startswith("W/")
    resumed = client.get(url, headers={"Range": "bytes=100-"})
    assert (resumed.status_code, resumed.content) == (200, compressed.content)


@pytest.mark.parametrize("url", [*TEXT_URLS, "/toy/GO:9000020", DOWNLOAD_URL])
def test_head_conditional_get_and_content_security_policy(client, url):
    headers = client.get(url).headers
    assert "default-src 'self'" in headers["content-security-policy"]
    assert client.head(url).status_code == 200
    assert client.get(url, headers={"If-None-Match": '"stale"'}).status_code == 200
    for if_none_match in (headers["etag"], f'"other", {headers["etag"]}', "*"):
        response = client.get(url, headers={"If-None-Match": if_none_match})
        assert (response.status_code, response.content) == (304, b"")
        for name in ("etag", "vary", "cache-control"):
            assert response.headers.get(name) == headers.get(name)


@pytest.mark.parametrize("url", TEXT_URLS[:3])
@pytest.mark.parametrize(
    ("accept_encoding", "expected"),
    [
        ("gzip;q=0", None),
        ("br, gzip; Q=0.000, *", None),
        ("*;q=0, identity", None),
        ("", None),
        ("br, GZIP;q=0.01", "gzip"),
        ("*", "gzip"),
    ],
)
def test_accept_encoding_selects_the_coding(client, url, accept_encoding, expected):
    response = client.get(url, headers={"Accept-Encoding": accept_encoding})
    assert response.headers.get("content-encoding") == expected
    assert "Accept-Encoding" in response.headers["vary"]


@pytest.mark.parametrize(
    ("method", "url", "expected"),
    [
        ("PUT", "/api/toy/labels", "GET, HEAD, POST"),
        ("DELETE", "/toy/custom", "GET, HEAD, POST"),
        ("PUT", DOWNLOAD_URL, "GET, HEAD, POST"),
        ("PUT", "/api/toy/check", "POST"),
        ("GET", "/api/toy/check", "POST"),
        ("POST", "/healthz", "GET, HEAD"),
        ("POST", "/static/site.css", "GET, HEAD"),
        ("POST", "/static/plotly.min.js", "GET, HEAD"),
    ],
)
def test_405_lists_every_allowed_method(client, method, url, expected):
    response = client.request(method, url)
    assert (response.status_code, response.headers["allow"]) == (405, expected)


@pytest.mark.parametrize("files", [None, {"names": ("", b"")}], ids=["urlencoded", "multipart"])
def test_form_accepts_one_field_per_gene_up_to_the_limit(client, files, monkeypatch):
    form = {"names": [f"gene{index}" for index in range(1500)], "format": "tsv"}
    assert client.post("/api/toy/resolve", data=form, files=files).text.count("\n") > 1500
    monkeypatch.setattr(limits, "MAX_FORM_FIELDS", 1200)
    response = client.post("/api/toy/resolve", data=form, files=files)
    assert "number of fields is 1200" in response.json()["error"]["message"]
