"""Encode a ranking in the format that `store.ranking_format` describes."""

import numpy as np
from isal import isal_zlib

from nogo.arrays import Array
from nogo.compiling import compile_kernel
from nogo.store.ranking_format import SCORE_BOUNDS


def pack_ranking(genes: Array, scores: Array, gene_dtype: np.dtype) -> tuple[bytes, bytes]:
    """Return the `scores` and `genes` blobs for candidates sorted by ascending score."""
    runs = _encode_runs(scores, SCORE_BOUNDS)
    return isal_zlib.compress(runs, 1), genes.astype(gene_dtype).tobytes()


@compile_kernel()
def _encode_runs(scores: Array, bounds: Array) -> Array:
    """Return the byte planes of each run's code delta and length, for ascending `scores`."""
    runs = np.empty((2, len(scores)), np.uint16)
    run_count = start = code = 0
    while start < len(scores):
        previous_code = code
        window = 4  # the next level is nearly always close, so gallop before bisecting
        while code + window < len(bounds) - 1 and bounds[code + window] <= scores[start]:
            window *= 8
        code += np.searchsorted(bounds[code : code + window + 1], scores[start], side="right")
        code = min(code, len(bounds) - 1)
        end, limit = start + 1, min(len(scores), start + 0xFFFF)
        while end < limit and scores[np.uint32(end)] < bounds[np.uint32(code)]:
            end += 1
        runs[0, run_count], runs[1, run_count] = code - previous_code, end - start
        run_count, start = run_count + 1, end
    planes = np.empty((4, run_count), np.uint8)
    for run in range(run_count):
        for field in range(2):
            planes[2 * field, run] = runs[field, run] & 0xFF
            planes[2 * field + 1, run] = runs[field, run] >> 8
    return planes.ravel()
