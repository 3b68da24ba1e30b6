"""Gold standards of gene pairs, after Myers et al. 2006."""

GENOME_RATIO = 19.0  # negative pairs per positive pair
GENOME_RATIO_CAVEAT = (
    "The precision at the genome's ratio holds only if the standard's pairs are representative of "
    "all pairs."
)


def compute_precision(sensitivity: float, specificity: float, ratio: float) -> float:
    """Return the precision with `ratio` negatives per positive. Arrays work elementwise."""
    return sensitivity / (sensitivity + (1 - specificity) * ratio)
