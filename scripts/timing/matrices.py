"""Time `labels` against a loop of `training_set` calls, and `rescore` on large files."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import nogo
from harness.measuring import NOGO_COMMAND, measure_command, measure_median_seconds

GENE_COUNT, TERM_COUNT, LOOP_TERM_COUNT = 19_000, 5000, 200
RESCORE_TERM_COUNT, RESCORE_ROW_COUNTS = 500, (1_000_000, 9_000_000)
RESULT_BYTES_PER_PAIR = 13
HEADER = ("Human, from PostgreSQL", "Measured", "Compared")
# Writes the increase in peak RSS, in bytes, from a call with one term to a call with all terms.
MEMORY_SCRIPT = """
import resource, sys, nogo
human = nogo.connect().dataset("human")
genes, terms = (open(path).read().split() for path in sys.argv[1:3])
human.labels(genes, terms[:1])
initial_peak = resource.getrusage(0).ru_maxrss
human.labels(genes, terms)
open(sys.argv[3], "w").write(str(1024 * (resource.getrusage(0).ru_maxrss - initial_peak)))
"""
Row = tuple[str, str, str]


def measure_matrices(database_url: str, work_directory: Path) -> Iterator[Row]:
    with nogo.connect(database_url) as db:
        human = db.dataset("human")
        terms = human.terms()["id"].sample(TERM_COUNT, random_state=0).tolist()
        all_genes = human.labels(terms=terms[:1]).genes["id"]
        genes = all_genes.sample(GENE_COUNT, random_state=0).tolist()
        term_seconds = measure_median_seconds(
            lambda index: human.training_set(terms[index]), LOOP_TERM_COUNT
        )
        matrix_seconds = measure_median_seconds(lambda _: human.labels(genes, terms), 3)
    yield "`training_set`, a term at a time", f"{term_seconds * 1000:.1f} ms a term", ""
    yield (
        f"`labels`, {GENE_COUNT:,} genes x {TERM_COUNT:,} terms",
        f"{matrix_seconds:.1f} s",
        f"{term_seconds * TERM_COUNT / matrix_seconds:.0f}x the loop's rate",
    )
    yield from _measure_labels_processes(database_url, work_directory, genes, terms)
    yield from _measure_rescore(database_url, work_directory, genes, terms)


def _measure_labels_processes(
    database_url: str, work_directory: Path, genes: list[str], terms: list[str]
) -> Iterator[Row]:
    genes_path, terms_path = work_directory / "genes.txt", work_directory / "terms.txt"
    genes_path.write_text("\n".join(genes))
    terms_path.write_text("\n".join(terms))
    memory_path = work_directory / "memory.txt"
    measure_command(
        [sys.executable, "-c", MEMORY_SCRIPT, genes_path, terms_path, memory_path], database_url
    )
    added_bytes = int(memory_path.read_text())
    result_bytes = RESULT_BYTES_PER_PAIR * GENE_COUNT * TERM_COUNT
    yield (
        "Its memory",
        f"{added_bytes / 1e9:.2f} GB",
        f"{added_bytes / result_bytes:.2f}x the result",
    )
    options = "--genes", genes_path, "--terms", terms_path, "-o", work_directory / "labels.npz"
    usage = measure_command([*NOGO_COMMAND, "labels", "human", *options], database_url)
    yield (
        "The same by command, into .npz",
        f"{usage.seconds:.1f} s, {usage.peak_gigabytes:.1f} GB",
        "",
    )


def _measure_rescore(
    database_url: str, work_directory: Path, genes: list[str], terms: list[str]
) -> Iterator[Row]:
    input_path, output_path = work_directory / "in.tsv", work_directory / "out.tsv"
    rng, durations = np.random.default_rng(0), []
    for row_count in RESCORE_ROW_COUNTS:
        columns = {
            "gene": pl.Series(genes).gather(np.sort(rng.integers(GENE_COUNT, size=row_count))),
            "term": pl.Series(terms).gather(rng.integers(RESCORE_TERM_COUNT, size=row_count)),
            "score": rng.random(row_count).round(3),
        }
        pl.DataFrame(columns).write_csv(input_path, separator="\t", include_header=False)
        usage = measure_command(
            [*NOGO_COMMAND, "rescore", "human", input_path, "-o", output_path], database_url
        )
        durations.append(usage.seconds)
        label = f"`nogo rescore`, {row_count:,} rows of {RESCORE_TERM_COUNT} terms"
        yield label, f"{usage.seconds:.1f} s, {usage.peak_gigabytes:.1f} GB", ""
    rate = np.diff(RESCORE_ROW_COUNTS)[0] / np.diff(durations)[0]
    yield "Its rate, from the difference", f"{rate / 1e6:.1f} million rows a second", ""
