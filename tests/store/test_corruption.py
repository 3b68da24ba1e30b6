"""A corrupt or replaced database returns correct results or raises, and never wrong results."""

import random
import shutil
import sqlite3
from contextlib import closing

import psycopg
import pytest
from fastapi.testclient import TestClient

from harness.generate_organism import generate_organism
from harness.measuring import make_file_arguments
from helpers import run_nogo
from nogo import NogoError, NotFoundError, connect
from nogo.errors import CorruptionError
from nogo.web.app import create_app

TERM = "GO:9000020"


def build_toy(url, files, *extra_arguments):
    options = ["--methods", "snob", "--release", "2026-01-01", *extra_arguments]
    run_nogo("build", "toy", *make_file_arguments(files), *options, url=url)


def read_all_results(url):
    """Together these queries read every byte on which a list depends."""
    with connect(url) as db:
        toy = db.dataset("toy")
        terms = toy.terms()["id"]
        return [toy.negatives(term, n="all").to_csv() for term in terms], toy.describe()


@pytest.mark.slow
def test_flipped_bits_and_zeroed_pages(tmp_path):
    file = tmp_path / "nogo.sqlite"
    url = f"sqlite:///{file}"
    build_toy(url, generate_organism(tmp_path, 1500, 20)[0])
    original, expected = file.read_bytes(), read_all_results(url)
    assert "toy 2026-01-01 is sound" in run_nogo("releases", "verify", url=url).stdout
    rng, error_count = random.Random(0), 0
    for attempt in range(80):
        data, offset = bytearray(original), rng.randrange(len(original))
        if attempt % 4:
            data[offset] ^= 1 << rng.randrange(8)
        else:
            data[offset - offset % 4096 : offset - offset % 4096 + 4096] = bytes(4096)
        file.write_bytes(data)
        try:
            assert read_all_results(url) == expected
        except NogoError:
            error_count += 1
            run_nogo("releases", "verify", url=url, status=1)
    assert error_count > 15


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE rankings SET genes = CAST(substr(genes, 3, 2) || substr(genes, 3) AS BLOB)",
        "UPDATE rankings SET genes = 7",
        "DELETE FROM rankings",
        "UPDATE contents SET data = (SELECT data FROM contents WHERE name = 'genes')",
        "UPDATE releases SET summary = replace(summary, '\"genes\": 600', '\"genes\": 601')",
        "UPDATE releases SET published = 0",
    ],
)
def test_a_corrupt_release_is_reported_and_can_be_dropped(tmp_path, small, statement):
    url = f"sqlite:///{tmp_path}/nogo.sqlite"
    build_toy(url, small[0])
    with closing(sqlite3.connect(tmp_path / "nogo.sqlite")) as connection, connection:
        connection.execute(statement)
    run_nogo("build", "other", *make_file_arguments(small[0]), "--methods", "snob", url=url)
    for command in ("negatives", "term"):
        run_nogo(command, "other", TERM, url=url)
    with pytest.raises(CorruptionError, match="nogo releases verify"), connect(url) as db:
        db.negatives("toy", TERM, n=5)
    with TestClient(create_app(url)) as client:
        assert client.get(f"/api/toy/{TERM}/snob").status_code == 503
    assert "toy 2026-01-01 is DAMAGED" in run_nogo("releases", "verify", url=url, status=1).stdout
    run_nogo("releases", "drop", "toy", "2026-01-01", url=url)
    build_toy(url, small[0])
    run_nogo("releases", "verify", url=url)


@pytest.mark.parametrize("restore", [shutil.move, shutil.copyfile], ids=["moved", "copied"])
def test_a_restore_under_a_running_site(tmp_path, small, restore):
    """The two have one name and one row id, and their genes are in different orders."""
    path, files, expected = f"/api/toy/{TERM}/snob?n=all", [], []
    for seed in (0, 1):
        files.append(tmp_path / f"{seed}.sqlite")
        build_toy(f"sqlite:///{files[-1]}", small[0], "--seed", seed)
        with TestClient(create_app(f"sqlite:///{files[-1]}")) as client:
            expected.append(client.get(path).json())
    assert expected[0] != expected[1]
    served_file = shutil.copy(files[0], tmp_path / "live.sqlite")
    # This site does not poll for new releases during the test.
    with TestClient(create_app(f"sqlite:///{served_file}", ttl_seconds=3600)) as client:
        for index in (0, 1, 0, 1):
            restore(shutil.copy(files[index], tmp_path / "next.sqlite"), served_file)
            assert client.get(path).json() == expected[index]


def test_verify_reports_orphaned_contents(tmp_path, small):
    url = f"sqlite:///{tmp_path}/nogo.sqlite"
    build_toy(url, small[0])
    with closing(sqlite3.connect(tmp_path / "nogo.sqlite")) as connection, connection:
        connection.execute("DELETE FROM releases")
    assert "lost its record" in run_nogo("releases", "verify", url=url, status=1).stdout


def test_an_open_dataset_never_reads_a_rebuilt_database(postgres, small):
    url = postgres.create_database()
    build_toy(url, small[0])
    with connect(url) as db:
        dataset = db.dataset("toy")
        before = dataset.negatives(TERM, n="all")
        with psycopg.connect(postgres.get_url(), autocommit=True) as connection:
            name = url.rpartition("/")[2]
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
            connection.execute(f"CREATE DATABASE {name}")
        assert db.releases().empty
        build_toy(url, small[0], "--seed", 1)
        for run_query in (dataset.negatives, dataset.positives):
            with pytest.raises(NotFoundError, match="dropped or replaced"):
                run_query(TERM)
        assert not db.negatives("toy", TERM, n="all").equals(before)


def test_a_rebuilt_release_gets_new_etags(url, small):
    paths = [f"/api/toy/{TERM}/snob", "/download/toy/snob.tsv.gz"]
    build_toy(url, small[0])
    with TestClient(create_app(url, ttl_seconds=0)) as client:
        pinned = {"release": "2026-01-01"}
        etags = [client.get(path, params=pinned).headers["etag"] for path in paths]
        run_nogo("releases", "drop", "toy", "2026-01-01", url=url)
        build_toy(url, small[1])
        for path, etag in zip(paths, etags, strict=True):
            response = client.get(path, params=pinned, headers={"If-None-Match": etag})
            assert (response.status_code, response.headers["cache-control"]) == (
                200,
                "public, no-cache",
            )
