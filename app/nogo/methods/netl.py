"""NETL: the overlap of a gene's topics with the mean topics of the positives."""

from typing import TYPE_CHECKING

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.compiling import compile_kernel
from nogo.methods.interface import Method, Model
from nogo.methods.lda import fit_lda

if TYPE_CHECKING:
    from nogo.go.snapshot import Snapshot


class Netl(Method):
    @staticmethod
    def fit(snapshot: "Snapshot") -> Model:
        ontology = snapshot.ontology
        root_parent_counts = ontology.parents[snapshot.terms][:, ontology.roots].sum(axis=1)
        topic_count = max(2, int(np.count_nonzero(root_parent_counts)))
        posterior, _ = fit_lda(snapshot.matrix, topic_count, snapshot.seed)
        return {"theta": posterior / posterior.sum(axis=1, keepdims=True)}

    @staticmethod
    def subset_model(model: Model, genes: Array) -> Model:
        return {"theta": model["theta"][genes]}

    def __init__(self, matrix: Sparse, model: Model) -> None:
        self.theta = model["theta"]
        self.theta_by_topic = np.ascontiguousarray(self.theta.T)

    def score(self, positives: Sparse, columns: Array) -> Array:
        means = (positives @ self.theta) / np.diff(positives.indptr)[:, None]
        return _compute_overlap(self.theta_by_topic, means.astype(np.float32))


@compile_kernel()
def _compute_overlap(theta: Array, means: Array) -> Array:
    """Return sets x genes sums over topics of min(theta, mean), in cache-sized tiles of genes."""
    topic_count, gene_count = theta.shape
    overlap = np.zeros((len(means), gene_count), np.float32)
    for start in range(0, gene_count, 1024):
        for row in range(len(means)):
            sums = overlap[row, start : start + 1024]
            for topic in range(topic_count):
                proportions, mean = theta[topic, start : start + 1024], means[row, topic]
                for gene in range(len(sums)):
                    sums[gene] += proportions[gene] if proportions[gene] < mean else mean
    return overlap
