"""The data files that ship with NoGO: the demo's releases and the default source species."""

from pathlib import Path

from nogo import settings
from nogo.build.config import ReleaseFiles

DATA_DIRECTORY = settings.PACKAGE_DIRECTORY / "bundled_data"
SOURCE_SPECIES = ("human", "mouse", "worm", "arabidopsis")
YEARS = (2014, 2019)


def get_bundled_files(organism: str, year: int) -> ReleaseFiles:
    return ReleaseFiles(
        DATA_DIRECTORY / f"go-{year}.obo.xz",
        DATA_DIRECTORY / f"{organism}-{year}.gaf.xz",
        find_name_tables(organism) if year == YEARS[-1] else (),
    )


def find_name_tables(organism: str) -> tuple[Path, ...]:
    return tuple(sorted(DATA_DIRECTORY.glob(f"{organism}-names-*.tsv.xz")))
