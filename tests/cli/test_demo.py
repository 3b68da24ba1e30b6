"""`nogo demo` serves a preview while it builds, and stores only complete releases."""

import pickle
import signal
import sqlite3
import sys
import time
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from harness import local_servers
from harness.measuring import make_file_arguments
from helpers import run_nogo, wait_until
from nogo import connect
from nogo.build.bundled_files import get_bundled_files
from nogo.build.demo import ORGANISMS, RELEASE_NAME
from nogo.build.runner import get_default_release_name

pytestmark = pytest.mark.slow
TOY_DEMO = Path(__file__).with_name("toy_demo.py")
PAGE_PATH, API_PATH = "/toy/GO:9000020", "/api/toy/GO:9000020"


@pytest.fixture
def start_demo(tmp_path, small):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "files.pickle").write_bytes(pickle.dumps(small))
    environment = [
        f"NOGO_DATA_DIR={tmp_path}/new",
        f"TMPDIR={tmp_path}/scratch",
        f"TOY_FILES={tmp_path}/files.pickle",
    ]
    command = ["env", *environment, sys.executable, str(TOY_DEMO), "demo"]
    return lambda: local_servers.run_site("", command=command)


@pytest.fixture
def build_lock(tmp_path):
    """The build waits for this lock, as it would for another build of toy."""
    with FileLock(tmp_path / "new/nogo.sqlite.toy.lock") as lock:
        yield lock


def get_database_url(tmp_path):
    return f"sqlite:///{tmp_path}/new/nogo.sqlite"


def list_release_names(tmp_path):
    with connect(get_database_url(tmp_path)) as db:
        return db.releases()["release"].tolist()


def test_preview_is_served_until_the_release_is_built(start_demo, build_lock, tmp_path):
    with start_demo() as site, httpx.Client(base_url=site.url, timeout=60) as client:
        page = client.get(PAGE_PATH).text
        assert "This is a preview by SNOB alone" in page
        assert "safest negatives by SNOB" in page
        preview = client.get(f"{API_PATH}/snob").json()
        assert preview["release"] == "2026-01-01-preview"
        for path in ("/healthz", f"{API_PATH}/ensemble", f"{API_PATH}/snob?release=2026-01-01"):
            response = client.get(path)
            assert (response.status_code, response.headers["retry-after"]) == (503, "5")
            assert "still building" in response.text
        assert list_release_names(tmp_path) == []

        build_lock.release()
        while client.get("/healthz").status_code == 503:
            time.sleep(0.1)
        page = client.get(PAGE_PATH).text
        assert "still building" not in page
        assert "safest negatives by Ensemble" in page
        assert client.get(f"{API_PATH}/snob").json() == preview | {"release": "2026-01-01"}
        assert client.get(f"{API_PATH}/snob?release=2026-01-01-preview").json() == preview
        assert client.get(f"{API_PATH}/other").status_code == 404
        wait_until(lambda: "The demo is ready" in site.log_path.read_text())

        with start_demo() as second_site:
            assert httpx.get(f"{second_site.url}/healthz").status_code == 200
            assert "Building" not in second_site.log_path.read_text()
        assert list_release_names(tmp_path) == ["2026-01-01"]

        run_nogo("releases", "drop", "toy", "2026-01-01", url=get_database_url(tmp_path))
        assert client.get(f"{API_PATH}/snob").status_code == 404
    assert list((tmp_path / "scratch").iterdir()) == []


def test_database_with_other_releases_gets_no_preview(start_demo, tmp_path, small):
    run_nogo(
        "build",
        "other",
        *make_file_arguments(small[0]),
        "--methods",
        "snob",
        url=get_database_url(tmp_path),
    )
    with start_demo() as site:
        assert httpx.get(f"{site.url}/healthz").json() == {"status": "ok", "releases": 2}
        assert "Preparing" not in site.log_path.read_text()


@pytest.mark.parametrize(
    ("stop_signal", "exit_code"), [(signal.SIGINT, 0), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_stopping_the_demo_terminates_its_build(
    start_demo, build_lock, tmp_path, stop_signal, exit_code
):
    with start_demo() as site:
        wait_until(lambda: "Waiting for another build" in site.log_path.read_text())
        children = Path(f"/proc/{site.pid}/task/{site.pid}/children")
        child_pids = children.read_text().split() if children.exists() else []
        site.process.send_signal(stop_signal)
        assert site.process.wait(60) == exit_code
        assert "Traceback" not in site.log_path.read_text()
    wait_until(lambda: not any(Path(f"/proc/{pid}/exe").exists() for pid in child_pids))
    wait_until(lambda: not any((tmp_path / "scratch").iterdir()))
    assert list_release_names(tmp_path) == []


def test_failed_build_exits_the_demo_and_reports_the_cause(start_demo, build_lock, tmp_path):
    with start_demo() as site:
        with sqlite3.connect(tmp_path / "new/nogo.sqlite") as connection:
            connection.execute("DROP TABLE contents")
        build_lock.release()
        assert site.process.wait(300) == 1
        log = site.log_path.read_text()
    assert "no such table: contents" in log
    assert "Traceback" not in log
    assert "The demo is ready" not in log


def test_demo_release_name_matches_the_bundled_files():
    names = {get_default_release_name(get_bundled_files(organism, 2019)) for organism in ORGANISMS}
    assert names == {RELEASE_NAME}
