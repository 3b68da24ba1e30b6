"""Every query of the read path. Each needs only SELECT, and verifies what it reads."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa
from isal.isal_zlib import crc32

from nogo.errors import CorruptionError, DatabaseError, ReleaseDroppedError
from nogo.store.database import Database
from nogo.store.serialization import hash_ranking, hash_release_row, unpack_values
from nogo.store.tables import FORMAT, contents, rankings, releases

VERIFY_HINT = " Run `nogo releases verify`."
_SELECT_KEYS = sa.select(releases.c.id, releases.c.seal).where(releases.c.published)
_SELECT_RELEASES = sa.select(
    *releases.c["id", "published", "seal", "organism", "name", "fingerprint"],
    sa.cast(releases.c.summary, sa.Text),
    sa.cast(releases.c.checksums, sa.Text),
)
_SELECT_ORPHANS = sa.select(contents.c.release_id).where(
    contents.c.release_id.not_in(sa.select(releases.c.id))
)
_SELECT_CONTENT = sa.select(contents.c.data).where(
    contents.c.release_id == sa.bindparam("release"), contents.c.name == sa.bindparam("name")
)


@dataclass(frozen=True)
class ReleaseRecord:
    """A published row of `releases`."""

    id: int
    seal: int
    organism: str
    name: str
    fingerprint: str
    summary: dict[str, Any]
    checksums: dict[str, int]

    @property
    def key(self) -> tuple[int, int]:
        """The id and the seal, since a restored or rebuilt database may reuse the id."""
        return self.id, self.seal


def read_format_revision(database: Database) -> str | None:
    """Return the Alembic revision of `database`, or None if it has never been migrated."""
    if database.file and not database.file.exists():
        return None
    with database.connect() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def has_tables(database: Database) -> bool:
    """Return whether `database` has been migrated. Raise DatabaseError if not to FORMAT."""
    revision = read_format_revision(database)
    if revision in (None, FORMAT):
        return revision is not None
    advice = "Run `nogo migrate`" if str(revision) < FORMAT else "Upgrade NoGO"
    raise DatabaseError(
        f"{database} has format {revision}, and this NoGO reads {FORMAT}. {advice}."
    )


def is_missing_schema_error(error: DatabaseError) -> bool:
    """Return whether `error` was caused by a missing table or column."""
    cause = error.__cause__
    is_undefined = getattr(cause, "sqlstate", None) in ("42P01", "42703")
    return is_undefined or str(cause).startswith("no such ")


def read_published_keys(database: Database) -> set[tuple[int, int]]:
    return set(database.fetch_rows(_SELECT_KEYS))


def read_published_records(database: Database, organism: str) -> list[ReleaseRecord]:
    """Return the records of `organism`, newest first."""
    records, corrupt = read_records(database)
    raise_if_corrupt(database, corrupt, organism)
    return [record for record in records if record.organism == organism]


def raise_if_corrupt(database: Database, corrupt: list[tuple[str, str]], organism: str) -> None:
    """Raise if `organism` is in `corrupt`, so that no older release is served instead."""
    if names := [name for corrupt_organism, name in corrupt if corrupt_organism == organism]:
        raise _make_corruption_error(database, f"the record of {organism} {names[0]}")


def read_records(database: Database) -> tuple[list[ReleaseRecord], list[tuple[str, str]]]:
    """Return the valid records, by organism and newest first, and each corrupt (organism, name)."""
    records, corrupt = [], []
    rows = database.fetch_rows(_SELECT_RELEASES)
    for release_id, published, seal, organism, name, fingerprint, *json_columns in rows:
        if not published and seal is None:
            continue
        try:
            summary, content_checksums = map(json.loads, json_columns)
            fields = (organism, name, fingerprint, summary, content_checksums)
            is_valid = published and hash_release_row(*fields) == seal
        except (TypeError, ValueError):
            is_valid = False
        if is_valid:
            records.append(ReleaseRecord(release_id, seal, *fields))
        else:
            corrupt.append((organism, name))
    records.sort(key=lambda record: (record.name[:10], record.id), reverse=True)
    return sorted(records, key=lambda record: record.organism), corrupt


def read_content(database: Database, record: ReleaseRecord, name: str) -> dict[str, Any]:
    for (data,) in database.fetch_rows(_SELECT_CONTENT, {"release": record.id, "name": name}):
        if isinstance(data, bytes) and crc32(data) == record.checksums[name]:
            return unpack_values(data)
    raise _make_read_error(database, record, f"`{name}`")


def read_rankings(
    database: Database,
    record: ReleaseRecord,
    method: str,
    expected_checksums: dict[int, int],
    byte_count: int,
) -> dict[int, tuple[bytes, bytes]]:
    """Return, by term, the scores blob and the first `byte_count` bytes of the genes blob.

    The keys of `expected_checksums` are the terms to read.
    """
    params = {"release": record.id, "method": method, "size": byte_count}
    params |= {f"term{index}": term for index, term in enumerate(expected_checksums)}
    blobs = {}
    for term, scores, genes in database.fetch_rows(
        _build_rankings_query(len(expected_checksums)), params
    ):
        genes = genes or b""  # SQLite's substr() of an empty blob is NULL
        is_bytes = isinstance(scores, bytes) and isinstance(genes, bytes)
        if is_bytes and hash_ranking(scores, genes) == expected_checksums.get(term):
            blobs[term] = scores, genes
    if len(blobs) < len(expected_checksums):
        raise _make_read_error(database, record, f"a ranking by {method}")
    return blobs


@cache
def _build_rankings_query(term_count: int) -> sa.Select[Any]:
    byte_count = sa.bindparam("size", type_=sa.Integer)
    prefix = sa.func.substr(rankings.c.genes, sa.literal_column("1"), byte_count)
    return sa.select(rankings.c.term, rankings.c.scores, prefix).where(
        rankings.c.release_id == sa.bindparam("release"),
        rankings.c.method == sa.bindparam("method"),
        rankings.c.term.in_([sa.bindparam(f"term{index}") for index in range(term_count)]),
    )


def has_orphaned_contents(database: Database) -> bool:
    """Return whether `contents` has a `release_id` that is not in `releases`."""
    return bool(database.fetch_rows(_SELECT_ORPHANS))


def _make_corruption_error(database: Database, description: str) -> CorruptionError:
    return CorruptionError(
        f"{database} is damaged: {description} failed its checksum.{VERIFY_HINT}"
    )


def _make_read_error(database: Database, record: ReleaseRecord, description: str) -> Exception:
    """Distinguish corruption from a release that was dropped during the read."""
    if record.key in read_published_keys(database):
        return _make_corruption_error(database, f"{description} in {record.organism} {record.name}")
    return ReleaseDroppedError(
        f"Release {record.name} of {record.organism} was dropped or replaced while it was being "
        "read. Retry with a release that is still published."
    )
