import os

import pytest
from fastapi.testclient import TestClient

from harness import local_servers
from harness.generate_organism import generate_organism
from harness.measuring import make_file_arguments
from helpers import copy_to_postgresql, needs_full_data, report_missing_program, run_nogo
from nogo import connect
from nogo.build.bundled_files import get_bundled_files
from nogo.go.snapshot import read_snapshot
from nogo.store import writing
from nogo.store.tables import FORMAT
from nogo.web.app import create_app


def pytest_configure():
    """Workers inherit these limits. Each library would otherwise start a thread for every core."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    os.environ.update(NUMBA_NUM_THREADS="2", POLARS_MAX_THREADS="2")


def pytest_collection_modifyitems(items):
    for item in items:
        if needs_full_data.mark in item.iter_markers():
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def _isolate_environment(tmp_path_factory):
    """No test may reach the user's database, or GO's and NCBI's hosts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NOGO_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.setenv("NOGO_GO_URL", "no-mirror-was-started")
        patch.setenv("NOGO_NCBI_URL", "no-mirror-was-started")
        patch.delenv("NOGO_DATABASE_URL", raising=False)
        patch.delenv("NOGO_CACHE_MB", raising=False)
        patch.delenv("NOGO_ROOT_PATH", raising=False)
        yield


@pytest.fixture(autouse=True)
def _disable_grace_period(monkeypatch):
    monkeypatch.setattr(writing, "GRACE_SECONDS", 0)


@pytest.fixture(scope="session")
def postgres():
    """A server for each worker, since some tests suspend it."""
    if not local_servers.find_postgres_bin_directory():
        report_missing_program("PostgreSQL")
    with local_servers.run_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """The URL of an empty database, in each backend."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").create_database()
    return f"sqlite:///{tmp_path}/nogo.sqlite"


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """The later and earlier files of a synthetic organism."""
    return generate_organism(tmp_path_factory.mktemp("small"), gene_count=600, term_count=150)


@pytest.fixture(scope="session")
def worm_snapshots():
    """The snapshots of 2014 and 2019."""
    releases = [get_bundled_files("worm", year) for year in (2014, 2019)]
    return [read_snapshot(files.ontology, files.annotations) for files in releases]


@pytest.fixture(scope="session")
def sqlite_url(tmp_path_factory, worker_id, small):
    """The real worm, and the synthetic organism as `toy`. The workers share it, so only read it."""
    directory = tmp_path_factory.getbasetemp()
    url = f"sqlite:///{directory if worker_id == 'master' else directory.parent}/filled.sqlite"
    worm_arguments = make_file_arguments(
        get_bundled_files("worm", 2019), get_bundled_files("worm", 2014)
    )
    # `nogo build` waits for another worker's build of an organism, and then does not repeat it.
    run_nogo("build", "worm", *worm_arguments, "--min-positives", 100, url=url)
    run_nogo("build", "toy", *make_file_arguments(*small), url=url)
    return url


@pytest.fixture(scope="session")
def human_url(sqlite_url):
    """The demo's human genes and their names, with no stored rankings."""
    url = sqlite_url.replace("filled.sqlite", "human.sqlite")
    files = get_bundled_files("human", 2019)
    name_arguments = [argument for path in files.name_tables for argument in ("--names", path)]
    options = ["--methods", "snob", "--min-positives", 10**9]
    run_nogo("build", "human", *make_file_arguments(files), *name_arguments, *options, url=url)
    return url


@pytest.fixture(scope="session")
def postgresql_url(postgres, sqlite_url):
    """The URL of a PostgreSQL copy of `sqlite_url`."""
    url = postgres.create_database()
    copy_to_postgresql(sqlite_url, url, FORMAT)
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def filled_url(request):
    """`sqlite_url`, and then `postgresql_url`."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture(scope="session")
def client(sqlite_url):
    with TestClient(create_app(sqlite_url)) as client:
        yield client


@pytest.fixture(scope="session")
def db(sqlite_url):
    with connect(sqlite_url) as connection:
        yield connection


@pytest.fixture(scope="session")
def site(sqlite_url):
    """The URL of a real server."""
    with local_servers.run_site(sqlite_url) as site:
        yield site.url
