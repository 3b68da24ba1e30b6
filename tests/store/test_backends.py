"""PostgreSQL returns the same responses as SQLite, on which most other tests run."""

from fastapi.testclient import TestClient

from harness.measuring import make_file_arguments
from helpers import RNA_BINDING, run_nogo
from nogo.methods import METHODS
from nogo.web.app import create_app


def assert_same_responses(actual_client, expected_client, organism, term, gene):
    paths = [
        *(
            f"/api/{organism}/{term}/{method}{suffix}"
            for method in METHODS
            for suffix in ("?n=7", "?n=3000", "?n=all", "/likely", "/errors", "/profile")
        ),
        *(f"/api/{organism}/{term}{suffix}" for suffix in ("", "/positives", "/validation")),
        f"/api/{organism}/genes/{gene}?term={term}",
        f"/api/{organism}/terms?branch=CC",
    ]
    for path in paths:
        actual, expected = (
            client.get(path).raise_for_status() for client in (actual_client, expected_client)
        )
        assert actual.content == expected.content, path


def test_reads_are_the_same(postgresql_url, client):
    with TestClient(create_app(postgresql_url)) as postgresql_client:
        for term in (RNA_BINDING, "GO:0000002"):  # the second is not stored
            assert_same_responses(postgresql_client, client, "worm", term, "unc-22")


def test_builds_and_exports_are_the_same(postgres, small, client, sqlite_url):
    url = postgres.create_database()
    run_nogo("build", "toy", *make_file_arguments(*small), url=url)
    with TestClient(create_app(url)) as postgresql_client:
        assert_same_responses(postgresql_client, client, "toy", "GO:9000020", "gene7")
    for limit in ([], ["-n", 40, "--known-in-branch"]):
        export = ["export", "toy", *limit]
        assert run_nogo(*export, url=url).stdout == run_nogo(*export, url=sqlite_url).stdout
