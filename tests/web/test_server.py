"""A real server on loopback: limits, error recovery and deployment options."""

import re
import zlib
from contextlib import ExitStack
from threading import Event

import httpx
import psycopg
import pytest
from fastapi.testclient import TestClient

from harness import local_servers
from harness.generate_organism import generate_organism
from harness.measuring import make_file_arguments
from helpers import RNA_BINDING, report_missing_program, run_nogo, wait_until
from nogo.web import app, limits


@pytest.fixture(scope="module")
def toy_url(postgres, small):
    """The URL of a database with only SNOB, so that the warm-up is short."""
    url = postgres.create_database()
    run_nogo("build", "toy", *make_file_arguments(small[0]), "--methods", "snob", url=url)
    return url


def begin_stalled_download(site):
    """Request a large file, read only the status, and return the open socket."""
    connection = local_servers.begin_request(site, "/download/worm/snob.tsv.gz")
    assert connection.recv(12) == b"HTTP/1.1 200"
    return connection


@pytest.mark.slow
def test_stalled_downloads_block_no_other_request_and_release_their_slots(postgresql_url):
    with (
        local_servers.run_site(postgresql_url) as site,
        httpx.Client(base_url=site.url, timeout=60) as client,
    ):
        with ExitStack() as stack:
            for _ in range(limits.MAX_DOWNLOADS):
                stack.enter_context(begin_stalled_download(site))
            rejected_response = client.get("/download/toy/snob.tsv.gz")
            assert (rejected_response.status_code, rejected_response.headers["retry-after"]) == (
                429,
                "5",
            )
            assert client.get(f"/api/worm/{RNA_BINDING}/snob").status_code == 200
            assert client.post("/api/worm/negatives", content="unc-22").status_code == 200
        wait_until(lambda: client.get("/download/toy/snob.tsv.gz").status_code == 200)
        assert "Traceback" not in site.log_path.read_text()


@pytest.mark.slow
def test_download_of_a_dropped_release_is_aborted(url, tmp_path):
    run_nogo(
        "build",
        "toy",
        *make_file_arguments(generate_organism(tmp_path, 20_000, 300)[0]),
        "--methods",
        "snob",
        url=url,
    )
    with (
        local_servers.run_site(url) as site,
        httpx.stream("GET", f"{site.url}/download/toy/snob.tsv.gz", timeout=60) as response,
    ):
        run_nogo("releases", "drop", "toy", "2026-01-01", url=url)
        decompressor = zlib.decompressobj(31)
        with pytest.raises(httpx.RemoteProtocolError):
            for chunk in response.iter_raw():
                decompressor.decompress(chunk)
        assert not decompressor.eof


@pytest.mark.slow
def test_site_reconnects_after_a_postgresql_restart(small):
    if not local_servers.find_postgres_bin_directory():
        report_missing_program("PostgreSQL")
    with local_servers.run_postgres() as server:
        run_nogo(
            "build",
            "toy",
            *make_file_arguments(small[0]),
            "--methods",
            "snob",
            url=server.get_url(),
        )
        with (
            local_servers.run_site(server.get_url(user="postgres:secret")) as site,
            httpx.Client(base_url=site.url, timeout=60) as client,
        ):
            url = "/api/toy/GO:9000020/snob"
            expected = client.get(url).json()
            server.stop()
            assert [
                client.get(path).status_code for path in (url, "/healthz", "/toy/GO:9000020")
            ] == [503] * 3
            assert "127.0.0.1" not in client.get(url).text
            server.start()
            assert client.get(url).json() == expected
            server.stop()
            server.start()
            assert client.get(url).json() == expected
            assert "secret" not in site.log_path.read_text()


@pytest.mark.slow
def test_site_works_with_a_read_only_role_and_a_root_path(postgresql_url):
    with psycopg.connect(postgresql_url, autocommit=True) as connection:
        connection.execute("CREATE ROLE reader LOGIN IN ROLE pg_read_all_data")
    with (
        local_servers.run_site(
            postgresql_url.replace("postgres@", "reader@"), "--root-path", "/tools/nogo/"
        ) as site,
        httpx.Client(base_url=site.url, timeout=60) as client,
    ):
        links = set()
        for page in (
            "",
            "toy",
            "toy/terms?limit=2",
            "toy/GO:9000020?n=2",
            "toy/genes/gene1",
            "toy/custom",
            "docs",
            "methods",
        ):
            links |= set(re.findall(r'(?:href|src|action)="(/[^"]*)"', client.get(f"/{page}").text))
        assert all(link.startswith("/tools/nogo/") for link in links)
        for link in (
            link.replace("&amp;", "&")
            for link in links
            if "human" not in link and link != "/tools/nogo/search"
        ):
            # A proxy may forward the prefix or strip it.
            assert (
                client.get(link).status_code
                == client.get(link.removeprefix("/tools/nogo")).status_code
                == 200
            ), link
        assert (
            client.get("/search?organism=toy&q=a").headers["location"]
            == "/tools/nogo/toy/terms?q=a"
        )
        assert client.get("/openapi.json").json()["servers"] == [{"url": "/tools/nogo"}]


def test_healthz_gives_503_until_the_warm_up_has_finished(tmp_path, monkeypatch):
    warm_up_finished = Event()
    monkeypatch.setattr(app, "warm_up", lambda catalog: warm_up_finished.wait(60))
    with TestClient(app.create_app(f"sqlite:///{tmp_path}/nogo.sqlite")) as client:
        response, other_status = client.get("/healthz"), client.get("/api/organisms").status_code
        warm_up_finished.set()
        assert (response.status_code, response.headers["retry-after"]) == (503, "5")
        assert other_status == 200
        wait_until(lambda: client.get("/healthz").status_code == 200)


@pytest.mark.slow
def test_workers_return_identical_pages_and_exit_with_their_parent(toy_url):
    with local_servers.run_site(toy_url, "--workers", "2", "--root-path", "/nogo") as site:
        wait_until(lambda: site.log_path.read_text().count("Application startup complete") == 2)
        pages = {httpx.get(f"{site.url}/nogo/toy/GO:9000020", timeout=60).text for _ in range(12)}
        site.process.kill()
        wait_until(lambda: site.log_path.read_text().count("Finished server process") == 2)
    assert len(pages) == 1
    assert 'href="/nogo/toy"' in pages.pop()
