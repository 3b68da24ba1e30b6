"""Publish and drop releases. Rows are inserted unpublished, and one UPDATE publishes them."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from filelock import FileLock, Timeout
from isal.isal_zlib import crc32

from nogo.errors import NotFoundError
from nogo.store import disk_space
from nogo.store.database import Database
from nogo.store.serialization import hash_release_row, pack_values
from nogo.store.tables import contents, releases

# Between unpublishing a release and deleting it, so that requests in flight can finish.
GRACE_SECONDS = 2.0
# SQLite waits for the disk at every commit, and its readers wait for the commit.
COMMIT_BYTES = 16_000_000
COPY_RANKINGS = "COPY rankings (release_id, method, term, scores, genes) FROM STDIN (FORMAT BINARY)"


class Draft:
    """An unpublished release, which readers ignore."""

    def __init__(self, database: Database, connection: sa.Connection, row: dict[str, str]) -> None:
        self._database, self._connection, self._row = database, connection, row
        connection.execute(releases.insert().values(**row, published=False, summary={}))
        self._id = connection.scalar(sa.select(releases.c.id).filter_by(**row))
        database.commit(connection)
        self._checksums: dict[str, int] = {}
        self._pending_rows: list[tuple[Any, ...]] = []
        self.ranking_bytes = self.content_bytes = self._flushed_bytes = 0

    def add_content(self, name: str, values: dict[str, Any]) -> None:
        data = pack_values(values)
        self.content_bytes += len(data)
        self._checksums[name] = crc32(data)
        row = {"release_id": self._id, "name": name, "data": data}
        self._connection.execute(contents.insert(), row)

    def add_rankings(self, method: str, packed: Sequence[tuple[int, bytes, bytes]]) -> None:
        """Store `packed` rows of (term, scores, genes)."""
        self.ranking_bytes += sum(len(scores) + len(genes) for _, scores, genes in packed)
        self._pending_rows += [(self._id, method, *row) for row in packed]
        if self._database.is_postgres or self.ranking_bytes > self._flushed_bytes + COMMIT_BYTES:
            self._flush_rankings()

    def publish(self, summary: dict[str, Any]) -> None:
        self._flush_rankings()
        seal = hash_release_row(**self._row, summary=summary, contents=self._checksums)
        values = {"published": True, "summary": summary, "checksums": self._checksums, "seal": seal}
        self._connection.execute(releases.update().where(releases.c.id == self._id), values)
        self._database.commit(self._connection)

    def _flush_rankings(self) -> None:
        rows, self._pending_rows, self._flushed_bytes = self._pending_rows, [], self.ranking_bytes
        driver: Any = self._connection.connection.driver_connection
        if self._database.is_postgres:
            with driver.cursor() as cursor, cursor.copy(COPY_RANKINGS) as copy:
                copy.set_types(["int4", "text", "int4", "bytea", "bytea"])
                for row in rows:
                    copy.write_row(row)
            # The commit that publishes the draft flushes all of it.
            driver.execute("SET LOCAL synchronous_commit = off")
            self._database.commit(self._connection)
        else:
            with driver:
                driver.execute("BEGIN IMMEDIATE")
                driver.executemany("INSERT INTO rankings VALUES (?, ?, ?, ?, ?)", rows)


class Writer:
    """Changes one organism's releases, while holding that organism's lock."""

    def __init__(self, database: Database, connection: sa.Connection, organism: str) -> None:
        self._database, self._connection, self._organism = database, connection, organism

    @contextmanager
    def create_draft(self, name: str, fingerprint: str) -> Iterator[Draft]:
        """Yield a new draft, and delete it if the block raises."""
        row = {"organism": self._organism, "name": name, "fingerprint": fingerprint}
        try:
            yield Draft(self._database, self._connection, row)
        except BaseException:
            with suppress(Exception):  # the next build retries the cleanup
                self._database.commit(self._connection)  # which ends an aborted transaction
                self.delete_unpublished()
            raise

    def drop(self, name: str) -> None:
        """Unpublish and delete the release `name`. This also resumes an interrupted drop."""
        is_organism = releases.c.organism == self._organism
        unpublish = releases.update().values(published=False, seal=None)
        result = self._connection.execute(unpublish.where(is_organism, releases.c.name == name))
        if not result.rowcount:
            names = self._connection.scalars(sa.select(releases.c.name).where(is_organism)).all()
            advice = f"Choose from {', '.join(names)}" if names else "See `nogo releases`"
            raise NotFoundError(f"{self._organism} has no release {name!r}. {advice}.")
        self._database.commit(self._connection)
        time.sleep(GRACE_SECONDS)
        self.delete_unpublished()

    def delete_unpublished(self) -> None:
        """Delete the rows left by killed builds and drops, unless another writer has their lock."""
        database, connection = self._database, self._connection
        is_unpublished = ~releases.c.published & releases.c.seal.is_(None)
        organisms = connection.scalars(sa.select(releases.c.organism).where(is_unpublished))
        for organism in set(organisms):
            with ExitStack() as stack:
                lock = acquire_lock(database, connection, organism, wait=False)
                if organism == self._organism or stack.enter_context(lock):
                    query = sa.select(releases.c.id).filter_by(organism=organism)
                    for release_id in connection.scalars(query.where(is_unpublished)).all():
                        disk_space.delete_release(database, connection, release_id)
        database.commit(connection)  # an idle transaction would keep its table locks
        if database.file:
            disk_space.truncate_free_pages(database, connection)

    def check_free_space(self, required_bytes: int) -> str | None:
        warning = disk_space.check_free_space(self._database, self._connection, required_bytes)
        self._database.commit(self._connection)
        return warning


@contextmanager
def open_writer(
    database: Database, organism: str, on_wait: Callable[[], None] = lambda: None
) -> Iterator[Writer]:
    """Acquire the lock of `organism`, first calling `on_wait` if another writer holds it."""
    with database.connect_writer() as connection, ExitStack() as stack:
        if not stack.enter_context(acquire_lock(database, connection, organism, wait=False)):
            on_wait()
            stack.enter_context(acquire_lock(database, connection, organism))
        if database.file:
            # Some builds of SQLite overwrite every freed page.
            connection.execute(sa.text("PRAGMA secure_delete = OFF"))
            # Readers are locked out from the moment that a transaction outgrows the cache.
            connection.execute(sa.text(f"PRAGMA cache_size = -{3 * COMMIT_BYTES // 1000}"))
        yield Writer(database, connection, organism)


@contextmanager
def acquire_lock(
    database: Database, connection: sa.Connection, name: str, *, wait: bool = True
) -> Iterator[bool]:
    """Yield whether the lock `name` was acquired. It is released even if the process is killed.

    `connection` must be from `Database.connect_writer`.
    """
    if database.is_postgres:
        key = int.from_bytes(hashlib.sha256(f"nogo {name}".encode()).digest()[:8], signed=True)
        lock_function = sa.func.pg_advisory_lock if wait else sa.func.pg_try_advisory_lock
        is_acquired = connection.scalar(sa.select(lock_function(key))) is not False
        yield is_acquired
        if is_acquired:  # after an error, `connect_writer` unlocks
            connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))
        return
    lock = FileLock(f"{database.file}.{quote(name, safe='')[:100]}.lock")
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
