"""A real server with a stalled database, disconnected clients and full queues."""

import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import httpx
import psycopg
import pytest

from harness import local_servers
from harness.local_servers import begin_request
from harness.measuring import make_file_arguments
from helpers import RNA_BINDING, run_nogo, wait_until
from nogo.web import limits

pytestmark = pytest.mark.slow
STORED_LIST_URL = f"/api/worm/{RNA_BINDING}/snob"
# Delays each on-demand ranking and each gene name lookup, and logs "step" for it.
DELAY_SETUP = """
import time
from nogo.methods import sorting
from nogo.resolution.genes.index import GeneIndex
from nogo.web import app
def add_delay(function, seconds):
    def call_with_delay(*arguments, **options):
        print("step", flush=True)
        time.sleep(seconds)
        return function(*arguments, **options)
    return call_with_delay
sorting.rank_block = add_delay(sorting.rank_block, 0.3)
GeneIndex.match = add_delay(GeneIndex.match, 0.01)
app.warm_up = lambda catalog: None
"""


@contextmanager
def run_patched_site(url, setup_code):
    program = f"from nogo.web import limits\n{setup_code}\nfrom nogo.cli import main\nmain()"
    with (
        local_servers.run_site(url, command=[sys.executable, "-c", program, "serve"]) as site,
        httpx.Client(base_url=site.url, timeout=60) as client,
    ):
        yield site, client
        assert "Traceback" not in site.log_path.read_text()


def read_status(connection):
    return int(connection.recv(12).split()[1])


@pytest.mark.parametrize("stall_type", ["locked", "suspended"])
def test_stalled_database_gives_503_and_blocks_no_other_request(postgres, small, stall_type):
    url, path = postgres.create_database(), "/api/toy/GO:9000020/snob"
    run_nogo("build", "toy", *make_file_arguments(small[0]), "--methods", "snob", url=url)

    @contextmanager
    def lock_rankings():
        with psycopg.connect(url) as connection:
            connection.execute("LOCK TABLE rankings")
            yield

    stall_database = lock_rankings if stall_type == "locked" else postgres.suspend_processes
    with run_patched_site(url, "limits.QUERY_TIMEOUT_SECONDS = limits.QUICK_WAIT_SECONDS = 2") as (
        site,
        client,
    ):
        expected = client.get(path).json()
        with stall_database(), ThreadPoolExecutor(20) as pool:
            futures = [pool.submit(client.get, path) for _ in range(20)]
            assert client.get("/static/site.css").status_code == 200
            assert not any(future.done() for future in futures)
            assert client.get("/healthz").status_code == (200 if stall_type == "locked" else 503)
            assert {future.result().status_code for future in futures} == {503}
        assert client.get(path).json() == expected
        with stall_database(), begin_request(site, path):
            time.sleep(0.3)
            site.process.terminate()
            site.process.wait(30)


def test_locked_sqlite_file_gives_503(tmp_path, small):
    url = f"sqlite:///{tmp_path}/nogo.sqlite"
    run_nogo("build", "toy", *make_file_arguments(small[0]), "--methods", "snob", url=url)
    with run_patched_site(url, "limits.QUERY_TIMEOUT_SECONDS = 0.5") as (_, client):
        with closing(sqlite3.connect(tmp_path / "nogo.sqlite")) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            assert client.get("/api/toy/GO:9000020/snob").status_code == 503
        assert client.get("/api/toy/GO:9000020/snob").status_code == 200


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/download/worm/snob.npz?n=10&consistent=true", None),
        ("/api/worm/negatives", " ".join(f"x{index}" for index in range(5000)).encode()),
    ],
    ids=["a consistent matrix", "a long list"],
)
def test_work_is_cancelled_when_the_client_disconnects(sqlite_url, path, body):
    with run_patched_site(sqlite_url, DELAY_SETUP) as (site, client):

        def count_steps():
            return site.log_path.read_text().count("step")

        with begin_request(site, path, body), begin_request(site, path, body):
            wait_until(lambda: count_steps() > 2)
            assert client.get(STORED_LIST_URL).status_code == 200
        # This request is heavy, so it would time out behind any work that was not cancelled.
        assert client.get(f"{STORED_LIST_URL}?n=all", timeout=20).status_code == 200
        time.sleep(1)
        final_step_count = count_steps()
        time.sleep(1)
        assert count_steps() == final_step_count


def test_heavy_queue_is_bounded_and_drops_disconnected_requests(sqlite_url):
    with run_patched_site(sqlite_url, DELAY_SETUP) as (site, client):
        terms = client.get("/api/worm/terms?max_positives=5&limit=100").json()["terms"]
        with ExitStack() as stack:
            connections = [
                stack.enter_context(begin_request(site, f"/api/worm/{term['id']}/snob"))
                for term in terms
            ]
            assert 429 in map(read_status, connections[::-1])
            assert [client.get(path).status_code for path in (STORED_LIST_URL, "/healthz")] == [
                200,
                200,
            ]
        wait_until(lambda: client.get(f"{STORED_LIST_URL}?n=all").status_code == 200)
        assert site.log_path.read_text().count("step") < limits.MAX_HEAVY_REQUESTS / 2


def test_requests_for_one_unstored_term_do_not_occupy_the_quick_threads(sqlite_url):
    setup_code = DELAY_SETUP.replace("0.3", "4") + "limits.QUICK_WAIT_SECONDS = 1"
    with run_patched_site(sqlite_url, setup_code) as (site, client), ExitStack() as stack:
        for _ in range(2 * limits.QUICK_THREAD_COUNT):
            stack.enter_context(begin_request(site, "/api/worm/GO:0000002/snob"))
            wait_until(lambda: "step" in site.log_path.read_text())
        assert client.get(STORED_LIST_URL).status_code == 200


def test_post_slot_is_acquired_before_the_body_is_read(sqlite_url):
    with (
        run_patched_site(sqlite_url, "limits.CLIENT_TIMEOUT_SECONDS = 3") as (site, client),
        ExitStack() as stack,
    ):
        incomplete_requests = [
            stack.enter_context(
                begin_request(site, "/api/worm/negatives", b"unc-22", unsent_byte_count=1)
            )
            for _ in range(limits.MAX_POSTS + 8)
        ]
        # Slow uploads do not block the heavy queue.
        assert client.get(f"{STORED_LIST_URL}?n=all").status_code == 200
        assert sorted(map(read_status, incomplete_requests)) == [408] * limits.MAX_POSTS + [429] * 8
        assert client.post("/api/worm/negatives", content="unc-22").status_code == 200


def test_unread_download_times_out(sqlite_url):
    with (
        run_patched_site(
            sqlite_url, "limits.CLIENT_TIMEOUT_SECONDS, limits.MAX_DOWNLOADS = 1, 1"
        ) as (
            site,
            client,
        ),
        begin_request(site, "/download/worm/snob.tsv.gz") as connection,
    ):
        assert read_status(connection) == 200
        assert client.get("/download/toy/snob.tsv.gz").status_code == 429
        wait_until(lambda: client.get("/download/toy/snob.tsv.gz").status_code == 200)
