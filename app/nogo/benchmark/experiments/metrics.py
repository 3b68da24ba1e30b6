"""Prediction metrics, and their bootstrap intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from nogo.arrays import Array
from nogo.parallel import map_parallel
from nogo.validation.measures import RESAMPLE_COUNT, Ratio

# Fmax tries the thresholds above which these fractions of the pairs lie.
PREDICTED_FRACTIONS = np.geomspace(1e-4, 1, 100)


@dataclass(frozen=True)
class Estimate:
    value: float
    resampled: Array  # every estimate of a metric uses the same resamples, so they are paired


def measure_terms(measure_term: Callable[[int], dict[str, Any]], columns: Array) -> dict[str, Any]:
    """Return, for each key of `measure_term`'s result, an array with a row for each column."""
    with threadpool_limits(1):  # parallelism is over terms instead
        results = list(map_parallel(measure_term, columns.tolist()))
    return {key: np.array([result[key] for result in results]) for key in results[0]}


def summarize_ratio(name: str, ratio: Ratio, columns: Array) -> dict[str, Any]:
    """Return table cells for `ratio` over `columns` and its interval: None if it is undefined."""
    low, high = ratio.bootstrap_interval(columns) or (None, None)
    return {name: ratio.compute_value(columns), f"{name}_low": low, f"{name}_high": high}


def summarize_mean(name: str, values: Array) -> dict[str, Any]:
    return summarize_ratio(name, Ratio(values, np.ones(len(values))), np.arange(len(values)))


def compute_roc_auc(scores: Array, is_positive: Array) -> float:
    """Return the probability that a positive outscores a negative, with ties counting half."""
    positive_count = is_positive.sum()
    u_statistic = rankdata(scores)[is_positive].sum() - positive_count * (positive_count + 1) / 2
    return float(u_statistic / (positive_count * (~is_positive).sum()))


def compute_metrics(scores: Array, is_positive: Array, test_mask: Array) -> dict[str, Estimate]:
    """Return the mean AUC and average precision of the terms, and Fmax. All are genes x terms."""
    from sklearn.metrics import average_precision_score

    terms = [(scores[mask, term], is_positive[mask, term]) for term, mask in enumerate(test_mask.T)]
    precisions = [average_precision_score(labels, values) for values, labels in terms]
    is_positive = is_positive & test_mask
    has_positive = is_positive.any(axis=1)
    return {
        "auc": estimate_mean([compute_roc_auc(*term) for term in terms]),
        "average_precision": estimate_mean(precisions),
        "fmax": _estimate_fmax(
            *(array[has_positive] for array in (scores, is_positive, test_mask))
        ),
    }


def estimate_mean(values: list[float]) -> Estimate:
    resampled_sums = _draw_bootstrap_counts(len(values)) @ values
    return Estimate(float(np.mean(values)), resampled_sums / len(values))


def _draw_bootstrap_counts(item_count: int) -> Array:
    """Return the multiplicity of each item in each resample, as RESAMPLES x `item_count`."""
    probabilities = np.full(item_count, 1 / item_count)
    return np.random.default_rng(0).multinomial(item_count, probabilities, RESAMPLE_COUNT)


def _estimate_fmax(scores: Array, is_positive: Array, test_mask: Array) -> Estimate:
    """Return CAFA's Fmax over genes. Precision averages only the genes with a prediction."""
    thresholds = np.quantile(scores[test_mask], 1 - PREDICTED_FRACTIONS)

    def count_above_thresholds(pair_mask: Array) -> Array:
        rows = (np.sort(row[mask]) for row, mask in zip(scores, pair_mask, strict=True))
        return np.array([len(row) - row.searchsorted(thresholds) for row in rows], float)

    predicted, correct = count_above_thresholds(test_mask), count_above_thresholds(is_positive)
    gene_weights = np.vstack([np.ones(len(scores)), _draw_bootstrap_counts(len(scores))])
    precision_sums = gene_weights @ (correct / np.maximum(predicted, 1))
    precision = precision_sums / np.maximum(gene_weights @ (predicted > 0), 1)
    recall = gene_weights @ (correct / is_positive.sum(axis=1, keepdims=True)) / len(scores)
    fmax = (2 * precision * recall / np.maximum(precision + recall, 1e-12)).max(axis=1)
    return Estimate(float(fmax[0]), fmax[1:])
