"""Run the temporal holdout, and return its curves and quality measures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nogo.arrays import Array
from nogo.go.snapshot import Snapshot
from nogo.go.vocabulary import BRANCHES
from nogo.methods import METHODS, fit_method
from nogo.progress import Progress
from nogo.release.contents import HoldoutCurves
from nogo.release.summary import HoldoutSummary
from nogo.validation import measures
from nogo.validation.false_negatives import compute_error_ranks, compute_random_curves
from nogo.validation.holdout import Holdout, compare_releases
from nogo.validation.pooling import CURVE_PERCENTS, compute_pool_moments, select_pool_members


def run_holdout(
    earlier: Snapshot,
    later: Snapshot,
    methods: Sequence[str],
    earlier_name: str,
    progress: Progress,
) -> tuple[HoldoutCurves, HoldoutSummary]:
    """Fit `methods` on `earlier` alone, and count their errors against `later`."""
    holdout = compare_releases(earlier, later)
    sizes = measures.compute_list_sizes(holdout, CURVE_PERCENTS)
    members = select_pool_members(
        holdout.branches, holdout.positive_counts, holdout.is_live, holdout.gain_counts
    )
    curves = {"random": compute_random_curves(holdout, sizes).astype(np.float32)}
    random_ratios = {"error_rate": measures.compute_random_error_rate(holdout)}
    quality = {"random": _aggregate_by_branch(holdout, random_ratios)}
    for name in methods:
        with progress.track_step(
            f"Validating {METHODS[name].label}", len(holdout.validated_columns)
        ) as advance:
            errors = compute_error_ranks(
                fit_method(name, earlier), holdout, holdout.validated_columns, advance
            )
        curves[name] = errors.compute_curves(sizes).astype(np.int32)
        quality[name] = _aggregate_by_branch(holdout, measures.compute_measures(errors))

    column_by_id = {term_id: column for column, term_id in enumerate(earlier.term_ids)}
    content = HoldoutCurves(
        sizes=sizes,
        earlier_columns=np.array([column_by_id.get(term, -1) for term in later.term_ids], np.int32),
        positives=holdout.positive_counts,
        gains=holdout.gain_counts,
        pool_terms=members.sum(axis=2),
        curves=curves,
        pools={name: compute_pool_moments(members, values) for name, values in curves.items()},
    )
    return content, HoldoutSummary(
        earlier=earlier_name,
        genes=holdout.gene_count,
        terms=len(holdout.validated_columns),
        headline_terms=len(holdout.headline_columns),
        gained_pairs=int(holdout.gain_counts[holdout.headline_columns].sum()),
        quality=quality,
    )


def _aggregate_by_branch(holdout: Holdout, ratios: dict[str, measures.Ratio]) -> dict[str, Any]:
    def select_columns(measure: str, branch: str) -> Array:
        columns = (
            holdout.headline_columns
            if measure in measures.HEADLINE_MEASURES
            else holdout.validated_columns
        )
        if branch == "all":
            return columns
        return columns[holdout.branches[columns] == BRANCHES.index(branch)]

    return {
        branch: {
            name: ratio.compute_value(select_columns(name, branch))
            for name, ratio in ratios.items()
        }
        for branch in ("all", *BRANCHES)
    }
