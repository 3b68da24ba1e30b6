"""Gene networks, summed and normalised, and the features derived from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from nogo.arrays import Array, Sparse
from nogo.errors import InputError
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.readers.gene_pairs import read_gene_pairs
from nogo.tables.schema import ColumnOptions

EMBEDDING_SIZE = 128
COMPONENT_COUNT = 200
MIN_CONNECTED_GENES = 20


@dataclass(frozen=True)
class GeneNetwork:
    """The first `gene_count` nodes are the matrix's genes; the rest are unresolved names."""

    weights: Sparse
    gene_count: int
    seed: int

    @cached_property
    def _largest_component(self) -> Array:
        """Node indices of the largest connected component. Each other would use an eigenvector."""
        _, component_ids = connected_components(self.weights, directed=False)
        return np.flatnonzero(component_ids == np.bincount(component_ids).argmax())

    @cached_property
    def connected_genes(self) -> Array:
        """The indices of the genes in the largest component. Only these have features."""
        return self._largest_component[self._largest_component < self.gene_count]

    @cached_property
    def embedding(self) -> Array:
        """Connected genes x EMBEDDING_SIZE: eigenvectors, weighted as by a walk with restart."""
        weights = self.weights[self._largest_component][:, self._largest_component]
        initial_vector = np.random.default_rng(self.seed).random(weights.shape[0])
        eigenvalues, eigenvectors = eigsh(
            weights, min(EMBEDDING_SIZE, weights.shape[0] - 1), which="LA", v0=initial_vector
        )
        features = (eigenvectors / (1 - 0.5 * eigenvalues))[: len(self.connected_genes)]
        return (features / features.std()).astype(np.float32)

    @cached_property
    def principal_components(self) -> Array:
        """Connected genes x COMPONENT_COUNT: the PCA of the rows of `weights`."""
        from sklearn.decomposition import PCA

        rows = self.weights[self.connected_genes][:, self._largest_component]
        component_count = min(COMPONENT_COUNT, len(self.connected_genes) - 1)
        pca = PCA(component_count, svd_solver="arpack", random_state=self.seed)
        return pca.fit_transform(rows).astype(np.float32)

    def propagate_labels(self, labels: Array) -> Array:
        """Solve (I + L) f = y by Jacobi iteration, where y is `labels`, of nodes x label sets."""
        weights = self.weights.astype(np.float32)
        scale = 1 / (1 + weights.sum(axis=1))[:, None]
        scores = labels
        while True:
            previous, scores = scores, (labels + weights @ scores) * scale
            if np.abs(scores - previous).max() < 1e-5:
                return scores


def read_network(
    paths: Sequence[Path], gene_index: GeneIndex, seed: int, column_options: ColumnOptions
) -> GeneNetwork:
    """Read the edge lists at `paths`, normalise each, and normalise their sum."""
    tables = [read_gene_pairs(path, "network", gene_index, column_options)[0] for path in paths]
    unknown_names = pl.concat(
        rows.filter(pl.col(f"gene_{end}") < 0)[end].alias("") for rows in tables for end in "ab"
    )
    node_by_name = {
        name: node
        for node, name in enumerate(unknown_names.unique().sort(), gene_index.annotated_count)
    }
    node_count = gene_index.annotated_count + len(node_by_name)

    def get_node_index(end: str) -> pl.Expr:
        extra_node = pl.col(end).replace_strict(node_by_name, default=-1, return_dtype=pl.Int64)
        return pl.max_horizontal(f"gene_{end}", extra_node)

    summed_weights = sparse.csr_array((node_count, node_count))
    for path, rows in zip(paths, tables, strict=True):
        if len(invalid := rows["score"].filter(~rows["score"].is_between(0, np.inf, "left"))):
            raise InputError(f"--network {path} needs finite weights from 0 up, got {invalid[0]}.")
        edges = rows.select("score", a=get_node_index("a"), b=get_node_index("b"))
        edges = edges.filter(pl.col("a") != pl.col("b"))
        a, b, weight = (column.to_numpy() for column in edges.group_by("a", "b").max())
        directed = sparse.csr_array((weight, (a, b)), shape=(node_count, node_count))
        summed_weights += _normalise_weights(directed.maximum(directed.T))
    network = GeneNetwork(_normalise_weights(summed_weights), gene_index.annotated_count, seed)
    if len(network.connected_genes) < MIN_CONNECTED_GENES:
        raise InputError(
            f"--network must connect at least {MIN_CONNECTED_GENES} annotated genes, got "
            f"{len(network.connected_genes)}."
        )
    return network


def _normalise_weights(weights: Sparse) -> Sparse:
    """Return D^-1/2 W D^-1/2."""
    degree = weights.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(np.where(degree > 0, degree, np.inf)))
    return (scale @ weights @ scale).tocsr()
