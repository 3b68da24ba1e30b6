"""A ranking's stored format, and its decoding. `store.packing` encodes it.

Genes are little-endian indices of 2 bytes, or 4 beyond 65,536 genes. Scores are rounded to three
significant digits and stored as *codes*, their indices in SCORE_LEVELS. Sorted codes are run-length
encoded as each run's delta and length, split into byte planes and deflated.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from isal import isal_zlib

from nogo.arrays import Array

_MAGNITUDES = (10.0 ** np.arange(-22, 6)[:, None] * np.arange(100, 1000)).ravel()
SCORE_LEVELS = np.concatenate([-_MAGNITUDES[::-1], [0.0], _MAGNITUDES])
ZERO_CODE = len(_MAGNITUDES)
# A score below SCORE_BOUNDS[code], and not below the previous bound, is nearest to that level.
SCORE_BOUNDS = np.append((SCORE_LEVELS[:-1] + SCORE_LEVELS[1:]) / 2, np.inf)


@dataclass(frozen=True)
class Ranking:
    """All of a ranking, a prefix of it, or a filtered subset."""

    genes: Array
    scores: Array | bytes  # the codes, or their encoded runs, which many readers never need
    candidate_count: int
    selected_indices: Array | None = None  # in the full ranking; None for a prefix

    @property
    def codes(self) -> Array:
        if not isinstance(self.scores, bytes):
            return self.scores
        planes = np.frombuffer(isal_zlib.decompress(self.scores), np.uint8).reshape(4, -1)
        runs = planes[:, : len(self.genes)].T.copy().view("<u2")  # every run has a gene
        deltas, lengths = runs[:, 0], runs[:, 1]
        return deltas.cumsum(dtype=np.uint16).repeat(lengths)[: len(self.genes)]

    @property
    def rank_indices(self) -> Array:
        """The index of each of `genes` in the full ranking."""
        indices = self.selected_indices
        return np.arange(len(self.genes)) if indices is None else indices

    def take_top(self, limit: int | None) -> "Ranking":
        selected_indices = None if self.selected_indices is None else self.selected_indices[:limit]
        scores = self.scores if isinstance(self.scores, bytes) else self.scores[:limit]
        return Ranking(self.genes[:limit], scores, self.candidate_count, selected_indices)


def get_gene_dtype(gene_count: int) -> np.dtype:
    return np.dtype("<u2" if gene_count <= 1 << 16 else "<u4")


def unpack_ranking(
    scores: bytes, genes: bytes, gene_dtype: np.dtype, candidate_count: int
) -> Ranking:
    """`genes` may be a prefix of the blob, with fewer than `candidate_count`; `scores` may not."""
    return Ranking(np.frombuffer(genes, gene_dtype), scores, candidate_count)


def encode_scores(values: Array) -> Array:
    """Return the index in SCORE_LEVELS that is nearest to each of `values`."""
    return np.searchsorted(SCORE_BOUNDS, values, side="right")


def round_to_three_digits(values: Array) -> Array:
    """Round `values` to three significant digits. NaN becomes 0."""
    return get_rounded_levels()[encode_scores(np.nan_to_num(values))]


@cache
def get_rounded_levels() -> Array:
    """Return, by code, the value that `format_score` writes. SCORE_LEVELS may differ by a bit."""
    magnitudes = [
        float(f"{digits}e{exponent}") for exponent in range(-22, 6) for digits in range(100, 1000)
    ]
    return np.concatenate([np.negative(magnitudes[::-1]), [0.0], magnitudes])


def format_score(code: int) -> str:
    return repr(float(f"{SCORE_LEVELS[code]:.3g}"))
