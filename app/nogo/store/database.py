"""Connections to PostgreSQL or SQLite, with driver errors translated to DatabaseError."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from nogo import forks, settings
from nogo.errors import DatabaseError

POOL_SIZE = 10
DEFAULT_TIMEOUT_SECONDS = 60


class Database:
    """A connection pool. Statements autocommit, except through `connect_writer`."""

    def __init__(
        self, url: str | None = None, *, timeout_seconds: float | None = DEFAULT_TIMEOUT_SECONDS
    ) -> None:
        """Queries time out after `timeout_seconds`. Writers, which wait for locks, pass None."""
        self.url = _parse_url(url or settings.get_database_url())
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self.file = None if self.is_postgres else Path(self.url.database or "")
        self.engine = sa.create_engine(
            self.url,
            isolation_level="AUTOCOMMIT",
            pool_size=POOL_SIZE,
            max_overflow=0,
            pool_timeout=timeout_seconds or DEFAULT_TIMEOUT_SECONDS,
            pool_reset_on_return=None,
            pool_use_lifo=True,
            pool_pre_ping=not timeout_seconds,  # a build's idle connection may have timed out
            paramstyle="pyformat" if self.is_postgres else "named",
        )
        if self.file:
            from nogo.store import sqlite

            sqlite.configure_engine(self.engine, self.file, timeout_seconds)
        else:
            from nogo.store import postgres

            postgres.configure_engine(self.engine, timeout_seconds)
        # Direct calls to the driver raise errors that SQLAlchemy does not wrap.
        self.driver_error = self.engine.dialect.loaded_dbapi.Error
        # As text, PostgreSQL sends every byte as two hexadecimal digits.
        self._execute_options = {"binary": True} if self.is_postgres else {}
        self._sql_by_query: dict[object, str] = {}
        forks.fork_aware_objects.add(self)

    def __str__(self) -> str:
        return str(self.file or self.url.set(drivername="postgresql", query={}))

    def after_fork(self) -> None:
        """Discard the parent's connections, on which two processes would mix up their results."""
        self.engine.dispose(close=False)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        with self._translate_errors(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def connect_writer(self) -> Iterator[sa.Connection]:
        """Yield a connection that can hold locks. Its changes may be lost without `commit`."""
        with self.connect() as connection, ExitStack() as stack:
            if self.is_postgres:
                from nogo.store.postgres import pin_session

                stack.enter_context(pin_session(connection))
            yield connection

    def commit(self, connection: sa.Connection) -> None:
        if self.is_postgres:
            from nogo.store.postgres import commit_and_chain

            commit_and_chain(connection)
        elif connection.connection.in_transaction:
            connection.exec_driver_sql("COMMIT")

    def fetch_rows(
        self,
        query: sa.Select[Any],
        params: Mapping[str, Any] | None = None,
        *,
        can_retry: bool = True,
    ) -> Sequence[Any]:
        """Return the driver's raw rows, which takes half the time of SQLAlchemy's.

        The SQL of `query` is cached, so it should be a constant with all its values in `params`.
        """
        if query not in self._sql_by_query:
            self._sql_by_query[query] = str(query.compile(self.engine))
        sql, params = self._sql_by_query[query], params or {}
        with self._translate_errors(), closing(self.engine.raw_connection()) as connection:
            driver: Any = connection.driver_connection
            try:
                return driver.execute(sql, params, **self._execute_options).fetchall()
            except BaseException as error:
                is_disconnected = getattr(driver, "broken", False) and isinstance(error, Exception)
                connection.invalidate()
                if not (is_disconnected and can_retry):
                    raise
        self.engine.dispose()  # the server has restarted, so the idle connections are lost too
        return self.fetch_rows(query, params, can_retry=False)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        # SQLite's message about a corrupt file can quote bytes that are not UTF-8.
        driver_errors = (self.driver_error, UnicodeDecodeError)
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, *driver_errors) as error:
            cause = str(getattr(error, "orig", error)).strip().split("\n")[0]
            raise DatabaseError(f"Cannot use the database {self}: {cause}") from error


def _parse_url(text: str) -> sa.URL:
    """Errors never quote `text`, which may hold a password."""
    message = (
        "The database URL is not valid. Write postgresql://user:password@host/database, with "
        "any @, / or : in the password percent-encoded, or sqlite:///path/to/file."
    )
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise DatabaseError(message) from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql") and "@" not in f"{url.host}{url.database}":
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database not in (None, "", ":memory:") and not url.host:
        return url.set(drivername="sqlite", database=str(Path(url.database or "").absolute()))
    raise DatabaseError(message)
