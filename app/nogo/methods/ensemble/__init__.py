"""The ensemble: a small neural network over SNOB and other signs of likeness to the positives."""

from typing import TYPE_CHECKING

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.methods.ensemble.features import BY_GENE, Features
from nogo.methods.ensemble.network import Network, shipped_weights
from nogo.methods.ensemble.variety import Variety, fit_variety
from nogo.methods.ensemble.weighting import put, take
from nogo.methods.interface import Method, Model
from nogo.methods.kernels import transpose_dense
from nogo.methods.simd import SIMD_WIDTH

if TYPE_CHECKING:
    from nogo.go.snapshot import Snapshot


class Ensemble(Method):
    uses_term = uses_source_species = True

    @staticmethod
    def fit(snapshot: "Snapshot") -> Model:
        """The network's weights are stored too, so a release outlives a change to them."""
        from nogo.methods.ensemble.groups import group_of
        from nogo.methods.ensemble.views import fit_views

        return fit_views(snapshot) | shipped_weights(group_of(snapshot)) | fit_variety(snapshot)

    @staticmethod
    def subset_model(model: Model, genes: Array) -> Model:
        kept = model | {"counts": model["counts"][:, genes]}
        for name in BY_GENE:
            if f"{name} shape" in model:
                kept |= put(name, take(model, name)[genes])
        return kept

    def __init__(self, matrix: Sparse, model: Model) -> None:
        self.features = Features(matrix, model)
        self.network = Network(model, self.features)
        self.variety = Variety(matrix, model) if "cap" in model else None

    def score(self, positives: Sparse, columns: Array) -> Array:
        scores = np.empty(positives.shape, np.float32)
        for first in range(0, len(columns), SIMD_WIDTH):
            some = slice(first, first + SIMD_WIDTH)
            scores[some] = transpose_dense(
                self.network(*self.features(positives[some], columns[some]))
            )
        return scores

    def reorder(self, genes: Array, totals: Array) -> None:
        if self.variety:
            self.variety.reorder(genes, totals)
