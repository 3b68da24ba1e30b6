"""The rate at which a term's candidates gain it, according to the release's holdout."""

import numpy as np

from nogo.arrays import Array
from nogo.release.contents import HoldoutCurves
from nogo.release.release import Release
from nogo.validation.gain_rate import compute_coverage, estimate_gains


def get_gain_rate(release: Release, column: int) -> float | None:
    """Return a random candidate's probability of gaining the term, or None without a holdout."""
    holdout = release.summary.holdout
    if not holdout or not holdout.terms:
        return None
    gain_count = float(release.get_derived(_estimate_gains, holdout.genes)[column])
    return gain_count / max(release.count_candidates(column), 1)


def get_gene_coverage(release: Release) -> float:
    """Return the fraction of the release's genes that its holdout covers, or 0 without one."""
    holdout = release.summary.holdout
    return compute_coverage(release.gene_count, holdout.genes if holdout else 0)


def _estimate_gains(release: Release, holdout_gene_count: int) -> Array:
    curves, terms = release.get_content(HoldoutCurves), release.terms
    earlier_sizes, gains = (
        np.where(curves.earlier_columns >= 0, values[curves.earlier_columns], 0)
        for values in (curves.positives, curves.gains)
    )
    return estimate_gains(
        terms.sizes, terms.branches, release.gene_count, earlier_sizes, gains, holdout_gene_count
    )
