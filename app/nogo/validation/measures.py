"""The summary measures of a holdout. Each is a ratio of two sums over terms."""

from dataclasses import dataclass

import numpy as np

from nogo.arrays import Array
from nogo.validation.false_negatives import ErrorRanks, compute_random_curves
from nogo.validation.holdout import Holdout

AREA_PERCENTS = (0.1, 0.5, 1, 2.5, 5, 10, 15, 20)
RESAMPLE_COUNT = 1000
# The first two are reported over the headline terms, and the paper's three over all validated.
HEADLINE_MEASURES = ("area", "bias_controlled_area")
MEASURES = (*HEADLINE_MEASURES, "area_all_terms", "mean_area", "error_rate")


@dataclass(frozen=True)
class Ratio:
    """A measure, as each column's contribution to its numerator and its denominator."""

    numerators: Array
    denominators: Array

    def compute_value(self, columns: Array) -> float | None:
        """Return the measure over `columns`, or None if its denominator is 0."""
        denominator = self.denominators[columns].sum()
        return float(self.numerators[columns].sum() / denominator) if denominator > 0 else None

    def bootstrap_interval(self, columns: Array, seed: int = 0) -> tuple[float, float] | None:
        """Return the central 95% of a bootstrap over `columns`."""
        columns = columns[self.denominators[columns] > 0]
        if not len(columns):
            return None
        numerators, denominators = self.numerators[columns], self.denominators[columns]
        rng = np.random.default_rng(seed)
        samples = (rng.integers(len(columns), size=len(columns)) for _ in range(RESAMPLE_COUNT))
        ratios = [numerators[sample].sum() / denominators[sample].sum() for sample in samples]
        low, high = np.quantile(ratios, [0.025, 0.975])
        return float(low), float(high)


def compute_list_sizes(holdout: Holdout, percents: tuple[float, ...] = AREA_PERCENTS) -> Array:
    return np.round(np.array(percents) / 100 * holdout.gene_count).astype(np.int64)


def compute_relative_area(errors: ErrorRanks, *, bias_controlled: bool = False) -> Ratio:
    """Return the area under the error curve, relative to random's: 1 is chance, 0 is perfect."""
    sizes = compute_list_sizes(errors.holdout)
    return Ratio(
        np.trapezoid(errors.compute_curves(sizes, bias_controlled=bias_controlled), sizes),
        np.trapezoid(
            compute_random_curves(errors.holdout, sizes, bias_controlled=bias_controlled), sizes
        ),
    )


def compute_error_rate(errors: ErrorRanks) -> Ratio:
    """Return the errors per negative, when each term has as many negatives as positives."""
    sizes = np.minimum(errors.holdout.positive_counts, errors.holdout.candidate_counts)
    return Ratio(errors.compute_curves(sizes[:, None])[:, 0], sizes)


def compute_random_error_rate(holdout: Holdout) -> Ratio:
    sizes = np.minimum(holdout.positive_counts, holdout.candidate_counts)
    return Ratio(compute_random_curves(holdout, sizes[:, None])[:, 0], sizes)


def compute_measures(errors: ErrorRanks) -> dict[str, Ratio]:
    areas = compute_relative_area(errors)
    controlled_areas = compute_relative_area(errors, bias_controlled=True)
    has_area = areas.denominators > 0
    relative_areas = areas.numerators / np.where(has_area, areas.denominators, 1)
    mean_area = Ratio(relative_areas, has_area.astype(float))  # every term has an equal weight
    ratios = (areas, controlled_areas, areas, mean_area, compute_error_rate(errors))
    return dict(zip(MEASURES, ratios, strict=True))
