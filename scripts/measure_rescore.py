"""Regenerate the table of `rescore` in docs/training.md, from CAFA 6's later gains.

    python scripts/measure_rescore.py DATA_DIRECTORY

DATA_DIRECTORY holds cafa6/ and 2026/go.obo.gz. DIAMOND must be on the PATH.
"""

import gzip
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import nogo
from harness.measuring import write_docs_table
from nogo.arrays import Array
from nogo.go.obo import read_ontology

MIN_POSITIVES, RESAMPLES = 20, 200
PAIR_COLUMNS = ["gene", "term"]
KNOWLEDGE_LABELS = {"PK": "Branch partly known", "LK": "Branch not known"}


def read_tsv(path: Path, *columns: str) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", has_header=False, new_columns=columns)


def read_annotations(data_directory: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the propagated training pairs, and the later gains in the terms of interest."""
    ontology = read_ontology(data_directory / "2026/go.obo.gz")
    ancestor_pairs = [
        (term, ontology.ids[ancestor])
        for term in (*ontology.ids, *ontology.aliases)
        for ancestor in np.unique(ontology.ancestors[ontology.resolve(term)].indices)
    ]
    ancestors = pl.DataFrame(ancestor_pairs, ["direct", "term"], orient="row")
    training_pairs, later = (
        pl.read_csv(data_directory / f"cafa6/{name}.tsv.gz", separator="\t")
        .rename({"EntryID": "gene", "term": "direct", "aspect": "branch"})
        .join(ancestors, on="direct")
        .drop("direct")
        .unique(PAIR_COLUMNS)
        .join(read_tsv(data_directory / "cafa6/terms-of-interest.txt.gz", "term"), on="term")
        .join(read_tsv(data_directory / "cafa6/IA.tsv.gz", "term", "weight"), on="term")
        for name in ("train_terms", "gains-2025-11")
    )
    gains = later.filter(pl.col("knowledge") != "NK").join(
        training_pairs, on=PAIR_COLUMNS, how="anti"
    )
    return training_pairs.filter(pl.len().over("term") >= MIN_POSITIVES), gains


def find_homologs(fasta: Path, genes: set[str]) -> pl.DataFrame:
    """Return DIAMOND's hits for the `genes` that are in `fasta`, self hits included."""
    records = re.findall(r"(>(\S+)[^>]*)", gzip.decompress(fasta.read_bytes()).decode())
    with TemporaryDirectory() as directory:
        queries, database, hits = (Path(directory, name) for name in ("queries", "db", "hits"))
        queries.write_text("".join(record for record, gene in records if gene in genes))
        search = ["blastp", "-q", queries, "-o", hits, "--outfmt", "6", "qseqid", "sseqid"]
        for arguments in (["makedb", "--in", fasta], [*search, "bitscore", "pident"]):
            subprocess.run(["diamond", *map(str, arguments), "-d", database, "--quiet"], check=True)
        return read_tsv(hits, "gene", "homolog", "bits", "identity")


def predict_terms(hits: pl.DataFrame, training_pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the scores of two homology transfers, for the pairs outside `training_pairs`."""
    transfers = (
        hits.filter(pl.col("gene") != pl.col("homolog"))
        .with_columns(total_bits=pl.col("bits").sum().over("gene"))
        .join(training_pairs.rename({"gene": "homolog"}), on="homolog")
        .join(training_pairs, on=PAIR_COLUMNS, how="anti")
    )
    scores = {
        "Share of the bit scores": (pl.col("bits").sum() / pl.col("total_bits").first()).round(6),
        "Highest identity": pl.col("identity").max() / 100,
    }
    return (
        transfers.group_by(*PAIR_COLUMNS, "branch", "weight")
        .agg(**scores)
        .unpivot(list(scores), index=[*PAIR_COLUMNS, "branch", "weight"], variable_name="predictor")
        .rename({"value": "score"})
    )


def compute_weighted_f(predictions: pl.DataFrame, gains: pl.DataFrame, column: str) -> Array:
    """Return the best micro-averaged F of one branch, then that of each bootstrap sample."""
    totals = gains.group_by("gene").agg(total=pl.sum("weight")).sort("gene").with_row_index()
    rows = (
        predictions.join(totals, on="gene")
        .join(gains.select(*PAIR_COLUMNS, is_gain=True), on=PAIR_COLUMNS, how="left")
        .sort(column, descending=True)
    )
    gene_count, is_gain = totals.height, rows["is_gain"].is_not_null().to_numpy()
    thresholds = np.flatnonzero(np.diff(rows[column], append=-1))
    samples = np.random.default_rng(0).multinomial(
        gene_count, np.full(gene_count, 1 / gene_count), RESAMPLES
    )
    values = []
    for counts in (np.ones(gene_count), *samples):
        weights = counts[rows["index"]] * rows["weight"].to_numpy()
        denominators = weights.cumsum() + counts @ totals["total"].to_numpy()
        values.append((2 * (weights * is_gain).cumsum() / denominators)[thresholds].max())
    return np.array(values)


def iter_table_rows(predictions: pl.DataFrame, gains: pl.DataFrame) -> Iterator[list[str]]:
    for (predictor,), rows in predictions.sort("predictor").group_by(
        "predictor", maintain_order=True
    ):
        for knowledge, label in KNOWLEDGE_LABELS.items():
            tasks = [
                (rows.filter(branch=branch), gains.filter(branch=branch, knowledge=knowledge))
                for branch in "PFC"
            ]
            before, after = (
                np.mean([compute_weighted_f(*task, column) for task in tasks], axis=0)
                for column in ("score", "rescored")
            )
            low, high = np.quantile((after - before)[1:], [0.025, 0.975])
            change = f"{after[0] - before[0]:+.3f} ({low:+.3f} to {high:+.3f})"
            yield [predictor, label, f"{before[0]:.3f}", f"{after[0]:.3f}", change]


def main(data_directory: Path) -> None:
    training_pairs, gains = read_annotations(data_directory)
    hits = find_homologs(data_directory / "cafa6/sequences.fasta.gz", set(gains["gene"]))
    gains, predictions = (
        gains.join(hits, on="gene", how="semi"),
        predict_terms(hits, training_pairs),
    )
    print(gains.group_by("knowledge").agg(pl.n_unique("gene")), file=sys.stderr)
    dataset = nogo.from_files(
        data_directory / "2026/go.obo.gz",
        data_directory / "cafa6/train_terms.tsv.gz",
        taxonomy=data_directory / "cafa6/train_taxonomy.tsv.gz",
    )
    rescored = dataset.rescore(predictions.select(*PAIR_COLUMNS, "score"))["score"].to_numpy()
    rows = iter_table_rows(predictions.with_columns(rescored=rescored), gains)
    header = ("Predictor", "Proteins", "Its own F", "After `rescore`", "Change")
    write_docs_table("training.md", "rescore", header, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
