"""Time NoGO and its baselines, and write the results into docs/performance.md.

    python scripts/speed.py DATA_DIRECTORY

DATA_DIRECTORY contains 2014/, 2019/, ids/ and paper-yeast/. The script needs PostgreSQL's programs,
wrk, the `speed` extra, 15 GB of disk and an idle machine.
"""

import os
import random
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import psycopg

import nogo
from harness import local_servers
from harness.measuring import (
    NOGO_COMMAND,
    get_release_files,
    make_file_arguments,
    measure_command,
    measure_median_seconds,
    write_docs_table,
)
from nogo.build.bundled_files import get_bundled_files
from nogo.go.snapshot import read_snapshot
from timing import baselines, demo, features, matrices, serving

Row = tuple[str, str, str]
ROW_TABLE_TERM_COUNT = 400


def measure_builds(
    data_directory: Path,
    server: local_servers.PostgresServer,
    database_urls: dict[str, str],
    baseline_seconds: float,
) -> Iterator[Row]:
    """Time builds. They leave human, with all methods, in each of `database_urls`."""

    def measure_build(label: str, database_url: str, organism: str, *arguments: str) -> Row:
        with psycopg.connect(server.get_url(), autocommit=True) as connection:
            connection.execute("CHECKPOINT")  # flush the previous build's writes before timing
        os.sync()
        usage = measure_command([*NOGO_COMMAND, "build", organism, *arguments], database_url)
        return (
            label,
            f"{usage.seconds:.1f} s, {usage.peak_gigabytes:.1f} GB",
            f"{usage.seconds / baseline_seconds:.2f} B",
        )

    worm_arguments, human_arguments = (
        make_file_arguments(
            *(get_release_files(data_directory, year, organism) for year in (2019, 2014))
        )
        for organism in ("worm", "human")
    )
    sqlite_url = database_urls["SQLite"]
    # This build compiles the Numba kernels.
    measure_command(
        [*NOGO_COMMAND, "build", "warm-up", *worm_arguments, "--min-positives", "3000"], sqlite_url
    )

    snob_arguments = [
        *make_file_arguments(get_release_files(data_directory, 2019, "human")),
        "--methods",
        "snob",
    ]
    snob_url = server.create_database()
    yield measure_build("Human SNOB, PostgreSQL", snob_url, "human", *snob_arguments)
    with psycopg.connect(snob_url) as connection:
        query = (
            "SELECT pg_total_relation_size('rankings') / "
            "(summary->'stored'->>'ranked_genes')::float FROM releases"
        )
        bytes_per_gene = connection.execute(query).fetchall()[0][0]
    yield "Its rankings on disk, with indexes", f"{bytes_per_gene:.2f} bytes a ranked gene", ""
    yield measure_build("Human SNOB, SQLite", f"{sqlite_url}-snob", "human", *snob_arguments)

    label = "Human, the paper's three with holdout, PostgreSQL"
    arguments = [*human_arguments, "--methods", "snob,rocchio,netl"]
    yield measure_build(label, server.create_database(), "human", *arguments)
    for backend, database_url in database_urls.items():
        label = f"Human, four methods with holdout, {backend}"
        yield measure_build(label, database_url, "human", *human_arguments)

    label = "The paper's yeast, SNOB and Rocchio, PostgreSQL"
    yeast_files = get_release_files(data_directory, "paper-yeast/later", "yeast")
    arguments = [*make_file_arguments(yeast_files), "--methods", "snob,rocchio"]
    yield measure_build(label, server.create_database(), "yeast", *arguments)


def measure_parsing(data_directory: Path) -> Row:
    files = get_release_files(data_directory, 2019, "human")
    seconds = measure_median_seconds(lambda _: read_snapshot(files.ontology, files.annotations), 3)
    goatools_seconds = baselines.time_goatools_parsing(files.ontology, files.annotations)
    return (
        "Human files to the propagated matrix",
        f"{seconds:.2f} s",
        f"{goatools_seconds / seconds:.1f}x goatools ({goatools_seconds:.1f} s)",
    )


def measure_resolution(data_directory: Path) -> Row:
    """Time `resolve` on NCBI's human symbols, synonyms, Entrez and Ensembl ids, mostly unknown."""
    files = get_bundled_files("human", 2019)
    human = nogo.from_files(files.ontology, files.annotations, names=list(files.name_tables))
    gene_info_path = data_directory / "ids/human.gene_info.gz"
    table = pd.read_csv(gene_info_path, sep="\t", dtype=str, na_filter=False)
    cells = table[["GeneID", "Symbol", "Synonyms", "dbXrefs"]].stack().str.split("|").explode()
    names = random.Random(0).choices(cells.str.removeprefix("Ensembl:").tolist(), k=250_000)
    with warnings.catch_warnings(action="ignore"):
        seconds = measure_median_seconds(lambda _: human.resolve(names), 3)
    return "Resolving 250,000 names of every kind", f"{seconds:.2f} s", ""


def measure_first_run(work_directory: Path, baseline_seconds: float) -> Iterator[Row]:
    result = demo.measure_demo(work_directory / "demo", NOGO_COMMAND)
    yield (
        "`nogo demo` to its first page",
        f"{result.first_page_seconds:.0f} s",
        f"{result.first_page_seconds / baseline_seconds:.2f} B",
    )
    yield (
        "`nogo demo` to the end of its build",
        f"{result.total_seconds:.0f} s, {result.data_megabytes:.0f} MB of data",
        f"{result.total_seconds / baseline_seconds:.2f} B",
    )


def measure_api_throughput(database_url: str) -> Row:
    with nogo.connect(database_url) as db:
        all_terms = db.terms("human")["id"].tolist()
    sampled_terms = random.Random(0).sample(all_terms, ROW_TABLE_TERM_COUNT)
    baselines.create_row_table(database_url, sampled_terms)

    def measure_server(command: list[str] | None, terms: list[str]) -> serving.Throughput:
        with local_servers.run_site(database_url, command=command) as site:
            paths = [f"/api/human/{term}/snob?n=500" for term in terms]
            return serving.measure_throughput(site, paths)

    baseline_rate = measure_server([sys.executable, baselines.__file__, "rows"], sampled_terms).rate
    rate, p99_latency = measure_server(None, all_terms)
    return (
        "Top 500 as JSON, PostgreSQL",
        f"{rate:,.0f} requests/s, p99 {p99_latency}",
        f"{rate / baseline_rate:.1f}x a row a gene ({baseline_rate:.0f}/s)",
    )


def main(data_directory: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary_path, local_servers.run_postgres() as server:
        work_directory = Path(temporary_path)
        postgresql_url = server.create_database()
        urls = {"PostgreSQL": postgresql_url, "SQLite": f"sqlite:///{work_directory}/nogo.sqlite"}
        files = get_release_files(data_directory, 2019, "human")
        baseline_seconds = baselines.time_scipy_snob(
            read_snapshot(files.ontology, files.annotations).matrix
        )
        rows = [
            ("B, plain SciPy", f"{baseline_seconds:.1f} s", ""),
            measure_parsing(data_directory),
            measure_resolution(data_directory),
            *measure_builds(data_directory, server, urls, baseline_seconds),
            *measure_first_run(work_directory, baseline_seconds),
            measure_api_throughput(postgresql_url),
        ]
        page = "performance.md"
        write_docs_table(page, "builds", ("Work", "Measured", "Against the baseline"), rows)
        write_docs_table(page, "human", features.HEADER, features.compare_databases(urls))
        write_docs_table(page, "bulk", features.EXPORT_HEADER, features.compare_export_rates(urls))
        matrix_rows = matrices.measure_matrices(postgresql_url, work_directory)
        write_docs_table(page, "matrices", matrices.HEADER, matrix_rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
