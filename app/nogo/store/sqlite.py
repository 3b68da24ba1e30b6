"""Connections to a SQLite file."""

import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa

WRITER_TIMEOUT_SECONDS = 600


def configure_engine(engine: sa.Engine, file: Path, timeout_seconds: float | None) -> None:
    @sa.event.listens_for(engine, "do_connect")
    def connect(dialect: Any, record: Any, args: Any, options: dict[str, Any]) -> Any:
        record.info["file"] = _get_file_signature(file)
        # This never creates the file, and opens a write-protected one as read-only.
        uri = f"{file.as_uri()}?mode=rw"
        options = {"timeout": timeout_seconds or WRITER_TIMEOUT_SECONDS} | options | {"uri": True}
        return sqlite3.connect(uri, **options)

    @sa.event.listens_for(engine, "checkout")
    def reopen_if_changed(connection: Any, record: Any, proxy: Any) -> None:
        """After a restore, an open connection would keep reading the old file or its cache."""
        if record.info.pop("used", False) and record.info["file"] != _get_file_signature(file):
            raise sa.exc.DisconnectionError
        record.info["used"] = True


def _get_file_signature(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
