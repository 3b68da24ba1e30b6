"""Check that a build fits on the disk, and reclaim a deleted release's space."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from nogo.errors import DatabaseError
from nogo.store.database import Database
from nogo.store.tables import contents, rankings, releases

MAX_BATCH_ROWS, MAX_BATCH_PAGES = 256, 4096  # per batch


def check_free_space(
    database: Database, connection: sa.Connection, required_bytes: int
) -> str | None:
    """Raise DatabaseError unless `required_bytes` are free. Return a warning if that is unknown."""
    directory, reusable_bytes = database.file and database.file.parent, 0
    if database.is_postgres and database.url.host in (None, "localhost", "127.0.0.1", "::1"):
        directory_query = "SELECT setting FROM pg_settings WHERE name = 'data_directory'"
        directory = connection.scalar(sa.text(directory_query))  # None without pg_read_all_settings
        table_bytes = connection.scalar(sa.text("SELECT pg_total_relation_size('rankings')"))
        summaries = connection.scalars(sa.select(releases.c.summary))
        used_bytes = sum(summary.get("stored", {}).get("bytes", 0) for summary in summaries)
        reusable_bytes = max(0, table_bytes - used_bytes)
    estimate = f"This build needs about {required_bytes // 10**6 + 1:,} MB"
    with suppress(OSError):
        if directory:
            if (free_bytes := shutil.disk_usage(directory).free + reusable_bytes) >= required_bytes:
                return None
            raise DatabaseError(
                f"{estimate}, and {directory} has {free_bytes / 1e6:,.0f} MB free. Drop a "
                "release, or store less with --min-positives or --methods."
            )
    return (
        f"{estimate}. The database's free space was not checked: that needs a server on this "
        "machine, and a role in pg_read_all_settings."
    )


def delete_release(database: Database, connection: sa.Connection, release_id: int) -> None:
    """The row in `releases` goes last, so that an interrupted deletion can be resumed."""
    if database.is_postgres:
        for table in (rankings, contents):
            connection.execute(table.delete().filter_by(release_id=release_id))
        database.commit(connection)
        # VACUUM cannot run in a transaction, so the role's timeouts hold for it. If they cancel
        # it, autovacuum does the rest. Truncating would lock the readers out.
        with suppress(DatabaseError), database.connect() as autocommit:
            autocommit.execute(sa.text("VACUUM (TRUNCATE false, SKIP_LOCKED) rankings, contents"))
    else:
        for table in (rankings, contents):
            _delete_in_batches(database, connection, table, release_id)
    connection.execute(releases.delete().filter_by(id=release_id))
    database.commit(connection)


def truncate_free_pages(database: Database, connection: sa.Connection) -> None:
    """Return a SQLite file's free pages to the file system."""
    driver: Any = connection.connection.driver_connection

    def count_free_pages() -> int:
        return driver.execute("PRAGMA freelist_count").fetchall()[0][0]

    def vacuum_batch(page_count: int) -> bool:
        if initial_count := count_free_pages():
            driver.executescript(f"PRAGMA incremental_vacuum({page_count})")
        return count_free_pages() < initial_count

    _run_in_batches(database, vacuum_batch, MAX_BATCH_PAGES)


def _delete_in_batches(
    database: Database, connection: sa.Connection, table: sa.Table, release_id: int
) -> None:
    driver: Any = connection.connection.driver_connection
    subquery = f"SELECT rowid FROM {table.name} WHERE release_id = ? ORDER BY rowid DESC LIMIT ?"
    delete = f"DELETE FROM {table.name} WHERE rowid IN ({subquery})"

    def delete_batch(row_count: int) -> bool:
        deleted_count = driver.execute(delete, (release_id, row_count)).rowcount
        # After every batch, since SQLite scans the whole free list for each page that it moves.
        truncate_free_pages(database, connection)
        return deleted_count > 0

    _run_in_batches(database, delete_batch, MAX_BATCH_ROWS)


def _run_in_batches(
    database: Database, run_batch: Callable[[int], bool], max_batch_size: int
) -> None:
    """Call `run_batch(batch_size)` until it returns False.

    Each batch needs disk space for its journal, so `batch_size` shrinks while the disk is full.
    """
    batch_size = max_batch_size
    while True:
        try:
            if not run_batch(batch_size):
                return
            batch_size = min(batch_size + batch_size // 8 + 1, max_batch_size)
        except database.driver_error as error:
            if "disk" not in str(error):
                raise
            if batch_size == 1:
                raise DatabaseError(
                    f"Cannot finish deleting from {database}: {error}. Free a megabyte on its "
                    "disk, and run the same command again."
                ) from error
            batch_size = max(1, batch_size // 8)
