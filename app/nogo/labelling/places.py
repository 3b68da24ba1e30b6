"""Where each gene stands in many terms' rankings."""

from collections.abc import Iterator, Sequence

import numpy as np

from nogo.arrays import Array
from nogo.limits import yield_control
from nogo.methods import load_method
from nogo.parallel import prefetch_items
from nogo.release.contents import FittedModel
from nogo.release.rankings import iter_ranking_batches
from nogo.release.release import Release

FEW_TERMS = 128  # up to this many, a prefetching thread costs more than it saves


class Places:
    def __init__(self, release: Release, method: str, hidden: Array | None = None) -> None:
        """The rankings are made as if the `hidden` genes had never been annotated."""
        self.release, self.method = release, method
        self._shown = (
            None if hidden is None else np.setdiff1d(np.arange(release.gene_count), hidden)
        )
        self.genes = release.gene_count if self._shown is None else len(self._shown)

    def of(self, columns: Sequence[int]) -> Iterator[Array]:
        """For each column, the places by gene. One that is no candidate comes after the last."""
        size = len(self.release.genes.ids)
        counting = np.arange(size, dtype=np.min_scalar_type(size))
        for order in self.orders(columns):
            places = np.full(size, len(order), counting.dtype)
            places[order.astype(np.intp)] = counting[: len(order)]
            yield places

    def orders(self, columns: Sequence[int]) -> Iterator[Array]:
        """For each column, the candidates from the safest."""
        if self._shown is not None:
            yield from self._ranked_without(self._shown, np.array(columns, int))
            return
        batches = iter_ranking_batches(self.release, self.method, columns)
        for batch in prefetch_items(batches) if len(columns) > FEW_TERMS else batches:
            yield_control()
            yield from (ranking.genes for ranking in batch)

    def _ranked_without(self, shown: Array, columns: Array) -> Iterator[Array]:
        """A term whose genes are all hidden has no ranking."""
        from nogo.methods.sorting import rank_columns

        matrix, kind = self.release.matrix[shown], load_method(self.method)
        positives = matrix.T.tocsr()
        can_rank = np.diff(positives.indptr)[columns] > 0

        def ranked() -> Iterator[Array]:
            model = kind.subset_model(
                self.release.read_content(FittedModel, self.method).arrays, shown
            )
            method = kind(matrix, model)
            for block in rank_columns(method, positives, columns[can_rank], lambda block: block):
                yield_control()
                for genes, total in zip(block.genes, block.candidate_counts, strict=True):
                    yield shown[genes[:total]]

        orders = ranked()
        return (next(orders) if can else shown[:0] for can in can_rank)
