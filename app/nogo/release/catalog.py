"""The published releases of a database. The list is refreshed while a server runs."""

import re
import time
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from nogo.errors import DatabaseError, NotFoundError
from nogo.go.organisms import CORE_ORGANISMS
from nogo.release.cache import Cache
from nogo.release.contents import Content, RankingIndex
from nogo.release.release import ContentT, Release, ReleaseT
from nogo.release.summary import ReleaseSummary
from nogo.store import reading, serialization
from nogo.store.database import Database
from nogo.store.ranking_format import Ranking, get_gene_dtype, unpack_ranking


class StoredRelease(Release):
    """A release in the database of a catalog."""

    def __init__(self, catalog: "Catalog", record: reading.ReleaseRecord) -> None:
        summary = ReleaseSummary.from_dict(record.summary)
        super().__init__(record.organism, record.name, summary, catalog.cache)
        self.record, self._catalog = record, catalog
        self._dtype = get_gene_dtype(self.gene_count)
        self._checksum_depths = serialization.get_checksum_depths(self.gene_count)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._catalog.open_release, (self.record,)

    def read_content(self, content_type: type[ContentT], method: str = "") -> ContentT:
        key, database = content_type.get_key(method), self._catalog.database
        return content_type.from_dict(reading.read_content(database, self.record, key))

    def has_content(self, content_type: type[Content]) -> bool:
        return content_type.get_key() in self.record.checksums

    def has_stored_ranking(self, method: str, column: int) -> bool:
        return self.get_content(RankingIndex, method).is_stored(column)

    def read_stored_rankings(
        self, method: str, columns: Sequence[int], limit: int
    ) -> dict[int, Ranking]:
        """Read down to the first checksum depth that is at least `limit`."""
        index = self.get_content(RankingIndex, method)
        row_keys = {
            column: int(index.stored_as[column]) for column in columns if index.is_stored(column)
        }
        if not row_keys:
            return {}
        level = bisect_left(self._checksum_depths, min(limit, self.gene_count))
        expected = {key: int(index.checksums[key, level]) for key in row_keys.values()}
        size = self._checksum_depths[level] * self._dtype.itemsize
        rows = reading.read_rankings(self._catalog.database, self.record, method, expected, size)
        return {
            column: unpack_ranking(*rows[key], self._dtype, self.count_candidates(column))
            for column, key in row_keys.items()
        }

    def list_catalog_releases(self) -> Sequence[Release]:
        return self._catalog.list_releases()


class Catalog:
    def __init__(self, database: Database, *, refresh_seconds: float = 0.0) -> None:
        """Query the list of releases at most once every `refresh_seconds`."""
        self.database, self.cache = database, Cache()
        self.damaged_releases: list[tuple[str, str]] = []  # (organism, name); never served
        self._refresh_seconds, self._refresh_time = refresh_seconds, -float("inf")
        self._published: dict[tuple[int, int], StoredRelease] = {}
        self._opened: WeakValueDictionary[tuple[int, int], StoredRelease] = WeakValueDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return _get_shared_catalog, (self.database.url.render_as_string(hide_password=False),)

    def list_releases(self, *, force_refresh: bool = False) -> list[StoredRelease]:
        """Return the releases by organism, and then newest first."""
        now = time.monotonic()
        if force_refresh or now - self._refresh_time >= self._refresh_seconds:
            self._refresh_releases()
            self._refresh_time = now
        return self.list_cached_releases()

    def list_cached_releases(self) -> list[StoredRelease]:
        """Return the releases as of the last refresh, without querying the database."""
        return list(self._published.values())

    def find_release(self, organism: str, name: str | None = None) -> StoredRelease:
        """Return the release `name`, or the newest, of `organism`: a name or an NCBI taxon."""
        try:
            return self._select_release(self.list_releases(), organism, name)
        except NotFoundError:
            return self._select_release(self.list_releases(force_refresh=True), organism, name)

    def find_releases(self, organisms: str, name: str | None = None) -> list[StoredRelease]:
        """`organisms` is comma-separated. The name of a multi-species build means every member."""
        matches: list[StoredRelease] = []
        for organism in dict.fromkeys(map(str.strip, organisms.split(","))):
            try:
                matches.append(self.find_release(organism, name))
            except NotFoundError:
                if not (members := self._list_collection_members(organism.lower())):
                    raise
                matches += [self.find_release(member, name) for member in members]
        return list(dict.fromkeys(matches))

    def open_release(self, record: reading.ReleaseRecord) -> StoredRelease:
        """Return the same object for the same `record`, since the object is its cache key."""
        return self._opened.setdefault(record.key, StoredRelease(self, record))

    def _list_collection_members(self, collection: str) -> list[str]:
        organisms = {release.organism for release in self.list_cached_releases()}
        organisms.update(organism for organism, _ in self.damaged_releases)
        pattern = re.compile(rf"{re.escape(collection)}-([0-9]+|others)")
        return sorted(filter(pattern.fullmatch, organisms))

    def _select_release(
        self, releases: list[StoredRelease], organism: str, name: str | None
    ) -> StoredRelease:
        organism_name = _resolve_taxon(releases, organism) or organism.lower()
        reading.raise_if_corrupt(self.database, self.damaged_releases, organism_name)
        matches = [release for release in releases if release.organism == organism_name]
        if not matches:
            names = ", ".join(dict.fromkeys(release.organism for release in releases))
            advice = f"Choose from {names}" if names else "The database is empty"
            raise NotFoundError(
                f"There is no organism {organism!r}. {advice}. `nogo build` adds an organism."
            )
        for release in matches:
            if not name or release.name == name:
                return release
        names = ", ".join(release.name for release in matches)
        raise NotFoundError(f"{organism_name} has no release {name!r}. Choose from {names}.")

    def _refresh_releases(self) -> None:
        database = self.database
        try:
            is_intact = self._published and not self.damaged_releases
            if is_intact and reading.read_published_keys(database) == self._published.keys():
                return
        except DatabaseError as error:
            # Without its schema, the database was replaced by an empty or older one.
            if not reading.is_missing_schema_error(error):
                raise
        records, self.damaged_releases = (
            reading.read_records(database) if reading.has_tables(database) else ([], [])
        )
        previous = self._published
        self._published = {record.key: self.open_release(record) for record in records}
        for key in previous.keys() - self._published.keys():
            self.cache.evict_owner(previous[key])


@cache
def _get_shared_catalog(url: str) -> Catalog:
    """A process pool pickles a catalog with every task. The copies share connections and cache."""
    return Catalog(Database(url))


def select_newest_releases(releases: Sequence[ReleaseT]) -> list[ReleaseT]:
    """Return the newest release of each organism, those of CORE_ORGANISMS first."""
    latest = {release.organism: release for release in reversed(releases)}
    return [
        latest[name] for name in dict.fromkeys([*CORE_ORGANISMS, *sorted(latest)]) if name in latest
    ]


def _resolve_taxon(releases: list[StoredRelease], text: str) -> str | None:
    """Return the organism of the taxon id `text`, preferring CORE_ORGANISMS to others."""
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        return None
    taxon, organisms = int(text), {release.organism for release in releases}
    matches = [
        name for name in CORE_ORGANISMS if name in organisms and taxon in CORE_ORGANISMS[name].taxa
    ]
    matches += [release.organism for release in releases if taxon in release.summary.taxa]
    return next(iter(matches), None)
