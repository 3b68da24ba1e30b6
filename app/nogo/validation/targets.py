"""Training targets, sampled negatives and score corrections, derived from a ranking's risks."""

import numpy as np

from nogo.arrays import Array
from nogo.methods.interface import count_safest_half

# The candidates' mean target is TARGET_SCALE x (the positives' fraction of the genes) **
# SIZE_EXPONENT. Small terms have the most undiscovered genes for each known one.
TARGET_SCALE, SIZE_EXPONENT = 0.4, 0.6
# A target rises a little faster than the risk, which keeps a model precise at its top.
RISK_EXPONENT = 1.25
# No candidate's target reaches a positive's.
MAX_TARGET = 0.9
# The riskiest twentieth of a ranking holds about half of the genes that gain its term.
LIKELY_FRACTION = 0.05
# The default exponent of the risk in `rescore_predictions`.
RISK_WEIGHT = 0.5


def compute_soft_targets(risk: Array, positive_count: int, gene_count: int) -> Array:
    """Return a target for each candidate of a term. `risk` must cover all its candidates."""
    sharpened = risk**RISK_EXPONENT
    mean_target = TARGET_SCALE * (positive_count / gene_count) ** SIZE_EXPONENT if len(risk) else 0
    target_sum = mean_target * len(risk)
    return np.minimum(sharpened * np.float32(target_sum / max(sharpened.sum(), 1e-9)), MAX_TARGET)


def rescore_predictions(scores: Array, risk: Array, risk_weight: float) -> Array:
    """Multiply `scores` by `risk ** risk_weight`, or their odds where that factor is above 1.

    Scaling the odds keeps a raised score within 0 to 1 without the ties of clipping. A lowered
    score is scaled itself, since no factor would change the infinite odds of a score of 1.
    """
    factor = risk**risk_weight
    product = scores * factor
    return product / np.where(factor > 1, product + (1 - scores), 1)


def compute_training_size(positive_count: int, candidate_count: int, gene_count: int) -> int:
    """Follow the paper's Figure 4: the positives or a fifth of the genes, up to the safest half."""
    return max(
        1, min(max(positive_count, round(0.2 * gene_count)), count_safest_half(candidate_count))
    )


def draw_negatives(safe_genes: Array, limit: int, rng: np.random.Generator) -> Array:
    """Sample up to `limit` of the safest half, since the top alone is too easy to learn from."""
    return rng.choice(safe_genes, min(limit, len(safe_genes)), replace=False)
