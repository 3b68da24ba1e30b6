"""Score predicted gene pairs against a gold standard."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from nogo.arrays import Array, get_row_indices
from nogo.benchmark import figures
from nogo.benchmark.report import Section
from nogo.build.inputs import build_gene_index
from nogo.errors import InputError
from nogo.evaluate import GENOME_RATIO_CAVEAT, compute_precision
from nogo.evaluate.standard import GoldStandard
from nogo.resolution.readers.gene_pairs import read_gene_pairs
from nogo.tables.schema import ColumnOptions

MAX_CURVE_POINTS = 200
MAX_PLOTTED_PROCESSES = 8


def score_pairs(
    path: Path,
    name_tables: Sequence[Path],
    standard: GoldStandard,
    genome_ratio: float,
    column_options: ColumnOptions,
) -> tuple[list[Section], list[str]]:
    """Return the report's sections and summary sentences for the predicted pairs in `path`."""
    gene_index = build_gene_index(standard.snapshot, name_tables, column_options)
    rows, summary = read_gene_pairs(path, "pairs", gene_index, column_options)
    resolved = rows.filter(pl.col("gene_a") >= 0, pl.col("gene_b") >= 0)
    ends = pl.col("gene_a", "gene_b")
    pairs = (
        resolved.select("score", a=pl.min_horizontal(ends), b=pl.max_horizontal(ends))
        .filter(pl.col("a") != pl.col("b"))
        .group_by("a", "b")
        .max()
        .sort("score", descending=True)
    )
    a, b, scores = (column.to_numpy() for column in pairs)
    labels = standard.label_pairs(a, b)
    a, b, scores, is_positive = (values[labels != 0] for values in (a, b, scores, labels > 0))
    positive_count, negative_count = standard.pair_counts
    counts = f"The standard has {positive_count:,} positive and {negative_count:,} negative pairs"
    if not (len(scores) and positive_count and negative_count):
        raise InputError(f"{counts}, of which {path} has {len(scores):,}.")
    curve = _compute_curve(scores, is_positive, positive_count, negative_count, genome_ratio)
    last_point = curve.row(-1, named=True)
    notes = [
        summary,
        f"{counts}, 1 to {negative_count / positive_count:.1f}.",
        f"{path.name} has {rows.height:,} rows: {rows.height - resolved.height:,} name an unknown, "
        f"ambiguous or unannotated gene, {resolved.height - pairs.height:,} repeat a pair or a "
        f"gene, and {len(scores):,} are in the standard.",
        f"Over all of them, recall is {last_point['recall']:.2%}. Precision is "
        f"{last_point['precision']:.1%} at the standard's ratio, and "
        f"{last_point['precision_at_genome_ratio']:.1%} at the genome's, 1 to {genome_ratio:g}. "
        f"{GENOME_RATIO_CAVEAT}",
    ]
    table = _downsample_curve(curve)
    long_table = table.unpivot(
        ["precision", "precision_at_genome_ratio"], index="recall", variable_name="measure"
    )
    figure = figures.plot_lines(long_table, "recall", "value", colour="measure")
    figure.update_yaxes(title_text="precision", range=[0, 1.02])
    return [
        Section("precision-recall", "Precision and recall", GENOME_RATIO_CAVEAT, table, figure),
        *_iter_process_sections(standard, a, b, scores, is_positive, genome_ratio),
    ], notes


def _compute_curve(
    scores: Array, is_positive: Array, positive_count: int, negative_count: int, genome_ratio: float
) -> pl.DataFrame:
    """Return precision and recall at each distinct value of `scores`, which must be descending."""
    last_indices = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
    true_positives = is_positive.cumsum()[last_indices]
    false_positives = last_indices + 1 - true_positives
    recall: Any = true_positives / positive_count
    specificity: Any = 1 - false_positives / negative_count
    return pl.DataFrame(
        {
            "score": scores[last_indices],
            "true_positives": true_positives,
            "false_positives": false_positives,
            "recall": recall,
            "precision": true_positives / (last_indices + 1),
            "precision_at_genome_ratio": compute_precision(recall, specificity, genome_ratio),
        }
    )


def _downsample_curve(curve: pl.DataFrame) -> pl.DataFrame:
    if curve.height <= MAX_CURVE_POINTS:
        return curve
    return curve[np.unique(np.geomspace(1, curve.height, MAX_CURVE_POINTS).round().astype(int)) - 1]


def _iter_process_sections(
    standard: GoldStandard, a: Array, b: Array, scores: Array, is_positive: Array, ratio: float
) -> Iterator[Section]:
    """Yield the results by process for the gene pairs (`a`, `b`), at the genome's `ratio`."""
    snapshot, matrix, rows, curves = standard.snapshot, standard.process_matrix, [], {}
    # Processes x pairs: how many of the pair's two genes are in the process.
    overlaps = (matrix[a].astype(np.int8) + matrix[b].astype(np.int8)).T.tocsr().sorted_indices()
    for process, column in enumerate(standard.process_columns):
        genes = get_row_indices(snapshot.positives, column)
        pairs = get_row_indices(overlaps, process)
        has_both = overlaps.data[overlaps.indptr[process] : overlaps.indptr[process + 1]] == 2
        pairs = pairs[has_both | ~is_positive[pairs]]
        gene_count = int(standard.is_selected[genes].sum())
        positive_count = gene_count * (gene_count - 1) // 2
        # Two genes of one specific term are never a negative pair, so no pair is counted twice.
        negative_count = int(standard.degrees[1, genes].sum())
        if not (len(pairs) and positive_count and negative_count):
            continue
        curve = _compute_curve(
            scores[pairs], is_positive[pairs], positive_count, negative_count, ratio
        )
        term, name = snapshot.term_ids[column], snapshot.ontology.names[snapshot.terms[column]]
        recall_steps = np.diff(curve["recall"].to_numpy(), prepend=0)
        rows.append(
            {
                "term": term,
                "process": name,
                "positive_pairs": positive_count,
                "negative_pairs": negative_count,
                **curve.drop("score").row(-1, named=True),
                "share_of_true_positives": curve["true_positives"][-1] / max(is_positive.sum(), 1),
                "average_precision": recall_steps @ curve["precision"].to_numpy(),
            }
        )
        key_columns = pl.lit(term).alias("term"), pl.lit(name).alias("process")
        curves[term] = _downsample_curve(curve).select(*key_columns, pl.all())
    if not rows:
        return
    table = pl.DataFrame(rows).sort("true_positives", descending=True, maintain_order=True)
    top_rows = table.head(MAX_PLOTTED_PROCESSES)
    text = (
        "A predictor that seems good overall may owe it to one large process. A pair counts for "
        "every process that both of its genes are in, so the shares can add up to more than 1."
    )
    figure = figures.plot_bars(top_rows, "term", "share_of_true_positives", colour="process")
    figure.update_layout(barmode="relative")
    yield Section("processes", "Which processes supply the true positives?", text, table, figure)
    all_curves = pl.concat(curves[term] for term in table["term"])
    top_curves = pl.concat(curves[term] for term in top_rows["term"])
    figure = figures.plot_lines(top_curves, "recall", "precision", colour="process")
    title = "Precision and recall by process"
    text = "For one process, positive pairs have both genes in it and negative pairs at least one."
    yield Section("precision-recall-by-process", title, text, all_curves, figure)
