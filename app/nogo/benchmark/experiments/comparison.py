"""Count every method's errors in the holdout, and tabulate them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nogo.arrays import Array
from nogo.benchmark.baselines.method_set import MethodSet
from nogo.benchmark.baselines.rules import Rule
from nogo.benchmark.experiments.metrics import summarize_ratio
from nogo.go.vocabulary import BRANCHES
from nogo.methods.sorting import BLOCK_SIZE, RankingBlock, rank_columns
from nogo.parallel import map_parallel
from nogo.progress import Progress
from nogo.validation import measures
from nogo.validation.false_negatives import ErrorRanks, compute_random_curves
from nogo.validation.holdout import HEADLINE_SIZE_RANGE, Holdout

FIGURE_1_SIZES = (100, 200, 500, 1000, 2000, 3000)


@dataclass(frozen=True)
class Comparison:
    """The errors of each method in one holdout."""

    holdout: Holdout
    ranker_errors: dict[str, ErrorRanks]
    rule_counts: dict[str, Array]  # (list size, errors) x columns


def run_comparisons(
    methods: MethodSet, holdouts: dict[str, Holdout], progress: Progress
) -> dict[str, Comparison]:
    """Return a comparison for each key of `holdouts`, running each method only once."""
    comparisons = {key: Comparison(holdout, {}, {}) for key, holdout in holdouts.items()}
    validated = np.unique(
        np.concatenate([holdout.validated_columns for holdout in holdouts.values()])
    )
    headline = np.unique(
        np.concatenate([holdout.headline_columns for holdout in holdouts.values()])
    )
    for name, method in methods.rankers.items():
        recorders = [
            comparison.ranker_errors.setdefault(
                name, ErrorRanks.create_unranked(comparison.holdout)
            )
            for comparison in comparisons.values()
        ]

        def record_block(block: RankingBlock, recorders: list[ErrorRanks] = recorders) -> int:
            return max(errors.record_block(block) for errors in recorders)

        columns = methods.column_subsets.get(name, validated)
        with progress.track_step(f"Ranking by {name}", len(columns)) as advance:
            for count in rank_columns(method, methods.snapshot.positives, columns, record_block):
                advance(count)
    for name, rule in methods.rules.items():
        columns = methods.column_subsets.get(name, headline)
        with progress.track_step(f"Choosing by {name}"):
            counts = _count_rule_errors(rule, columns, list(holdouts.values()))
        for comparison, holdout_counts in zip(comparisons.values(), counts, strict=True):
            comparison.rule_counts[name] = holdout_counts
    return comparisons


def _count_rule_errors(rule: Rule, columns: Array, holdouts: list[Holdout]) -> Array:
    """Return holdouts x (list size, errors) x all columns, with zeros outside `columns`."""
    counts = np.zeros((len(holdouts), 2, len(holdouts[0].positive_counts)), int)

    def count_block(block: Array) -> None:
        negative_mask = rule(block)
        for (list_sizes, error_counts), holdout in zip(counts, holdouts, strict=True):
            list_sizes[block] = (negative_mask & holdout.is_retained).sum(axis=1)
            error_counts[block] = (negative_mask & holdout.gained[block].toarray()).sum(axis=1)

    blocks = (columns[start : start + BLOCK_SIZE] for start in range(0, len(columns), BLOCK_SIZE))
    list(map_parallel(count_block, blocks))
    return counts


def group_by_branch(holdout: Holdout, columns: Array) -> Iterator[tuple[str, Array]]:
    """Yield ("all", `columns`), and then (branch name, columns) for each non-empty branch."""
    yield "all", columns
    for branch, name in enumerate(BRANCHES):
        if len(branch_columns := columns[holdout.branches[columns] == branch]):
            yield name, branch_columns


def tabulate_summary(
    comparison: Comparison,
    ranker_names: list[str],
    column_subset: Array | None = None,
    *,
    large_terms: bool = False,
) -> pl.DataFrame:
    """Return each measure with its bootstrap interval, in a row for each method and branch.

    The two areas are over the headline terms, or with `large_terms` over the larger ones. The
    other measures are over all validated terms.
    """
    holdout, validated = comparison.holdout, comparison.holdout.validated_columns
    if column_subset is not None:
        validated = np.intersect1d(validated, column_subset)
    area_columns = (
        validated[holdout.positive_counts[validated] > HEADLINE_SIZE_RANGE[1]]
        if large_terms
        else np.intersect1d(holdout.headline_columns, validated)
    )
    validated_by_branch = dict(group_by_branch(holdout, validated))
    unit_ratio = measures.Ratio(*np.ones((2, len(holdout.positive_counts))))
    rows = []
    for name in [*ranker_names, "random"]:
        if name == "random":
            ratios = dict.fromkeys(measures.MEASURES, unit_ratio)
            ratios["error_rate"] = measures.compute_random_error_rate(holdout)
        else:
            ratios = measures.compute_measures(comparison.ranker_errors[name])
        for branch, branch_columns in group_by_branch(holdout, area_columns):
            row: dict[str, Any] = {"method": name, "branch": branch, "terms": len(branch_columns)}
            for measure in measures.HEADLINE_MEASURES if large_terms else measures.MEASURES:
                is_area = measure in measures.HEADLINE_MEASURES
                columns = branch_columns if is_area else validated_by_branch[branch]
                row |= summarize_ratio(measure, ratios[measure], columns)
            rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(
        pl.exclude("method", "branch", "terms").cast(pl.Float64)
    )


def tabulate_errors_by_size(
    comparison: Comparison,
    method_names: list[str],
    groups: list[tuple[dict[str, str], Array]],
    sizes: Array | None = None,
) -> pl.DataFrame:
    """Return the mean errors at each list size in `sizes`. A rule has only its mean size.

    Each of `groups` is the labels for its rows, and the columns to average over.
    """
    holdout = comparison.holdout
    if sizes is None:
        sizes = np.unique(np.minimum(FIGURE_1_SIZES, holdout.gene_count))
    # For each method, its list sizes and its errors, each as all columns x points.
    size_grid = np.broadcast_to(sizes, (len(holdout.positive_counts), len(sizes)))
    curves: dict[str, Any] = {
        name: (size_grid, errors.compute_curves(sizes))
        for name, errors in comparison.ranker_errors.items()
    }
    curves["random"] = size_grid, compute_random_curves(holdout, sizes)
    curves |= {name: counts[..., None] for name, counts in comparison.rule_counts.items()}
    return pl.DataFrame(
        {"method": name, **labels, "terms": len(columns), "negatives": size, "errors": mean_errors}
        for labels, columns in groups
        for name, (x, y) in curves.items()
        if name in (*method_names, "random")
        for size, mean_errors in zip(x[columns].mean(axis=0), y[columns].mean(axis=0), strict=True)
    )
