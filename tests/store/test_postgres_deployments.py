"""PostgreSQL as hosts set it up: an ordinary role with timeouts, and a transaction pooler."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import psycopg
import pytest
import sqlalchemy as sa

from harness import local_servers
from harness.measuring import make_file_arguments
from helpers import report_missing_program, run_nogo, wait_until
from nogo import connect
from nogo.errors import DatabaseError
from nogo.store import disk_space
from nogo.store.database import Database
from nogo.store.schema import migrate_database
from nogo.store.writing import open_writer

TIMEOUTS = ["statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout"]
LOCK_COUNT = """
    SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database
    WHERE locktype = 'advisory' AND datname = current_database() AND granted = %s
"""
KILLED_WRITER = """
import signal, sys
from nogo.store.database import Database
from nogo.store.writing import open_writer
with open_writer(Database(sys.argv[1]), "toy") as toy_writer, toy_writer.create_draft("killed", ""):
    signal.raise_signal(signal.SIGKILL)
"""


@pytest.fixture(scope="module")
def pooler_port(postgres):
    if not local_servers.find_pgbouncer():
        report_missing_program("PgBouncer")
    with psycopg.connect(postgres.get_url(), autocommit=True) as connection:
        connection.execute("CREATE ROLE builder LOGIN")
    with local_servers.run_pgbouncer(postgres, ["builder"]) as port:
        yield port


@pytest.fixture
def admin_url(postgres, pooler_port):
    return postgres.create_database("OWNER builder")


@pytest.fixture(params=["direct", "pooled"])
def owner_url(request, admin_url, pooler_port):
    url = sa.make_url(admin_url).set(username="builder")
    return str(url.set(port=pooler_port) if request.param == "pooled" else url)


@pytest.fixture
def build(small, owner_url):
    arguments = ["build", "toy", *make_file_arguments(small[0]), "--methods", "snob"]
    return partial(run_nogo, *arguments, url=owner_url)


def query_value(url, query, *params):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, params)
        return cursor.fetchone()[0] if cursor.description else None


def open_server_connections(url, count):
    """Make the pooler open `count` server connections, and return each one's statement_timeout."""
    with ExitStack() as stack:
        connections = [stack.enter_context(psycopg.connect(url)) for _ in range(count)]
        return {client.execute("SHOW statement_timeout").fetchone()[0] for client in connections}


def test_building_reading_and_dropping_leave_no_session_state(owner_url, admin_url, build):
    open_server_connections(owner_url, 3)
    build()
    with connect(owner_url) as first, connect(owner_url) as second, connect(admin_url) as direct:
        expected = direct.negatives("toy", "GO:9000020")
        for db in [first, second] * 10:  # psycopg would prepare a statement at its sixth use
            assert db.negatives("toy", "GO:9000020").equals(expected)
    run_nogo("releases", "drop", "toy", "2026-01-01", url=owner_url)
    assert query_value(admin_url, "SELECT count(*) FROM rankings") == 0
    assert query_value(admin_url, LOCK_COUNT, True) == 0
    assert open_server_connections(owner_url, 5) == {"0"}


def test_a_writer_excludes_others_and_ignores_its_roles_timeouts(owner_url, admin_url):
    name = sa.make_url(admin_url).database
    for setting in TIMEOUTS:
        query_value(admin_url, f"ALTER ROLE builder IN DATABASE {name} SET {setting} = 500")
    database = Database(owner_url, timeout_seconds=None)
    migrate_database(database)
    with open_writer(database, "toy") as toy_writer, toy_writer.create_draft("first", "") as draft:
        second = subprocess.Popen([sys.executable, "-c", KILLED_WRITER, owner_url])
        wait_until(lambda: second.poll() or query_value(admin_url, LOCK_COUNT, False))
        time.sleep(1)
        assert second.poll() is None
        draft.publish({})
    assert second.wait(60) == -signal.SIGKILL
    wait_until(lambda: query_value(admin_url, LOCK_COUNT, True) == 0)
    assert open_server_connections(owner_url, 5) == {"500ms"}
    database.close()


def test_a_failed_statement_releases_the_lock_and_deletes_the_draft(owner_url, admin_url):
    migrate_database(database := Database(owner_url, timeout_seconds=None))
    with (
        pytest.raises(DatabaseError, match="duplicate key"),
        open_writer(database, "toy") as toy_writer,
        toy_writer.create_draft("first", "") as draft,
    ):
        draft.add_rankings("snob", [(0, b"", b"")] * 2)
    assert query_value(admin_url, LOCK_COUNT, True) == 0
    assert query_value(admin_url, "SELECT count(*) FROM releases") == 0
    database.close()


def test_a_query_that_times_out_is_cancelled_on_the_server(owner_url, admin_url):
    database = Database(owner_url, timeout_seconds=0.5)
    with pytest.raises(DatabaseError, match="timeout"):
        database.fetch_rows(sa.select(sa.text("pg_sleep(600)")))
    sleeping_count_query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    wait_until(lambda: query_value(admin_url, sleeping_count_query) == 0)


@pytest.mark.parametrize("owner_url", ["direct"], indirect=True)
def test_free_space_is_checked_or_reported_as_unchecked(admin_url, build, monkeypatch):
    monkeypatch.setattr(disk_space.shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    query_value(admin_url, "GRANT pg_read_all_settings TO builder")
    assert "has 0 MB free" in build(status=1).stderr
    query_value(admin_url, "REVOKE pg_read_all_settings FROM builder")
    assert "free space was not checked" in build().stderr
