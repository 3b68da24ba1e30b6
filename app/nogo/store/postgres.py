"""Connections to PostgreSQL, which may pass through a pooler in transaction mode.

Such a pooler gives each transaction to any server connection. So readers keep no session state
behind it, and a writer is always inside a transaction.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
import sqlalchemy as sa

CONNECT_DEFAULTS = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5}
CANCEL_TIMEOUT_SECONDS = 1
# Until the end of the transaction. Not every version of the server has all four.
DISABLE_TIMEOUTS = """
    SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN (
        'statement_timeout', 'lock_timeout', 'transaction_timeout',
        'idle_in_transaction_session_timeout'
    )
"""


class _TimeoutConnection(psycopg.Connection[Any]):
    """The client enforces the timeout, which therefore also holds for a stalled server."""

    timeout_seconds: float | None = None

    def wait(self, *args: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("timeout", self.timeout_seconds)
        try:
            return super().wait(*args, **kwargs)
        except psycopg.OperationalError:
            if self.info.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                with suppress(psycopg.OperationalError):
                    self.cancel_safe(timeout=CANCEL_TIMEOUT_SECONDS)
                self.close()
            raise


def configure_engine(engine: sa.Engine, timeout_seconds: float | None) -> None:
    @sa.event.listens_for(engine, "do_connect")
    def connect(
        dialect: Any, record: Any, args: Any, options: dict[str, Any]
    ) -> _TimeoutConnection:
        # Without an encoding, a database in SQL_ASCII gives bytes for text.
        options = {**CONNECT_DEFAULTS, **options, "client_encoding": "utf8", "autocommit": True}
        connection = _TimeoutConnection.connect(*args, **options)
        connection.timeout_seconds = timeout_seconds
        # Prepared statements halve the server's work. A pooler gives its clients a synthetic pid.
        server_pid = connection.execute("SELECT pg_backend_pid()").fetchall()[0][0]
        if server_pid != connection.info.backend_pid:
            connection.prepare_threshold = None
        return connection


@contextmanager
def pin_session(connection: sa.Connection) -> Iterator[None]:
    """Keep one server connection, and so its advisory locks, across calls of `commit_and_chain`."""
    connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL READ COMMITTED; {DISABLE_TIMEOUTS}")
    try:
        yield
    finally:
        try:
            connection.exec_driver_sql("ROLLBACK AND CHAIN; SELECT pg_advisory_unlock_all(); END")
        except sa.exc.SQLAlchemyError:
            connection.invalidate()  # closing the connection unlocks too


def commit_and_chain(connection: sa.Connection) -> None:
    """Commit, or roll back after an error, and start the next transaction with no gap."""
    connection.exec_driver_sql(f"COMMIT AND CHAIN; {DISABLE_TIMEOUTS}")
