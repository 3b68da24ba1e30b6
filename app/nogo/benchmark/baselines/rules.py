"""Rule-based baselines, which select a set of negatives without ranking it."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
import polars as pl
from scipy.special import gammaln

from nogo.arrays import Array, Sparse
from nogo.go import vocabulary
from nogo.go.snapshot import IS_POSITIVE, Snapshot
from nogo.methods.kernels import convert_to_float32, project_weights, sum_rows

Rule = Callable[[Array], Array]  # maps columns to a boolean columns x genes array
CURATED = IS_POSITIVE & (pl.col("evidence") != "IEA")
EXPERIMENTAL = IS_POSITIVE & pl.col("evidence").is_in(vocabulary.EXPERIMENTAL_CODES)
GENEPLEXUS_SIZES = (10, 200)
GENEPLEXUS_P_VALUE = 0.05


class Rules:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._matrix = snapshot, convert_to_float32(snapshot.matrix)
        self._gene_count: int = snapshot.matrix.shape[0]

    def get_rules_by_name(self) -> dict[str, Rule]:
        return {
            "all-non-positive": self.select_non_positives,
            "sibling": self.select_siblings,
            "1-dnf": self.select_one_dnf,
            "albneg": self.select_albneg,
            "geneplexus": self.select_geneplexus,
        }

    @cached_property
    def curated_matrix(self) -> Sparse:
        """The genes x terms matrix without IEA annotations."""
        snapshot = self._snapshot
        propagated = (
            snapshot.build_direct_matrix(CURATED)[: self._gene_count] @ snapshot.ontology.ancestors
        )
        return propagated[:, snapshot.terms].tocsr()

    @cached_property
    def most_specific_matrix(self) -> Sparse:
        """`curated_matrix` without the terms that are a parent of another term of the gene."""
        terms, matrix = self._snapshot.terms, self.curated_matrix
        return (matrix > matrix @ self._snapshot.ontology.parents[terms][:, terms]).tocsr()

    def select_non_positives(self, columns: Array) -> Array:
        return ~self._snapshot.positives[columns].toarray()

    def select_siblings(self, columns: Array) -> Array:
        """Select candidates of a parent term, or if there are none, all but curated positives."""
        parents = self._snapshot.ontology.parents[self._snapshot.terms[columns]]
        has_parent = (parents @ self._genes_of_terms).toarray()
        negative_mask = has_parent & self.select_non_positives(columns)
        is_empty = ~negative_mask.any(axis=1)
        negative_mask[is_empty] = ~self._curated_positives[columns[is_empty]].toarray()
        return negative_mask

    def select_one_dnf(self, columns: Array) -> Array:
        """Select candidates with no term that is more frequent in positives than in the rest."""
        sizes = self._snapshot.positive_counts
        positive_counts = self._snapshot.positive_counts[columns, None]
        overlaps = self._count_overlaps(self._matrix, self._snapshot.positives[columns])
        candidate_counts = self._gene_count - positive_counts
        is_related = overlaps * candidate_counts > (sizes - overlaps) * positive_counts
        return self._select_unrelated(columns, self._matrix, is_related)

    def select_albneg(self, columns: Array) -> Array:
        """Select candidates curated in the branch, with no most specific term that co-occurs."""
        is_related = self._count_overlaps(self.curated_matrix, self._curated_positives[columns]) > 0
        is_in_branch = self._curated_in_branch[self._snapshot.branches[columns]]
        return self._select_unrelated(columns, self.most_specific_matrix, is_related) & is_in_branch

    def select_geneplexus(self, columns: Array) -> Array:
        """Select candidates in no term of GENEPLEXUS_SIZES that is enriched in positives."""
        sizes, (min_size, max_size) = self._snapshot.positive_counts, GENEPLEXUS_SIZES
        overlaps = self._count_overlaps(self._matrix, self._snapshot.positives[columns])
        min_overlaps = [_compute_min_overlaps(self._gene_count, size) for size in sizes[columns]]
        is_enriched = overlaps >= np.stack(min_overlaps)[:, np.minimum(sizes, max_size)]
        is_related = is_enriched & (sizes >= min_size) & (sizes <= max_size)
        return self._select_unrelated(columns, self._matrix, is_related)

    def _select_unrelated(self, columns: Array, matrix: Sparse, is_related: Array) -> Array:
        """Select candidates with no term in `matrix` that `is_related` (columns x terms) marks."""
        return (project_weights(matrix, is_related) == 0) & self.select_non_positives(columns)

    def _count_overlaps(self, matrix: Sparse, positives: Sparse) -> Array:
        return sum_rows(matrix, positives, np.ones(self._gene_count))

    @cached_property
    def _genes_of_terms(self) -> Sparse:
        """Terms x genes for all the ontology's terms, since a parent may be a root."""
        snapshot = self._snapshot
        return (
            snapshot.build_direct_matrix()[: self._gene_count] @ snapshot.ontology.ancestors
        ).T.tocsr()

    @cached_property
    def _curated_positives(self) -> Sparse:
        return self.curated_matrix.T.tocsr()

    @cached_property
    def _curated_in_branch(self) -> Array:
        branches = self._snapshot.branches
        return np.stack([self.curated_matrix @ (branches == branch) for branch in range(3)])


@cache
def _compute_min_overlaps(gene_count: int, positive_count: int) -> Array:
    """Return, by term size, the least overlap with a hypergeometric p < GENEPLEXUS_P_VALUE."""

    def compute_log_binomial(n: Array | int, k: Array) -> Array:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)  # -inf where k is impossible

    overlaps = np.arange(GENEPLEXUS_SIZES[1] + 2)
    sizes = np.minimum(overlaps[:-1, None], gene_count)
    log_counts = compute_log_binomial(gene_count - positive_count, sizes - overlaps)
    log_counts += compute_log_binomial(positive_count, overlaps)
    probabilities = np.exp(log_counts - compute_log_binomial(gene_count, sizes))
    return (probabilities[:, ::-1].cumsum(axis=1) >= GENEPLEXUS_P_VALUE).sum(axis=1)
