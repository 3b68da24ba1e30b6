"""Time builds of all the real organisms, and of synthetic ones of any size."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import nogo
from harness.generate_organism import generate_organism
from harness.measuring import (
    NOGO_COMMAND,
    ORGANISMS,
    get_release_files,
    make_file_arguments,
    measure_command,
)
from nogo.build.config import ReleaseFiles

Row = tuple[str, ...]
REAL_HEADER = ("Organism", "Genes", "Terms", "Annotations", "Time", "Peak memory", "Stored")
SYNTHETIC_HEADER = ("Genes", "Time", "A gene and term", "Peak memory", "Database")
SYNTHETIC_TERM_COUNT = 5000
# Limits a command to 6 GB of address space, which is stricter than 6 GB of resident memory.
MEMORY_LIMIT_PREFIX = [shutil.which("prlimit"), "--as=6000000000"]


def make_rice_arguments(data_directory: Path) -> list[str]:
    """Return the build options for rice, which has a plain table and no earlier release."""
    annotations_path = data_directory / "rice/annotations-2021.tsv.gz"
    files = ReleaseFiles(data_directory / "2022/go.obo.gz", annotations_path)
    return [*make_file_arguments(files), "--names", str(data_directory / "ids/rice.csv.gz")]


def measure_real_builds(database_url: str, data_directory: Path) -> Iterator[Row]:
    arguments_by_organism = {
        organism: make_file_arguments(
            get_release_files(data_directory, 2019, organism),
            get_release_files(data_directory, 2014, organism),
        )
        for organism in ORGANISMS
    }
    arguments_by_organism["rice"] = make_rice_arguments(data_directory)
    total_rows, total_seconds, total_bytes = 0, 0.0, 0
    for organism, arguments in arguments_by_organism.items():
        usage = measure_command([*NOGO_COMMAND, "build", organism, *arguments], database_url)
        with nogo.connect(database_url) as db:
            summary = db.describe(organism)
        row_count = int(summary["inputs"][1]["read"].split()[0].replace(",", ""))
        stored_bytes = summary["stored"]["bytes"]
        total_rows += row_count
        total_seconds += usage.seconds
        total_bytes += stored_bytes
        yield (
            organism,
            *(f"{count:,}" for count in (summary["genes"], summary["terms"], row_count)),
            f"{usage.seconds:.0f} s",
            f"{usage.peak_gigabytes:.1f} GB",
            f"{stored_bytes / 1e9:.1f} GB",
        )
    totals = f"{total_rows:,}", f"{total_seconds:.0f} s", "", f"{total_bytes / 1e9:.1f} GB"
    yield "All seven", "", "", *totals


def measure_synthetic_build(
    work_directory: Path, organism: str, gene_count: int, database_path: Path
) -> Row:
    arguments = make_file_arguments(
        *generate_organism(work_directory, gene_count, SYNTHETIC_TERM_COUNT)
    )
    initial_bytes = database_path.stat().st_size if database_path.exists() else 0
    command = [*MEMORY_LIMIT_PREFIX, *NOGO_COMMAND, "build", organism, *arguments]
    usage = measure_command(command, f"sqlite:///{database_path}")
    return (
        f"{gene_count:,}",
        f"{usage.seconds:.0f} s",
        f"{usage.seconds / gene_count / SYNTHETIC_TERM_COUNT * 1e9:.0f} ns",
        f"{usage.peak_gigabytes:.1f} GB",
        f"{(database_path.stat().st_size - initial_bytes) / 1e9:.2f} GB",
    )
