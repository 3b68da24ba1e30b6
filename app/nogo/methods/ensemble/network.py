"""The network: one hidden layer. scripts/fit_ensemble.py fits its weights."""

import json
from pathlib import Path

import numpy as np

from nogo.arrays import Array
from nogo.errors import DatabaseError
from nogo.methods.ensemble.features import OF_GENES, OF_PAIRS, OF_SETS, Features
from nogo.methods.interface import Model
from nogo.methods.kernels import pad_to_simd_width
from nogo.methods.simd import evaluate_hidden_layer

WEIGHTS = Path(__file__).with_name("weights")


def shipped_weights(left_out: str) -> Model:
    """`inputs` is hidden units x features, which `features` names. `outputs` is by unit."""
    weights = json.loads((WEIGHTS / f"without-{left_out}.json").read_text())
    return {
        "features": np.array(weights["features"]),
        "inputs": np.array(weights["inputs"], np.float32),
        "outputs": np.array(weights["outputs"], np.float32),
    }


class Network:
    def __init__(self, model: Model, features: Features) -> None:
        by_name = dict(zip(model["features"].tolist(), model["inputs"].T, strict=True))
        if lost := by_name.keys() - {*OF_PAIRS, *OF_GENES, *OF_SETS}:
            raise DatabaseError(
                f"This ensemble needs features that this NoGO lacks: {', '.join(sorted(lost))}. "
                "Upgrade NoGO."
            )
        unused = np.zeros_like(model["outputs"])  # a feature that is newer than the model
        self._pairs, genes, self._sets = (
            np.stack([by_name.get(name, unused) for name in names], axis=1)
            for names in (features.of_pairs, OF_GENES, OF_SETS)
        )
        self._by_gene = np.ascontiguousarray(_weigh(genes, features.of_genes).T)
        self._outputs = model["outputs"]

    def __call__(self, of_pairs: Array, of_sets: Array) -> Array:
        """Genes x sets."""
        by_set = pad_to_simd_width(_weigh(self._sets, of_sets))
        scores = evaluate_hidden_layer(of_pairs, self._by_gene, by_set, self._pairs, self._outputs)
        return scores[:, : of_pairs.shape[2]]


def _weigh(weights: Array, features: Array) -> Array:
    """`weights @ features`, summed in one order whatever the shapes."""
    total = np.zeros((len(weights), features.shape[1]), np.float32)
    for weight, feature in zip(weights.T, features, strict=True):
        total += np.outer(weight, feature)
    return total
