"""Features from other species: what a gene's relatives there have, and which terms go together."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from nogo.arrays import Array, Sparse, build_boolean_csr
from nogo.methods.ensemble.columns import moments, relative
from nogo.methods.ensemble.signals import Neighbours, mixed, of_terms
from nogo.methods.ensemble.weighting import averaging, scaled, squared, take
from nogo.methods.interface import Model
from nogo.methods.kernels import multiply_dense, transpose_dense
from nogo.methods.snob import Snob

OF_PAIRS = dict.fromkeys(
    ("borrowed snob", "borrowed snob, standardised", "borrowed snob, mixed",
     "borrowed snob of the family", "links with the term", "share of links with the term",
     "family's links with the term", "terms that go together",
     "terms that go together, of the family", "links with related terms",
     "likeness to the positives' links"),
    "other species",
)  # fmt: skip
OF_GENES = dict.fromkeys(("trust", "terms of the links"), "other species")
# A positive stands for its best links, if they are at least this good.
LEAST_TRUST = 0.3


class Borrowed:
    """The lenders' genes are pooled. Their terms are the borrower's columns, and then others."""

    def __init__(self, model: Model, family: Neighbours, mean_over_terms: Sparse) -> None:
        self._family, self._mean_over_terms = family, mean_over_terms
        self._columns = mean_over_terms.shape[1]
        self._lent = build_boolean_csr(
            model["lent starts"], model["lent terms"], int(model["lent width"])
        )
        self._having = self._lent.T.tocsr()[: self._columns]
        self._snob = Snob(self._lent, {})

        links = take(model, "links")
        self._trust = links.max(axis=1).toarray().reshape(-1, 1)
        best = scaled(links, rows=1 / np.maximum(self._trust[:, 0], 1e-6)) > 0.95
        self._best = best.multiply(links > LEAST_TRUST).tocsr()
        self._linked = np.unique(links.indices)  # only these need scores
        self._summed = squared(links[:, self._linked].tocsr())
        self._mean = averaging(squared(self._summed))
        self._over_lent_terms = averaging(self._lent[self._linked])
        self._counts = np.diff(self._over_lent_terms.indptr).astype(np.float32)[:, None]
        studied = multiply_dense(self._mean, np.log(self._counts / self._counts.mean()))
        self.of_genes = {"trust": 3 * self._trust, "terms of the links": 2 * self._trust * studied}

    def __call__(
        self, positives: Sparse, columns: Array, snob: Array, log_snob: Array, related: Array
    ) -> Iterator[tuple[str, Array]]:
        """`snob` is the borrower's own, and `related` weighs terms by likeness to the set's."""
        family, trust = self._family, self._trust
        having = of_terms(self._having, columns)
        stand_ins = (positives @ self._best).tocsr()
        together = self._conditionals((stand_ins + sparse.csr_array(having.T > 0)).tocsr())
        theirs = relative(multiply_dense(self._over_lent_terms, together))
        logs = np.log(theirs + np.float32(0.002))
        mean, deviation = moments(logs)
        centred = 2 * trust * multiply_dense(self._mean, logs - mean)
        yield "borrowed snob", centred
        yield "borrowed snob, standardised", centred / (deviation + np.float32(1e-3))
        summed = relative(multiply_dense(self._summed, theirs))
        yield "borrowed snob of the family", mixed(family(summed), summed, 0.1)
        yield "borrowed snob, mixed", mixed(summed, snob, 0.3) - log_snob

        having = having[self._linked]
        with_term = multiply_dense(self._summed, having)
        yield "share of links with the term", 4 * trust * multiply_dense(self._mean, having)
        yield "family's links with the term", np.log1p(5 * relative(family(with_term)))
        yield "links with the term", np.log1p(relative(with_term))

        # These need no links, so they also serve a table of genes that have no names.
        own = relative(multiply_dense(self._mean_over_terms, together[: self._columns]))
        is_known = together.any(axis=0)
        yield "terms that go together", np.log(own + np.float32(0.01)) * is_known
        yield "terms that go together, of the family", mixed(family(own), own, 0.1) * is_known

        weights = np.zeros_like(together)
        weights[: self._columns] = related * self._snob.gene_counts[: self._columns, None] ** -0.75
        near = multiply_dense(self._over_lent_terms, weights) * self._counts**0.5
        yield "links with related terms", np.log1p(5 * relative(multiply_dense(self._summed, near)))
        alike = multiply_dense(self._over_lent_terms, self._conditionals(stand_ins))
        alike = relative(multiply_dense(self._summed, alike))
        yield "likeness to the positives' links", mixed(alike, snob, 0.3) - log_snob

    def _conditionals(self, sets: Sparse) -> Array:
        """Terms x sets."""
        return transpose_dense(self._snob.compute_conditionals(sets))
