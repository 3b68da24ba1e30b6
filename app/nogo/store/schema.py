"""Migrate a database to the current format."""

import sqlalchemy as sa

from nogo import settings
from nogo.errors import DatabaseError
from nogo.store.database import Database
from nogo.store.reading import read_format_revision
from nogo.store.tables import FORMAT
from nogo.store.writing import acquire_lock


def migrate_database(database: Database) -> None:
    """Upgrade `database` in one transaction, so that a crash leaves it unchanged."""
    if read_format_revision(database) == FORMAT:
        return
    from alembic import command, config, util  # slow to load, and seldom needed

    if database.file:
        database.file.parent.mkdir(parents=True, exist_ok=True)
        if not database.file.exists():
            database.file.touch()
    with database.connect_writer() as connection, acquire_lock(database, connection, "_schema"):
        if database.file:
            _configure_sqlite(database, connection)
            connection.execute(sa.text("BEGIN"))
        alembic_config = config.Config(attributes={"connection": connection})
        directory = str(settings.get_resource_directory("migrations"))
        alembic_config.set_main_option("script_location", directory.replace("%", "%%"))
        try:
            command.upgrade(alembic_config, "head")
        except BaseException as error:
            connection.invalidate()  # closing the connection rolls everything back
            if isinstance(error, util.CommandError):
                raise DatabaseError(
                    f"{database} was written by a newer NoGO or another program: {error}"
                ) from error
            raise
        database.commit(connection)


def _configure_sqlite(database: Database, connection: sa.Connection) -> None:
    """A write-ahead log needs a writable directory even to read, and is unsafe on network disks."""
    connection.execute(sa.text("PRAGMA auto_vacuum = INCREMENTAL"))
    try:
        connection.execute(sa.text("PRAGMA journal_mode = DELETE"))
    except sa.exc.OperationalError as error:
        if "locked" not in str(error.orig):
            raise
        raise DatabaseError(
            f"{database} is open in another program, such as a running site. Close that, and run "
            "`nogo migrate` again."
        ) from error
