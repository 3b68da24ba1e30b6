"""The tables. A change here needs a migration, and FORMAT set to its revision."""

import sqlalchemy as sa

FORMAT = "0002"
metadata = sa.MetaData()

# `checksums` and `seal` are set while a release is published: see `store.serialization`.
releases = sa.Table(
    "releases",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("organism", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("published", sa.Boolean, nullable=False),
    sa.Column("summary", sa.JSON, nullable=False),
    sa.Column("checksums", sa.JSON),
    sa.Column("seal", sa.BigInteger),
    sa.UniqueConstraint("organism", "name", name="one_release_a_name"),
    sqlite_autoincrement=True,
)

# Genes, terms, annotations, models and curves, each read whole: see `release.contents`.
contents = sa.Table(
    "contents",
    metadata,
    sa.Column("release_id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# `term` is a column of the matrix. `scores` comes first because SQLite reads a row in order.
rankings = sa.Table(
    "rankings",
    metadata,
    sa.Column("release_id", sa.Integer, primary_key=True),
    sa.Column("method", sa.Text, primary_key=True),
    sa.Column("term", sa.Integer, primary_key=True),
    sa.Column("scores", sa.LargeBinary, nullable=False),
    sa.Column("genes", sa.LargeBinary, nullable=False),
)
