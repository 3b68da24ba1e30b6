"""Check all of a database against its checksums, to find damage before a query does."""

from collections.abc import Iterator

from nogo.errors import DatabaseError
from nogo.release.catalog import Catalog, StoredRelease
from nogo.release.contents import RankingIndex, find_stored_columns
from nogo.store import reading
from nogo.store.database import Database

RANKINGS_PER_READ = 32


def verify_database(database: Database) -> Iterator[tuple[str, bool]]:
    """Yield a message about each release, and whether the release is intact."""
    if not reading.has_tables(database):
        raise DatabaseError(f"{database} has no releases to verify.")
    catalog = Catalog(database)
    releases = catalog.list_releases()
    for organism, name in catalog.damaged_releases:
        yield f"{organism} {name} is DAMAGED: its record is not as it was written.", False
    for release in releases:
        try:
            ranking_count = _verify_release(database, release)
        except DatabaseError as error:
            cause = str(error).removesuffix(reading.VERIFY_HINT)
            yield f"{release.organism} {release.name} is DAMAGED. {cause}", False
        else:
            yield f"{release.organism} {release.name} is sound: {ranking_count:,} rankings.", True
    if reading.has_orphaned_contents(database):
        yield "The database is DAMAGED: a release has lost its record.", False


def _verify_release(database: Database, release: StoredRelease) -> int:
    """Read every content and ranking, which checks it, and return the number of rankings."""
    for key in release.record.checksums:
        reading.read_content(database, release.record, key)
    ranking_count = 0
    for method in release.summary.methods:
        columns = find_stored_columns(release.get_content(RankingIndex, method).stored_as).tolist()
        for start in range(0, len(columns), RANKINGS_PER_READ):
            batch = columns[start : start + RANKINGS_PER_READ]
            ranking_count += len(release.read_stored_rankings(method, batch, release.gene_count))
    return ranking_count
