"""Measure the depths of gained genes in each method's rankings, and write the package's risk table.

    python scripts/fit_risk.py DATA_DIRECTORY

DATA_DIRECTORY is the same as for reproduce.py. The script also writes a cross-validation into
docs/errors.md: each holdout is predicted by a table fitted without its organism's group.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import isotonic_regression

from fitting.samples import read_holdout
from harness.measuring import write_docs_table
from nogo.arrays import Array
from nogo.benchmark.baselines.method_set import sample_columns
from nogo.methods import METHODS, fit_method
from nogo.methods.ensemble.groups import GROUPS
from nogo.validation.false_negatives import compute_error_ranks
from nogo.validation.risk import (
    BIN_EDGES,
    GAIN_FRACTIONS_FILE,
    RISK_CLASS_COUNT,
    get_risk_class,
    smooth_gain_curve,
)

# By name, a holdout's organism and the subdirectories of its earlier and later release.
HOLDOUTS: dict[str, tuple[str, int | str, int | str]] = {
    **{name: (name, 2014, 2019) for group in GROUPS.values() for name in group.organisms},
    "yeast, 2019 to 2022": ("yeast", 2019, 2022),
    "yeast, 2011 to 2013": ("yeast", "paper-yeast/earlier", "paper-yeast/later"),
}
GROUP_BY_HOLDOUT = {
    name: group_name
    for name, (organism, _, _) in HOLDOUTS.items()
    for group_name, group in GROUPS.items()
    if organism in group.organisms
}
MAX_SMALL_TERM_COUNT, MAX_SMALL_TERM_POSITIVES = 2500, 300
# A holdout's risk class has half its full weight with this many gains.
HALF_WEIGHT_GAIN_COUNT = 1000
VALIDATION_DEPTHS = (0.2, 0.5)
HEADLINE_CLASSES = slice(1, 5)  # from 3 to 300 positives
GainCounts = dict[str, dict[str, Array]]  # by holdout and method: risk classes x depth bins


def count_gains(data_directory: Path) -> GainCounts:
    gain_counts: GainCounts = {}
    for name, (organism, earlier_year, later_year) in HOLDOUTS.items():
        print(f"Ranking {name}", file=sys.stderr, flush=True)
        earlier, holdout = read_holdout(data_directory, organism, earlier_year, later_year)
        # Small terms are sampled. Large ones are few, so all are used.
        is_large = holdout.positive_counts > MAX_SMALL_TERM_POSITIVES
        small_terms = holdout.validated_columns[~is_large[holdout.validated_columns]]
        large_terms = np.setdiff1d(holdout.validated_columns, small_terms)
        term_indices = np.append(sample_columns(small_terms, MAX_SMALL_TERM_COUNT, 0), large_terms)
        term_weights = np.where(is_large, 1, max(1, len(small_terms) / MAX_SMALL_TERM_COUNT))
        gain_terms = np.repeat(np.arange(len(holdout.positive_counts)), holdout.gain_counts)
        gain_classes = get_risk_class(holdout.positive_counts, earlier.matrix.shape[0])[gain_terms]
        bins = (np.arange(RISK_CLASS_COUNT + 1) - 0.5, BIN_EDGES)
        gain_counts[name] = {}
        for method in METHODS:
            ranks = compute_error_ranks(fit_method(method, earlier), holdout, term_indices).ranks
            depths = (ranks - 0.5) / holdout.candidate_counts[gain_terms]
            gain_counts[name][method] = np.histogram2d(
                gain_classes, np.minimum(depths, 2), bins, weights=term_weights[gain_terms]
            )[0]
    return gain_counts


def fit_gain_shares(gain_counts: GainCounts, method: str) -> Array:
    """Return the share of gains in each depth bin, as a risk classes x bins array.

    It is the geometric mean over the holdouts, with equal weight for each group of organisms.
    Isotonic regression then makes the density non-decreasing with depth.
    """
    gains = np.array([by_method[method] for by_method in gain_counts.values()])
    bin_widths = np.diff(BIN_EDGES)
    groups = [GROUP_BY_HOLDOUT[name] for name in gain_counts]
    class_totals = gains.sum(axis=2, keepdims=True)
    pooled_shares = (gains.sum(axis=0) + bin_widths) / (class_totals.sum(axis=0) + 1)
    shares = (gains + 100 * pooled_shares) / (class_totals + 100)  # so that no bin is empty
    weights = class_totals / (class_totals + HALF_WEIGHT_GAIN_COUNT) + 1e-9
    weights /= np.array([groups.count(group) for group in groups])[:, None, None]
    # Average the cumulative shares, since a list's expected errors are cumulative.
    log_cumulative = (weights * np.log(shares.cumsum(axis=2))).sum(axis=0) / weights.sum(axis=0)
    densities = np.diff(np.exp(log_cumulative), prepend=0) / bin_widths
    monotonic_shares = bin_widths * np.array(
        [isotonic_regression(row, weights=bin_widths).x for row in densities]
    )
    return monotonic_shares / monotonic_shares.sum(axis=1, keepdims=True)


def cross_validate(gain_counts: GainCounts) -> Iterator[list[str]]:
    """Yield a row for each holdout: predicted over observed gains, above VALIDATION_DEPTHS."""
    for name, test_group in GROUP_BY_HOLDOUT.items():
        training_counts = {
            other_name: counts
            for other_name, counts in gain_counts.items()
            if GROUP_BY_HOLDOUT[other_name] != test_group
        }
        cells = []
        for method in METHODS:
            test_counts = gain_counts[name][method]
            shares = fit_gain_shares(training_counts, method)
            predicted = np.array(
                [np.interp(VALIDATION_DEPTHS, *smooth_gain_curve(row)) for row in shares]
            )
            predicted *= test_counts.sum(axis=1, keepdims=True)
            observed = test_counts.cumsum(axis=1)[
                :, np.searchsorted(BIN_EDGES, VALIDATION_DEPTHS) - 1
            ]
            class_slices = [HEADLINE_CLASSES] if method == "ensemble" else []
            for classes in (*class_slices, slice(None)):
                ratios = predicted[classes].sum(axis=0) / observed[classes].sum(axis=0)
                cells.append(" / ".join(f"{ratio:.2f}" for ratio in ratios))
        yield [name, *cells]


def main(data_directory: Path) -> None:
    gain_counts = count_gains(data_directory)
    table = {
        method: [
            [float(f"{share:.3g}") for share in row] for row in fit_gain_shares(gain_counts, method)
        ]
        for method in METHODS
    }
    GAIN_FRACTIONS_FILE.write_text(
        json.dumps(table, separators=(",", ":")).replace("],", "],\n") + "\n"
    )
    header = ("", "ensemble, headline terms", *METHODS)
    write_docs_table("errors.md", "risk", header, cross_validate(gain_counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
