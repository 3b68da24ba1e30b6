"""Releases, their parts and their packed rankings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "releases",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("organism", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("published", sa.Boolean, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
        sa.UniqueConstraint("organism", "name", name="one_release_a_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "parts",
        sa.Column("release_id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "rankings",
        sa.Column("release_id", sa.Integer, primary_key=True),
        sa.Column("method", sa.Text, primary_key=True),
        sa.Column("slot", sa.Integer, primary_key=True),
        sa.Column("scores", sa.LargeBinary, nullable=False),
        sa.Column("genes", sa.LargeBinary, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Uncompressed, so that substr() reads the top of a ranking and no more.
        op.execute("ALTER TABLE rankings ALTER genes SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE rankings ALTER scores SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE parts ALTER data SET STORAGE EXTERNAL")
