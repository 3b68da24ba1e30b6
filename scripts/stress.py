"""Run scale and load tests on loopback, and write the results into docs/performance.md.

    python scripts/stress.py DATA_DIRECTORY [scale] [serving] [load]

DATA_DIRECTORY contains the full data. The script needs PostgreSQL's programs, wrk, Linux, and 25 GB
of disk.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from harness import local_servers
from harness.measuring import NOGO_COMMAND, measure_command, write_docs_table
from timing import features, load, organisms, serving

PAGE = "performance.md"
GENE_COUNTS = {"small": 1000, "medium": 20_000, "huge": 200_000}


def run_scale_suite(data_directory: Path, work_directory: Path) -> None:
    database_path = work_directory / "scale.sqlite"
    database_url = f"sqlite:///{database_path}"
    # This build also compiles the Numba kernels.
    measure_command(
        [*NOGO_COMMAND, "build", "rice", *organisms.make_rice_arguments(data_directory)],
        database_url,
    )
    build_rows = (
        organisms.measure_synthetic_build(work_directory, organism, gene_count, database_path)
        for organism, gene_count in GENE_COUNTS.items()
    )
    write_docs_table(PAGE, "scale", organisms.SYNTHETIC_HEADER, build_rows)
    header = ("Command / API / page / Python", "1,000 genes", "Rice", "200,000 genes")
    feature_rows = features.compare_organisms(database_url, ["small", "rice", "huge"])
    write_docs_table(PAGE, "inputs", header, feature_rows)
    database_path.unlink()


def run_serving_suite(database_url: str, data_directory: Path) -> None:
    build_rows = organisms.measure_real_builds(database_url, data_directory)
    write_docs_table(PAGE, "organisms", organisms.REAL_HEADER, build_rows)
    write_docs_table(
        PAGE, "rates", serving.RATES_HEADER, serving.measure_request_rates(database_url)
    )
    write_docs_table(
        PAGE, "rotation", serving.ROTATION_HEADER, serving.measure_rotation(database_url)
    )


async def run_load_suite(server: local_servers.PostgresServer, data_directory: Path) -> None:
    database_url = server.get_url()
    with local_servers.run_site(database_url) as site:
        rows = list(load.measure_unstored_terms(site, database_url))
    with local_servers.run_site(database_url) as site:
        rows += [row async for row in load.measure_mixed_load(site, database_url, data_directory)]
        rows += load.measure_full_queue(site, database_url)
        rows += load.measure_upload_memory(site)
        rows += load.measure_database_stalls(site, server, database_url)
        traceback_count = site.log_path.read_text().count("Traceback")
        rows.append(("Tracebacks in the server's log", str(traceback_count)))
    write_docs_table(PAGE, "load", ("One worker", "Measured"), rows)


def main(data_directory: Path, suites: list[str]) -> None:
    with tempfile.TemporaryDirectory() as work_directory:
        if "scale" in suites:
            run_scale_suite(data_directory, Path(work_directory))
        if "serving" in suites:
            with local_servers.run_postgres() as server:
                run_serving_suite(server.get_url(), data_directory)
        if "load" in suites:
            with local_servers.run_postgres() as server:
                load.populate_database(server.get_url(), data_directory, Path(work_directory))
                asyncio.run(run_load_suite(server, data_directory))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["scale", "serving", "load"])
