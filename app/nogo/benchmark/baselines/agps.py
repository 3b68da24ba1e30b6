"""AGPS-style negatives, after Zhao et al. 2008: support vector machines on network features."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, OneClassSVM
from threadpoolctl import threadpool_limits

from nogo.arrays import Array, get_row_indices
from nogo.benchmark.gene_network import GeneNetwork
from nogo.go.snapshot import Snapshot
from nogo.parallel import map_parallel

MIN_POSITIVES = 85
FOLD_COUNT = 5


class Agps:
    def __init__(self, snapshot: Snapshot, network: GeneNetwork) -> None:
        self._snapshot, self._genes = snapshot, network.connected_genes
        features = network.principal_components
        # Every round of every term uses the same kernel.
        self._kernel = rbf_kernel(features, gamma=1 / (features.shape[1] * features.var()))
        self._parents = snapshot.ontology.parents[snapshot.terms][:, snapshot.terms].tocsr()

    def __call__(self, columns: Array) -> Array:
        """Return the negatives of `columns`, as a boolean columns x genes array."""
        sources = [self._find_source_columns(column) for column in columns.tolist()]
        all_sources = sorted(set().union(*sources))
        with threadpool_limits(1):
            masks = map_parallel(self._vote_negatives, all_sources)
            votes = dict(zip(all_sources, masks, strict=True))
        negative_mask = np.zeros((len(columns), self._snapshot.matrix.shape[0]), bool)
        for term_mask, term_sources in zip(negative_mask, sources, strict=True):
            for source in term_sources:
                term_mask[self._genes] |= votes[source]
        return negative_mask

    def _find_source_columns(self, column: int) -> set[int]:
        """Return `column`, or if it has under MIN_POSITIVES, its parents' source columns."""
        if self._snapshot.positive_counts[column] >= MIN_POSITIVES:
            return {column}
        return set().union(
            *map(self._find_source_columns, get_row_indices(self._parents, column).tolist())
        )

    def _vote_negatives(self, column: int) -> Array:
        """Return a mask of the connected genes that most folds select as negatives."""
        is_positive = np.isin(self._genes, get_row_indices(self._snapshot.positives, column))
        rng = np.random.default_rng(self._snapshot.seed)
        positives = rng.permutation(np.flatnonzero(is_positive))
        folds = np.array_split(positives, FOLD_COUNT) if len(positives) >= FOLD_COUNT else []
        votes = np.zeros(len(is_positive), int)
        for held_out in folds:
            votes[self._select_best_negatives(np.setdiff1d(positives, held_out), held_out)] += 1
        return (2 * votes > FOLD_COUNT) & ~is_positive

    def _select_best_negatives(self, positives: Array, held_out: Array) -> Array:
        """Add negatives in rounds, and return those of the best F1 on `held_out`."""
        unlabelled = pool = np.setdiff1d(np.arange(len(self._kernel)), positives)
        batch_size = 3 * len(positives)
        svm = OneClassSVM(kernel="precomputed", nu=0.1).fit(self._kernel[positives][:, positives])
        margins = self._compute_margins(svm, positives)
        support_negatives = best_negatives = np.empty(0, int)
        best_f1 = -1.0
        while True:
            pool_margins = margins[pool]
            batch = pool[np.argsort(pool_margins)[: min(batch_size, (pool_margins < 0).sum())]]
            if not len(batch):
                return best_negatives
            pool, negatives = np.setdiff1d(pool, batch), np.append(support_negatives, batch)
            training = np.append(positives, negatives)
            svm = SVC(kernel="precomputed", class_weight="balanced")
            svm.fit(self._kernel[training][:, training], np.arange(len(training)) < len(positives))
            margins = self._compute_margins(svm, training)
            support_negatives = np.intersect1d(training[svm.support_], negatives)
            predicted_count = (margins[unlabelled] > 0).sum()
            f1 = 2 * (margins[held_out] > 0).sum() / (len(held_out) + predicted_count)
            if f1 > best_f1:
                best_f1, best_negatives = f1, negatives
            if len(pool) < batch_size:
                return best_negatives

    def _compute_margins(self, svm: SVC, training: Array) -> Array:
        """Compute `svm.decision_function` for all genes as one product, which is much faster."""
        weights = svm.dual_coef_[0].astype(np.float32)
        return weights @ self._kernel[training[svm.support_]] + svm.intercept_[0]
