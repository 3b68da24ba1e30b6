"""Experiments on one term: extra positives (the paper's Figure 2), a gold standard (Figure 3)."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from nogo.arrays import Array, build_boolean_matrix
from nogo.benchmark import figures
from nogo.benchmark.baselines.method_set import MethodSet
from nogo.benchmark.experiments.comparison import run_comparisons, tabulate_errors_by_size
from nogo.benchmark.experiments.metrics import compute_roc_auc
from nogo.benchmark.report import Section
from nogo.errors import InputError
from nogo.go.snapshot import Snapshot
from nogo.progress import Progress
from nogo.validation.holdout import compare_releases
from nogo.validation.measures import compute_list_sizes
from nogo.validation.pooling import CURVE_PERCENTS

FOLD_COUNT = 5
ROC_THRESHOLDS = np.append(np.linspace(0, 0.9, 46), np.linspace(0.905, 1.005, 21))


def run_extra_positives(
    earlier: Snapshot,
    later: Snapshot,
    method_names: tuple[str, ...],
    term: str,
    references: Collection[str],
    extra_ids: Collection[str],
    paper_count: bool,
) -> Section:
    """Hide the rows that cite `references`, and count their genes and `extra_ids` as errors too."""
    text_suffix = ""
    if references:
        row_references = pl.col("reference").str.split("|")
        is_cited = row_references.list.set_intersection(list(references)).list.len() > 0
        cited_ids = earlier.genes["id"][earlier.rows.filter(is_cited)["gene"].unique()].to_list()
        if not cited_ids:
            raise InputError(f"No row of --earlier-annotations cites {' or '.join(references)}.")
        extra_ids, earlier = [*extra_ids, *cited_ids], earlier.filter_rows(~is_cited)
        text_suffix = f" Rows that cite {' or '.join(references)} were hidden from the methods."
    column = _get_column(earlier, term)
    holdout = compare_releases(earlier, later, paper_count=paper_count)
    is_error = holdout.gained[[column]].toarray()[0] | _mask_genes(earlier, extra_ids)
    genes = np.flatnonzero(
        is_error & holdout.is_retained & ~earlier.positives[[column]].toarray()[0]
    )
    gained = build_boolean_matrix(np.full(len(genes), column), genes, holdout.gained.shape)
    holdout = replace(holdout, gained=gained)
    methods, columns = MethodSet.fit(earlier, method_names), np.array([column])
    methods.column_subsets = dict.fromkeys([*methods.rankers, *methods.rules], columns)
    comparison = run_comparisons(methods, {"": holdout}, Progress(quiet=True))[""]
    sizes = np.unique(compute_list_sizes(holdout, CURVE_PERCENTS))
    table = tabulate_errors_by_size(comparison, [*methods.column_subsets], [({}, columns)], sizes)
    zoomed_table = table.filter(
        pl.col("negatives") <= 0.25 * holdout.gene_count,
        ~pl.col("method").is_in(["random", "fewest", "sibling"]),
    )
    views = {"whole": table, "near the origin": zoomed_table}
    plotted_rows = pl.concat(rows.with_columns(view=pl.lit(view)) for view, rows in views.items())
    figure = figures.plot_lines(plotted_rows, "negatives", "errors", facet_column="view")
    figure.update_xaxes(matches=None)
    title = f"{term} with extra known positives (Figure 2)"
    text = (
        f"{len(genes):,} candidates count as errors: those that gained {term}, and the extra "
        f"positives.{text_suffix}"
    )
    return Section("one-term", title, text, table.drop("terms"), figure)


def run_gold_standard(
    snapshot: Snapshot,
    method_names: tuple[str, ...],
    term: str,
    positive_ids: Collection[str] | None,
    negative_ids: Collection[str] | None,
) -> Section:
    """Cross-validate each method's ROC over the genes of a gold standard.

    `positive_ids` defaults to the genes of `term`, and `negative_ids` to all other genes.
    """
    gene_ids = snapshot.genes["id"].to_numpy()
    column = _get_column(snapshot, term)
    is_positive, caveat = _mask_genes(snapshot, positive_ids or ()), ""
    if positive_ids is None:
        is_positive = snapshot.positives[[column]].toarray()[0]
        caveat = "A stand-in, not an exhaustive standard: the term's genes in the later release. "
    is_negative = ~is_positive
    if negative_ids is not None:
        is_negative &= _mask_genes(snapshot, negative_ids)
    positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(is_negative)
    if min(len(positives), len(negatives)) < FOLD_COUNT:
        raise InputError(
            f"--gold-term {term} needs at least {FOLD_COUNT} positive and {FOLD_COUNT} negative "
            f"genes, got {len(positives):,} and {len(negatives):,}."
        )
    descendants = snapshot.ontology.ancestors[:, [snapshot.terms[column]]].nonzero()[0]
    genes = np.append(positives, negatives)  # each part is in a seeded random order
    fold_labels: list[Array] = []
    fold_depths: dict[str, list[Array]] = defaultdict(list)
    for fold in range(FOLD_COUNT):
        test_genes = genes[fold::FOLD_COUNT]
        # Dropping the rows also drops the ancestors that only those rows implied.
        is_hidden = pl.col("gene").is_in(test_genes) & pl.col("term").is_in(descendants)
        methods = MethodSet.fit(
            snapshot.filter_rows(~is_hidden, filter_sources=False), method_names
        )
        test_mask = _mask_genes(methods.snapshot, gene_ids[test_genes])
        columns = np.array([_get_column(methods.snapshot, term)])
        fold_labels.append(_mask_genes(methods.snapshot, gene_ids[positives])[test_mask])
        for name in methods.rankers:
            fold_depths[name].append(methods.compute_depths(name, columns)[0, test_mask])
        for name, rule in methods.rules.items():
            fold_depths[name].append(~rule(columns)[0, test_mask])
    labels = np.concatenate(fold_labels)
    table = pl.concat(
        _tabulate_roc(name, np.concatenate(depths), labels) for name, depths in fold_depths.items()
    )
    text = (
        f"{caveat}{labels.sum():,} positive and {(~labels).sum():,} negative genes, in "
        f"{FOLD_COUNT} folds. A held-out gene loses the term and its descendants; one left with no "
        "annotation is not counted."
    )
    figure = figures.plot_lines(table, "positives_called_negative", "negatives_called_negative")
    title = f"Cross-validated ROC for {term} (Figure 3)"
    return Section("gold-standard", title, text, table, figure)


def _tabulate_roc(method_name: str, depths: Array, is_positive: Array) -> pl.DataFrame:
    """Return a row for each threshold. A rule's `depths` are boolean, so it has one row."""
    is_ranking = depths.dtype != bool
    thresholds = ROC_THRESHOLDS if is_ranking else np.array([0.5])
    auc = compute_roc_auc(depths, is_positive) if is_ranking else None
    is_called_negative = depths < thresholds[:, None]
    return pl.DataFrame(
        {
            "method": method_name,
            "auc": pl.Series([auc] * len(thresholds), dtype=pl.Float64),
            "positives_called_negative": is_called_negative[:, is_positive].mean(axis=1),
            "negatives_called_negative": is_called_negative[:, ~is_positive].mean(axis=1),
        }
    )


def _get_column(snapshot: Snapshot, term: str) -> int:
    if term not in snapshot.term_ids:
        raise InputError(f"No gene has {term} after the held-out rows are removed.")
    return snapshot.term_ids.index(term)


def _mask_genes(snapshot: Snapshot, gene_ids: Collection[str]) -> Array:
    """Return whether each row of `snapshot.matrix` is one of `gene_ids`."""
    return snapshot.genes["id"].head(snapshot.matrix.shape[0]).is_in(list(gene_ids)).to_numpy()
