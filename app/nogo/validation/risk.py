"""A candidate's risk: its probability of gaining the term, relative to a random candidate's.

The rate at which genes gain terms varies widely between species and periods, but the distribution
of the gains over a ranking hardly does. So risk is a function of a gene's depth, and needs no
holdout of the release. scripts/fit_risk.py measures that distribution.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from nogo.arrays import Array

GAIN_FRACTIONS_FILE = Path(__file__).with_name("risk.json")
# The depths, as fractions of the candidates, between which the gains were counted.
BIN_EDGES = np.array(
    [0, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.99, 0.997, 0.999, 1]
)
CLASS_MAX_SIZES = (2, 10, 30, 100, 300, 1000, 3000)
# The last two classes are larger terms, and those that over a third of the genes have.
RISK_CLASS_COUNT = len(CLASS_MAX_SIZES) + 2
TYPICAL_GENE_COUNT = 10_000
_INTERPOLATION_STEPS = 16  # per bin, so that risk rises smoothly


def get_risk_class(positive_count: Any, gene_count: int) -> Any:
    """Return the size class. Below TYPICAL_GENE_COUNT, `positive_count` is scaled up to it."""
    scaled_count = positive_count * max(1, TYPICAL_GENE_COUNT / gene_count)
    by_size = np.searchsorted(CLASS_MAX_SIZES, scaled_count)
    return np.where(3 * positive_count > gene_count, RISK_CLASS_COUNT - 1, by_size)


def compute_risks(
    method: str, positive_count: int | Array, gene_count: int, rank_indices: Array
) -> Array:
    """Return the risk at each 0-based index in a full ranking. The mean over all indices is 1.

    `rank_indices` may be in different rankings, if their terms have the same risk class.
    """
    depths, fractions = _load_curve(method, int(get_risk_class(np.max(positive_count), gene_count)))
    candidate_count = np.maximum(gene_count - positive_count, 1)
    lower, upper = (
        np.interp((rank_indices + end) / candidate_count, depths, fractions) for end in (0, 1)
    )
    return (upper - lower) * candidate_count


def compute_all_risks(method: str, positive_count: int, gene_count: int) -> Array:
    """Return the risk at every index. Adjacent indices share a bound, which halves the work."""
    depths, fractions = _load_curve(method, int(get_risk_class(positive_count, gene_count)))
    candidate_count = gene_count - positive_count
    bounds = np.arange(candidate_count + 1) / max(candidate_count, 1)
    return np.diff(np.interp(bounds, depths, fractions)) * candidate_count


def smooth_gain_curve(fractions: Array) -> tuple[Array, Array]:
    """Return (depths, cumulative fraction of gains), from the fraction in each bin of BIN_EDGES."""
    bin_positions = np.arange(_INTERPOLATION_STEPS * len(fractions) + 1) / _INTERPOLATION_STEPS
    depths = np.interp(bin_positions, np.arange(len(BIN_EDGES)), BIN_EDGES)
    midpoints = np.arange(len(fractions) + 1) + 0.5
    # The density must not decrease, despite rounding.
    log_densities = np.maximum.accumulate(np.log(fractions / np.diff(BIN_EDGES)))
    # Extrapolate, so that the riskiest genes do not tie.
    log_densities = np.append(log_densities, 2 * log_densities[-1] - log_densities[-2])
    step_centres = (bin_positions[1:] + bin_positions[:-1]) / 2
    density = np.exp(np.interp(step_centres, midpoints, log_densities))
    cumulative = np.append(0, (density * np.diff(depths)).cumsum())
    return depths, cumulative / cumulative[-1]


@cache
def _load_curve(method: str, size_class: int) -> tuple[Array, Array]:
    """An unmeasured `method` uses SNOB's curve."""
    measured = json.loads(GAIN_FRACTIONS_FILE.read_text())
    return smooth_gain_curve(np.array(measured.get(method, measured["snob"])[size_class]))
