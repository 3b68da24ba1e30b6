"""Estimate how many genes each term gains in a period as long as the holdout."""

import numpy as np

from nogo.arrays import Array

# Of the Gaussian kernel that pools terms, in the logarithm of their size.
BANDWIDTH = 0.5
# A branch's rate has the same weight as the overall rate once the branch has this many gains.
BRANCH_PRIOR_GAINS = 30
# Gains come in bursts, such as one family's, that do not recur. So a term's observed gains never
# outweigh the pooled estimate, and have half their maximum weight where that estimate is this.
HALF_WEIGHT_GAINS = 10
CONFIDENCE_LEVEL = 0.95
# The shape of the negative binomial: the smaller it is, the burstier the errors.
DISPERSION = 0.6
# An estimate from a subset of the genes may be off by a factor of coverage ** -MARGIN_EXPONENT.
MARGIN_EXPONENT = 0.25


def compute_coverage(gene_count: int, holdout_gene_count: int) -> float:
    """Return `holdout_gene_count` as a fraction, at most 1, of the release's `gene_count`."""
    return min(holdout_gene_count / gene_count, 1)


def estimate_gains(
    sizes: Array,
    branches: Array,
    gene_count: int,
    earlier_sizes: Array,
    gains: Array,
    holdout_gene_count: int,
) -> Array:
    """Return the expected gains by term, from its current and earlier sizes and observed `gains`.

    `earlier_sizes` is 0 for a new term. The total is the holdout's, since the rate of curation does
    not grow with the terms. The holdout's genes are treated as a random sample of the release's,
    and its gains are scaled up.
    """
    coverage = compute_coverage(gene_count, holdout_gene_count)
    # A term is in the sample only if one of its genes is.
    sample_sizes, inclusion_probability = 1 + (sizes - 1) * coverage, 1 - (1 - coverage) ** sizes
    existed, log_sizes = earlier_sizes > 0, np.log(np.maximum(earlier_sizes, 1))
    candidate_counts = np.maximum(holdout_gene_count - earlier_sizes, 1) * existed
    knots = np.arange(0, np.log(max(gene_count, holdout_gene_count)) + BANDWIDTH, BANDWIDTH / 2)
    kernel = np.exp(-0.5 * ((knots[:, None] - log_sizes) / BANDWIDTH) ** 2) + 1e-12

    def compute_kernel_sums(mask: Array) -> tuple[Array, Array]:
        masked_gains, masked_candidates = gains * mask, candidate_counts * mask
        return (kernel * masked_gains).sum(axis=1), (kernel * masked_candidates).sum(axis=1)

    gain_sums, candidate_sums = compute_kernel_sums(existed)
    overall_rates, pooled = (gain_sums + 0.5) / np.maximum(candidate_sums, 1), np.zeros(len(sizes))
    for branch in range(3):
        in_branch = branches == branch
        gain_sums, candidate_sums = compute_kernel_sums(in_branch)
        prior_candidates = BRANCH_PRIOR_GAINS / overall_rates
        rates = (gain_sums + BRANCH_PRIOR_GAINS) / (candidate_sums + prior_candidates)
        term_rates = np.interp(np.log(sample_sizes[in_branch]), knots, rates)
        pooled[in_branch] = term_rates * (gene_count - sizes[in_branch])
    pooled *= gains.sum() / max((pooled * inclusion_probability).sum(), 1e-9)
    weights = existed * 0.5 * pooled / (pooled + HALF_WEIGHT_GAINS)
    return (weights * gains + (1 - weights) * pooled) / coverage


def compute_error_interval(
    expected: Array | float, list_size: Array | int, coverage: float
) -> tuple[Array, Array]:
    """Return the central CONFIDENCE_LEVEL interval of the errors in `list_size` negatives."""
    from scipy.special import nbdtrik

    margin, tail = coverage**-MARGIN_EXPONENT, (1 - CONFIDENCE_LEVEL) / 2
    low, high = (
        np.ceil(nbdtrik(quantile, DISPERSION, DISPERSION / (DISPERSION + np.maximum(mean, 1e-9))))
        for quantile, mean in ((tail, expected / margin), (1 - tail, expected * margin))
    )
    return np.minimum(low, list_size), np.minimum(np.maximum(high, np.ceil(expected)), list_size)
