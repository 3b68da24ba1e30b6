"""The catalog of a site, and that of the demo while its releases are being built."""

from nogo.release.catalog import Catalog, StoredRelease
from nogo.store.database import Database
from nogo.web import limits

STILL_BUILDING = "The demo is still building its data. Try again in a minute."


class SiteCatalog(Catalog):
    is_building = False  # whether the demo's build is still running
    is_warming_up = False

    def __init__(
        self, url: str | None = None, ttl_seconds: float = limits.CATALOG_TTL_SECONDS
    ) -> None:
        super().__init__(
            Database(url, timeout_seconds=limits.QUERY_TIMEOUT_SECONDS), refresh_seconds=ttl_seconds
        )


class PreviewCatalog(SiteCatalog):
    """Serves `preview`, from another database, until its organism has a release in this one."""

    def __init__(self, preview: StoredRelease) -> None:
        super().__init__()
        self.is_building, self._preview = True, preview

    def list_cached_releases(self) -> list[StoredRelease]:
        stored = super().list_cached_releases()
        is_replaced = any(release.organism == self._preview.organism for release in stored)
        return [self._preview, *stored] if self.is_building and not is_replaced else stored

    def find_release(self, organism: str, name: str | None = None) -> StoredRelease:
        """The downloads on a page that is still open name the preview, and must keep working."""
        if (organism.lower(), name) == (self._preview.organism, self._preview.name):
            return self._preview
        return super().find_release(organism, name)
