"""Alembic's entry point. NoGO passes it an open connection: see `nogo.store.schema`."""

from alembic import context

from nogo.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
with context.begin_transaction():
    context.run_migrations()
