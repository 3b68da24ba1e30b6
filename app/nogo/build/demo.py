"""The demo's releases, and the preview that it serves while it builds them."""

from nogo.build.bundled_files import get_bundled_files
from nogo.build.config import BuildConfig
from nogo.build.runner import Builder
from nogo.progress import Progress
from nogo.store.database import Database
from nogo.store.reading import read_published_records
from nogo.store.schema import migrate_database

ORGANISMS = ("human", "worm")
RELEASE_NAME = "2019-01-14"
# The paper's methods rank a term in milliseconds, and storing them would take three times the disk.
CONFIG = BuildConfig(min_positives=30, store=("ensemble",))
PREVIEW_CONFIG = BuildConfig(methods=("snob",), min_positives=10**9)


def list_unbuilt_organisms(database: Database) -> list[str]:
    """Return the ORGANISMS that have no release called RELEASE_NAME, whatever its fingerprint."""
    migrate_database(database)
    return [
        organism
        for organism in ORGANISMS
        if all(record.name != RELEASE_NAME for record in read_published_records(database, organism))
    ]


def build_demo_releases(database: Database, organisms: list[str]) -> None:
    builder = Builder(database, CONFIG, Progress())
    for organism in organisms:
        later, earlier = (get_bundled_files(organism, year) for year in (2019, 2014))
        builder.build_from_files(organism, later, earlier, origin="starter")


def build_preview(database: Database, organism: str) -> None:
    """Build under a separate release name, since the results of a release must never change."""
    builder = Builder(database, PREVIEW_CONFIG, Progress(quiet=True), f"{RELEASE_NAME}-preview")
    builder.build_from_files(organism, get_bundled_files(organism, 2019), origin="starter")
