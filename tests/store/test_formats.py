"""A database of every released format can be migrated, and returns the same results.

To add the current format, run `PYTHONPATH=scripts:tests python tests/store/test_formats.py`. Never
change an older one.
"""

import json
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient

from harness.generate_organism import generate_organism
from harness.measuring import make_file_arguments
from helpers import ROOT, copy_to_postgresql, run_nogo, run_python
from nogo.store.database import Database
from nogo.store.tables import FORMAT
from nogo.web.app import create_app

FORMATS_DIRECTORY = ROOT / "tests/formats"
LARGE_TERM, SMALL_TERM = (
    "toy/GO:9000000",
    "toy/GO:9000019",
)  # stored, and ranked from the stored models
API_PATHS = [
    *(
        f"{term}/{method}?n=8"
        for term in (LARGE_TERM, SMALL_TERM)
        for method in ("ensemble", "snob", "rocchio", "netl")
    ),
    *(f"{LARGE_TERM}{path}" for path in ("", "/positives", "/validation")),
    "toy/genes/gene7",
    "toy/terms?q=theme4",
]


def matches_expected(actual, expected):
    """`actual` may have more keys, and another machine may round a score differently."""
    if isinstance(expected, dict):
        return all(matches_expected(actual[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(matches_expected, actual, expected))
    return actual == (
        pytest.approx(expected, rel=0.01) if isinstance(expected, float) else expected
    )


def restore_database(file, url, directory):
    if url.startswith("sqlite"):
        shutil.copy(file, url.removeprefix("sqlite:///"))
    else:
        copy_to_postgresql(f"sqlite:///{shutil.copy(file, directory)}", url, file.stem)


def test_the_current_format_has_a_sample():
    assert (FORMATS_DIRECTORY / f"{FORMAT}.sqlite").exists()


@pytest.mark.parametrize(
    "file", sorted(FORMATS_DIRECTORY.glob("*.sqlite")), ids=lambda file: file.stem
)
def test_a_migrated_database_returns_the_same_results(file, url, tmp_path):
    restore_database(file, url, tmp_path)
    run_nogo("migrate", url=url)
    with TestClient(create_app(url)) as client:
        expected = json.loads(file.with_suffix(".json").read_text())
        for path in API_PATHS:  # these exclude the error estimates, which may improve
            assert matches_expected(client.get(f"/api/{path}").json(), expected[path]), path
        assert client.get(f"/api/{LARGE_TERM}/snob/errors?n=20").json()["expected"] > 0


# Runs `nogo migrate`, and kills itself before the first statement that contains argv[1].
KILLED_MIGRATION = """
import os, signal, sys, sqlalchemy as sa
from nogo.cli import main
@sa.event.listens_for(sa.Engine, "before_cursor_execute")
def kill(connection, cursor, statement, *rest):
    if sys.argv[1] in statement:
        os.kill(os.getpid(), signal.SIGKILL)
main(["migrate"])
"""


def dump_tables(url):
    database, tables = Database(url), sa.MetaData()
    with database.connect() as connection:
        tables.reflect(connection)
        rows = {
            name: sorted(map(str, connection.execute(table.select())))
            for name, table in tables.tables.items()
        }
    database.close()
    return rows


@pytest.mark.slow
def test_a_killed_migration_changes_nothing(url, tmp_path):
    restore_database(FORMATS_DIRECTORY / "0001.sqlite", url, tmp_path)
    assert "Run `nogo migrate`" in run_nogo("releases", url=url, status=1).stderr
    before = dump_tables(url)
    for sql_fragment in ("ADD COLUMN", "UPDATE contents", "UPDATE releases", "COMMIT"):
        assert (
            run_python("-c", KILLED_MIGRATION, sql_fragment, url=url, check=False).returncode
            == -signal.SIGKILL
        )
        assert dump_tables(url) == before
    run_nogo("migrate", url=url)
    assert "is sound" in run_nogo("releases", "verify", url=url).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE parts SET data = substr(data, 1, 50) WHERE name = 'genes'",
        "UPDATE releases SET summary = substr(summary, 2)",
        "UPDATE rankings SET genes = CAST(substr(genes, 3, 2) || substr(genes, 3) AS BLOB)",
        "UPDATE rankings SET genes = substr(genes, 3)",
        "UPDATE rankings SET scores = substr(scores, 3)",
    ],
)
def test_a_migration_reports_existing_corruption(tmp_path, statement):
    file = shutil.copy(FORMATS_DIRECTORY / "0001.sqlite", tmp_path)
    url = f"sqlite:///{file}"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)
    assert (
        "toy 2026-01-01 was already damaged" in run_python("-m", "nogo", "migrate", url=url).stderr
    )
    assert "damaged" in run_nogo("negatives", *LARGE_TERM.split("/"), url=url, status=1).stderr
    assert "DAMAGED" in run_nogo("releases", "verify", url=url, status=1).stdout
    run_nogo("releases", "drop", "toy", "2026-01-01", url=url)


def test_a_migration_asks_for_other_programs_to_be_closed(tmp_path):
    file = shutil.copy(FORMATS_DIRECTORY / "0001.sqlite", tmp_path)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("SELECT * FROM releases").fetchall()
        assert "another program" in run_nogo("migrate", url=f"sqlite:///{file}", status=1).stderr
    run_nogo("migrate", url=f"sqlite:///{file}")
    assert Path(file).read_bytes()[18] == 1  # a rollback journal, and no write-ahead log


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        url = f"sqlite:///{directory}/nogo.sqlite"
        files = make_file_arguments(*generate_organism(Path(directory), 60, 20))
        run_nogo("build", "toy", *files, "--min-positives", 25, url=url)
        with TestClient(create_app(url)) as client:
            expected = {
                path: client.get(f"/api/{path}").raise_for_status().json() for path in API_PATHS
            }
        shutil.copy(f"{directory}/nogo.sqlite", FORMATS_DIRECTORY / f"{FORMAT}.sqlite")
    (FORMATS_DIRECTORY / f"{FORMAT}.json").write_text(json.dumps(expected) + "\n")
