"""Get rankings: read the stored ones from the database, and compute the others on request."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.limits import yield_control
from nogo.methods import load_method
from nogo.methods.interface import Method
from nogo.release.contents import FittedModel
from nogo.release.release import Release
from nogo.store.ranking_format import Ranking, get_gene_dtype, unpack_ranking

MAX_GENES_PER_BATCH = 1_000_000


def get_term_ranking(
    release: Release, method: str, column: int, limit: int | None = None
) -> Ranking:
    """Return at least the top `limit` genes of the ranking of `column`."""
    stored = release.read_stored_rankings(method, [column], limit or release.gene_count)
    # Cached, since a page needs both ends of a ranking and its user tries several list sizes.
    return stored[column] if stored else release.get_derived(_rank_term, method, column)


def estimate_ranking_cost(release: Release, method: str, column: int) -> float:
    """Return the cost of `get_term_ranking`, as in `Query.estimate_cost`."""
    is_stored = release.has_stored_ranking(method, column)
    return 0 if is_stored or release.has_derived(_rank_term, method, column) else math.inf


def iter_term_rankings(
    release: Release, method: str, columns: Sequence[int], limit: int | None = None
) -> Iterator[Ranking]:
    """Yield at least the top `limit` genes of the ranking of each of `columns`."""
    return chain.from_iterable(iter_ranking_batches(release, method, columns, limit))


def iter_ranking_batches(
    release: Release, method: str, columns: Sequence[int], limit: int | None = None
) -> Iterator[list[Ranking]]:
    """Yield the rankings of `iter_term_rankings`, in the batches in which they are read."""
    batch_size = max(1, min(32, MAX_GENES_PER_BATCH // release.gene_count))
    for start in range(0, len(columns), batch_size):
        yield_control()
        batch = columns[start : start + batch_size]
        rankings = release.read_stored_rankings(method, batch, limit or release.gene_count)
        for column in batch:
            if column not in rankings and release.has_derived(_rank_term, method, column):
                rankings[column] = release.get_derived(_rank_term, method, column)
        if unstored := [column for column in batch if column not in rankings]:
            rankings.update(zip(unstored, _rank_terms(release, method, unstored), strict=True))
        yield [rankings[column] for column in batch]


def rank_gene_sets(
    release: Release, method: str, positives: Sparse, columns: Array
) -> list[Ranking]:
    """Rank for each row of `positives` (sets x genes), exactly as a build would have stored it."""
    from nogo.methods.sorting import rank_block  # these two load Numba
    from nogo.store.packing import pack_ranking

    yield_control()
    block = rank_block(get_fitted_method(release, method), positives, columns)
    dtype = get_gene_dtype(release.gene_count)
    return [
        unpack_ranking(*pack_ranking(genes[:length], scores[:length], dtype), dtype, int(length))
        for genes, scores, length in zip(
            block.genes, block.scores, block.candidate_counts, strict=True
        )
    ]


def get_fitted_method(release: Release, method: str) -> Method:
    return release.get_derived(_load_fitted_method, method)


def filter_ranking(
    ranking: Ranking, allowed_mask: Array | None, limit: int | None, depth: int | None = None
) -> Ranking:
    """Return the first `limit` genes of `allowed_mask` among the top `depth` of `ranking`.

    With a mask, the result's candidate count covers only the part of `ranking` that was read.
    """
    if allowed_mask is None:
        return ranking.take_top(depth).take_top(limit)
    indices = np.flatnonzero(allowed_mask.take(ranking.genes))
    selected = (indices if depth is None else indices[: indices.searchsorted(depth)])[:limit]
    return Ranking(ranking.genes[selected], ranking.codes[selected], len(indices), selected)


def _load_fitted_method(release: Release, method: str) -> Method:
    return load_method(method)(release.matrix, release.read_content(FittedModel, method).arrays)


def _rank_terms(release: Release, method: str, columns: list[int]) -> list[Ranking]:
    return rank_gene_sets(release, method, release.positives[columns], np.array(columns))


def _rank_term(release: Release, method: str, column: int) -> Ranking:
    return _rank_terms(release, method, [column])[0]
