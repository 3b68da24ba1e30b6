import json
import shutil
import signal
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from fastapi.testclient import TestClient

from harness.generate_organism import generate_organism
from harness.measuring import make_file_arguments
from helpers import CASES_DIRECTORY, MINI_ONTOLOGY, ROOT, run_nogo, run_python, write_gaf
from nogo import connect
from nogo.build.config import ReleaseFiles
from nogo.methods import METHODS
from nogo.store import tables
from nogo.store.database import Database
from nogo.store.reading import read_format_revision
from nogo.store.writing import Draft
from nogo.web.app import create_app

KILLED_BUILD = Path(__file__).with_name("killed_build.py")


def fetch_rows(url, query):
    database = Database(url)
    try:
        return database.fetch_rows(query)
    finally:
        database.close()


def count_releases_with_rows(url):
    queries = [sa.select(table.c.release_id) for table in (tables.rankings, tables.contents)]
    return len(fetch_rows(url, sa.union(*queries)))


@pytest.mark.parametrize(
    "genes",
    [
        {"a": [5], "b": [11]},
        {"a": [5], "b": [5]},
        {"a": [5]},
        {"a": [5, 2], "b": [5], "c": [5, 11]},
    ],
)
@pytest.mark.parametrize("has_holdout", [False, True])
def test_degenerate_inputs_build_and_serve(url, tmp_path, genes, has_holdout):
    files = ReleaseFiles(MINI_ONTOLOGY, write_gaf(tmp_path / "a.gaf", genes))
    run_nogo("build", "tiny", *make_file_arguments(files, files if has_holdout else None), url=url)
    expected = [gene for gene, terms in genes.items() if 5 not in terms]
    with TestClient(create_app(url)) as client:
        for method in METHODS:
            assert (
                client.get(f"/api/tiny/GO:9900005/{method}?format=list&n=all").text.split()
                == expected
            )
        curves = client.get("/api/tiny/GO:9900005/validation").json()
        assert (curves["sizes"], curves["errors"]) == ([], {})
        assert ("gained" if has_holdout else "no earlier release") in curves["reason"]
        assert client.get("/api/tiny/GO:9900005/snob?max_errors=1").status_code == 422
        for page in (
            "",
            "tiny",
            "tiny/GO:9900005",
            "tiny/genes/a?term=GO:9900005",
            "methods",
            "download/tiny/snob.npz",
            "download/tiny/snob.tsv.gz?layout=wide",
        ):
            assert client.get(f"/{page}").status_code == 200


def test_build_prints_its_summary_and_provenance(url):
    files = ReleaseFiles(MINI_ONTOLOGY, CASES_DIRECTORY / "obsolete-terms/input.gaf")
    process = run_python(
        ROOT / "scripts/precompute.py",
        "Mine",
        *make_file_arguments(files),
        "--release",
        "2020-01-01-b",
        url=url,
    )
    assert "mine 2020-01-01-b: 2 genes, 3 terms" in process.stdout
    assert "skipped 2 rows: obsolete term" in process.stdout
    assert "Ranking by SNOB" in process.stderr
    assert run_nogo("releases", url=url).stdout == process.stdout
    (record,) = json.loads(run_nogo("releases", "list", "--json", url=url).stdout)
    assert [(file["file"], len(file["sha256"])) for file in record["inputs"]] == [
        ("mini.obo", 64),
        ("input.gaf", 64),
    ]


def test_running_server_sees_added_and_dropped_releases(url, small):
    later, earlier = small
    endpoint = "/api/toy/GO:9000020/snob"
    with TestClient(create_app(url, ttl_seconds=0)) as client:
        assert "database is empty" in client.get(endpoint).json()["error"]["message"]
        run_nogo("build", "toy", *make_file_arguments(earlier), "--methods", "snob", url=url)
        earlier_response = client.get(endpoint).json()
        assert (
            "already built"
            in run_nogo(
                "build", "toy", *make_file_arguments(earlier), "--methods", "SNOB", url=url
            ).stdout
        )
        conflict = run_nogo(
            "build", "toy", *make_file_arguments(earlier), "--methods", "rocchio", url=url, status=1
        )
        assert "nogo releases drop toy 2022-01-01" in conflict.stderr

        run_nogo("build", "toy", *make_file_arguments(later), "--methods", "snob", url=url)
        run_nogo(
            "build",
            "toy",
            *make_file_arguments(later),
            "--methods",
            "snob",
            "--release",
            "2020-01-01",
            url=url,
        )
        assert client.get(endpoint).json()["release"] == "2026-01-01"
        assert client.get(endpoint, params={"release": "2022-01-01"}).json() == earlier_response
        assert (
            "Choose from"
            in run_nogo("releases", "drop", "toy", "1999-01-01", url=url, status=1).stderr
        )
        run_nogo("releases", "drop", "toy", "", url=url, status=1)
        run_nogo("releases", "drop", "toy", "2026-01-01", url=url)
        assert client.get(endpoint).json() == earlier_response
        assert count_releases_with_rows(url) == 2


@pytest.mark.slow
def test_killed_build_changes_nothing_and_the_next_one_succeeds(url, small):
    later, earlier = small
    run_nogo("build", "toy", *make_file_arguments(earlier), "--methods", "snob", url=url)
    build_arguments = ["build", "toy", *make_file_arguments(later), "--methods", "snob,rocchio"]
    with TestClient(create_app(url, ttl_seconds=0)) as client:

        def fetch_responses():
            return [
                client.get(f"/api/{path}").json() for path in ("organisms", "toy/GO:9000020/snob")
            ]

        before = fetch_responses()
        for method, call_count in (
            (Draft.add_content, 0),
            (Draft.add_content, 3),
            (Draft.add_rankings, 1),
            (Draft.add_rankings, 4),
            (Draft.publish, 0),
        ):
            arguments = method.__name__, call_count, *build_arguments
            process = run_python(KILLED_BUILD, *arguments, url=url, check=False)
            assert process.returncode == -signal.SIGKILL
            assert fetch_responses() == before
        assert count_releases_with_rows(url) == 2
        run_nogo("build", "other", *make_file_arguments(earlier), "--methods", "snob", url=url)
        assert count_releases_with_rows(url) == 2  # the unpublished rows are deleted
        run_nogo(*build_arguments, url=url)
        assert fetch_responses()[1]["release"] == "2026-01-01"


@pytest.mark.slow
def test_concurrent_builds_do_not_conflict(url, small):
    def run_build(name):
        return run_python(
            "-m",
            "nogo",
            "build",
            name,
            *make_file_arguments(small[0]),
            "--methods",
            "snob",
            url=url,
        ).stdout

    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(run_build, ["one", "one", "two"]))
    assert sorted("already built" in output for output in outputs) == [False, False, True]
    with connect(url) as db:
        assert db.negatives("one", "GO:9000020").equals(db.negatives("two", "GO:9000020"))


@pytest.mark.slow
def test_rankings_are_independent_of_the_thread_count(tmp_path):
    files, results = generate_organism(tmp_path, gene_count=5000, term_count=200)[0], []
    for threads in ("1", "3"):
        url = f"sqlite:///{tmp_path}/{threads}.sqlite"
        thread_limits = dict.fromkeys(
            ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), threads
        )
        run_python(
            "-m", "nogo", "build", "toy", *make_file_arguments(files), url=url, **thread_limits
        )
        rows = fetch_rows(url, sa.select(tables.rankings))
        # ISA-L does not always deflate the same bytes in the same way.
        results.append(
            sorted((*key, zlib.decompress(scores), genes) for *key, scores, genes in rows)
        )
    assert results[0] == results[1]


def test_gene_count_above_the_16_bit_range(url, tmp_path):
    table = tmp_path / "wide.tsv"
    table.write_text("".join(f"g{n}\tGO:99000{5 if n < 9 else 11:02}\n" for n in range(70_000)))
    run_nogo(
        "build",
        "big",
        *make_file_arguments(ReleaseFiles(MINI_ONTOLOGY, table)),
        "--methods",
        "snob",
        url=url,
    )
    output = run_nogo(
        "negatives", "big", "GO:9900005", "-n", "all", "--format", "list", url=url
    ).stdout
    assert sorted(output.split()) == sorted(f"g{n}" for n in range(9, 70_000))


def test_insufficient_disk_space_fails_before_any_write(url, small, monkeypatch):
    full_disk = shutil.disk_usage(ROOT)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full_disk)
    assert (
        "--min-positives"
        in run_nogo("build", "toy", *make_file_arguments(small[0]), url=url, status=1).stderr
    )
    assert count_releases_with_rows(url) == 0


@pytest.mark.slow
def test_failed_write_preserves_existing_releases(tmp_path, small):
    url = f"sqlite:///{tmp_path}/nogo.sqlite"
    run_nogo("build", "toy", *make_file_arguments(small[1]), "--methods", "snob", url=url)
    before = run_nogo("export", "toy", url=url).stdout
    size_limited_program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500_000,) * 2); import "
        "nogo.cli; nogo.cli.main()"
    )
    failed = run_python(
        "-c",
        size_limited_program,
        "build",
        "toy",
        *make_file_arguments(small[0]),
        "--methods",
        "snob,rocchio,netl",
        url=url,
        check=False,
    )
    assert failed.returncode == 1
    assert "Cannot use the database" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert run_nogo("export", "toy", url=url).stdout == before


def test_rankings_take_at_most_two_and_a_half_bytes_per_gene(client):
    stored = client.get("/api/worm").json()["stored"]
    assert 2 < stored["ranking_bytes"] / stored["ranked_genes"] < 2.3


def test_migrations_create_the_current_schema(url):
    run_nogo("migrate", url=url)
    database = Database(url)
    assert read_format_revision(database) == tables.FORMAT
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    assert "Upgrade NoGO" in run_nogo("releases", url=url, status=1).stderr
    assert "newer NoGO" in run_nogo("migrate", url=url, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["api"], "cannot name an organism"),
        (["<b>"], "cannot name an organism"),
        (["toy", "--release", "yesterday"], "cannot name a release"),
        (["toy", "--methods", "best"], "Choose from ensemble, snob"),
        (["human"], "Its taxa are 4565"),
    ],
)
def test_invalid_arguments_give_an_error_message(small, arguments, message):
    assert message in run_nogo("build", *arguments, *make_file_arguments(small[0]), status=1).stderr


def test_swapped_releases_are_rejected(small):
    assert "Swap" in run_nogo("build", "toy", *make_file_arguments(*small[::-1]), status=1).stderr


def test_unstored_method_returns_the_same_results(url, small):
    files = [*make_file_arguments(*small), "--methods", "snob,netl"]
    run_nogo("build", "whole", *files, url=url)
    assert (
        "rankings by netl," in run_nogo("build", "lean", *files, "--store", "NETL", url=url).stdout
    )
    assert (
        "already built"
        in run_nogo("build", "whole", *files, "--store", "netl,snob", url=url).stdout
    )
    assert (
        "leaves out"
        in run_nogo("build", "x", *files, "--store", "rocchio", url=url, status=1).stderr
    )
    assert run_nogo("releases", "verify", url=url).stdout.count("is sound") == 2
    with connect(url) as db:
        full, partial = (db.dataset(name) for name in ("whole", "lean"))
        assert partial.describe()["stored"]["rankings"] == full.describe()["stored"]["rankings"] / 2
        for method in ("snob", "netl"):
            gene = partial.gene("gene7", method=method)
            assert gene["safest_for"]
            assert gene | {"organism": "whole"} == full.gene("gene7", method=method)
            for term in full.terms()["id"][::20]:
                assert partial.negatives(term, method, "all").equals(
                    full.negatives(term, method, "all")
                )
