"""The network's inputs: features of a set and a gene together, of the gene, and of the set."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from nogo.arrays import Array, Sparse, count_column_entries
from nogo.go.vocabulary import BRANCHES
from nogo.methods.ensemble import borrowing
from nogo.methods.ensemble.columns import moments, relative
from nogo.methods.ensemble.signals import (
    Neighbours,
    dense,
    log_ratio,
    mixed,
    of_terms,
    standardised,
)
from nogo.methods.ensemble.weighting import averaging, scaled, take
from nogo.methods.interface import NO_TERM, Model
from nogo.methods.kernels import multiply_dense, transpose_dense
from nogo.methods.snob import Snob

# Each feature's name, under which a model keeps its weights, and its group.
OF_PAIRS = {
    "snob": "SNOB",
    "snob, standardised": "SNOB",
    "shared with/from ids": "shared evidence and names",
    "shared references": "shared evidence and names",
    "shared name words": "shared evidence and names",
    "broad kernel": "kernels",
    "sharp kernel": "kernels",
    "snob of the family": "scores of similar genes",
    "snob of the same papers": "scores of similar genes",
    "snob of the same terms": "scores of similar genes",
    "log snob of the family": "scores of similar genes",
    "sharp kernel of the family": "scores of similar genes",
    "relatives": "related terms",
    "relatives, of the family": "related terms",
    "relatives, by kernel": "related terms",
    "alike texts": "terms' text",
    "alike texts, of the family": "terms' text",
    "alike texts, by kernel": "terms' text",
    "words of the term": "terms' text",
    "terms in the branch": "what is known of the gene",
    "snob of the direct terms": "SNOB",
    "snob of the direct terms, flattened": "SNOB",
} | borrowing.OF_PAIRS
_OWN = dict.fromkeys(
    ("curated rows", "references", "with/from ids", "name words", "direct terms", "terms",
     "BP terms", "MF terms", "CC terms", "terms of nearby genes", "terms of the family"),
    "what is known of the gene",
)  # fmt: skip
OF_GENES = _OWN | borrowing.OF_GENES
# The rows of a model's `counts`.
COUNTS = ("curated rows", "references", "with/from ids", "name words", "direct terms")
# The matrices of a model that have a row for each gene.
BY_GENE = ("with", "references", "names", "direct", "gene words", "landmarks", "links")
OF_SETS = dict.fromkeys(
    ("1", "size", "snob's spread", "kernel's spread", "BP", "MF", "CC"), "the set"
)


class Features:
    def __init__(self, matrix: Sparse, model: Model) -> None:
        self._snob = Snob(matrix, {})
        self._sizes, self._counts = self._snob.gene_counts, self._snob.term_counts
        self._mean_over_terms = averaging(matrix)
        self._evidence = [take(model, name) for name in ("with", "references", "names")]
        self._token_weights = [
            count_column_entries(view).astype(np.float32) ** -0.5 for view in self._evidence
        ]
        self._family = Neighbours(sparse.hstack([self._evidence[0], self._evidence[2]], "csr"))
        self._papers, self._peers = Neighbours(self._evidence[1]), Neighbours(take(model, "direct"))
        self._mean_over_direct_terms = averaging(take(model, "direct") != 0)
        self._relatives, self._texts = take(model, "relatives"), take(model, "term texts")
        self._term_words, self._gene_words = take(model, "term words"), take(model, "gene words")

        self._landmarks = take(model, "landmarks")
        self._landmarks_of_terms = scaled(
            self._landmarks.T.tocsr() @ matrix, columns=1 / self._sizes
        )
        mass = self._landmarks.sum(axis=0) + 1
        # Dividing by the genes nearby turns a density of positives into their local share.
        self._sharp, self._broad = (
            scaled(kernel, rows=1 / (kernel @ mass))
            for kernel in (take(model, "sharp"), take(model, "broad"))
        )

        self._branches = model["branches"]
        of_genes = dict(zip(COUNTS, np.log1p(model["counts"]), strict=True))
        for branch, name in enumerate(BRANCHES):
            in_branch = (self._branches == branch).astype(np.float32)
            of_genes[f"{name} terms"] = np.log1p(matrix @ in_branch)
        log_counts = np.log(self._counts / self._counts.mean())[:, None]
        of_genes["terms"] = log_counts
        of_genes["terms of nearby genes"] = Neighbours(self._landmarks)(log_counts)
        of_genes["terms of the family"] = self._family(log_counts)
        table = np.column_stack([of_genes[name] for name in _OWN])
        self._borrowed = None
        lent = np.zeros((len(table), len(borrowing.OF_GENES)), np.float32)
        if "lent terms" in model:
            self._borrowed = borrowing.Borrowed(model, self._family, self._mean_over_terms)
            lent = np.hstack([self._borrowed.of_genes[name] for name in borrowing.OF_GENES])
        self.of_genes = np.hstack([standardised(table.astype(np.float32, order="C")), lent]).T
        # Without a lender, the borrowed features are zero, and are left out.
        self.of_pairs = [n for n in OF_PAIRS if self._borrowed or n not in borrowing.OF_PAIRS]
        by_branch = self.of_genes[[list(OF_GENES).index(f"{name} terms") for name in BRANCHES]]
        self._in_branch = np.pad(by_branch, ((0, 1), (0, 0)))  # the last is for no term

    def __call__(self, positives: Sparse, columns: Array) -> tuple[Array, Array]:
        """`of_pairs` x genes x sets, and OF_SETS x sets."""
        pairs = np.empty((len(self.of_pairs), *positives.shape[::-1]), np.float32)
        by_name = dict(zip(self.of_pairs, pairs, strict=True))
        branches = np.where(columns == NO_TERM, 3, self._branches[columns])
        for name, values in self._of_pairs(positives, columns, branches):
            by_name[name][:] = values
        of_sets = {
            "1": np.ones(len(columns)),
            "size": np.log(np.diff(positives.indptr)) / 2 - 1.5,
            "snob's spread": moments(by_name["snob"])[1] - 1,
            "kernel's spread": moments(by_name["sharp kernel"])[1] - 1,
        } | {name: branches == branch for branch, name in enumerate(BRANCHES)}
        return pairs, np.array([of_sets[name] for name in OF_SETS], np.float32)

    def _of_pairs(
        self, positives: Sparse, columns: Array, branches: Array
    ) -> Iterator[tuple[str, Array]]:
        """Most are the logarithm of a gene's value over the mean gene's."""
        family = self._family
        conditionals = transpose_dense(self._snob.compute_conditionals(positives))
        snob = relative(multiply_dense(self._mean_over_terms, conditionals))
        direct = self._mean_over_direct_terms
        yield "snob of the direct terms", log_ratio(multiply_dense(direct, conditionals), 0.002)
        flattened = multiply_dense(direct, np.sqrt(conditionals))
        yield "snob of the direct terms, flattened", log_ratio(flattened, 0.01)
        log_snob = np.log(snob + np.float32(0.002))
        yield "snob", log_snob
        yield "snob, standardised", standardised(log_snob)
        for tokens, view, weights in zip(
            ("with/from ids", "references", "name words"),
            self._evidence,
            self._token_weights,
            strict=True,
        ):
            shared = multiply_dense(view, dense(positives @ view, weights))
            yield f"shared {tokens}", log_ratio(shared, 0.05)

        near = dense(positives @ self._landmarks)
        yield "broad kernel", log_ratio(self._by_kernel(self._broad, near), 0.02)
        sharp = relative(self._by_kernel(self._sharp, near))
        yield "sharp kernel", np.log(sharp + np.float32(0.02))

        yield "snob of the family", mixed(family(snob), snob, 0.3)
        yield "snob of the same papers", mixed(self._papers(snob), snob, 0.3)
        yield "snob of the same terms", mixed(self._peers(snob), snob, 0.1)
        yield "log snob of the family", family(log_snob)
        yield "sharp kernel of the family", mixed(family(sharp), sharp, 0.1)

        # Terms like the set's own lend it their genes, which helps most where it has few. With
        # no term, all of this is zero.
        relatives = of_terms(self._relatives, columns, self._sizes**-0.5)
        alike = multiply_dense(self._texts, of_terms(self._texts, columns))
        alike[columns, np.arange(len(columns))] = 0
        alike *= alike * alike
        for name, terms, by_count in (
            ("relatives", relatives, self._counts),
            ("alike texts", alike, self._counts**0.5),
        ):
            having = multiply_dense(self._mean_over_terms, terms * self._sizes[:, None] ** -0.5)
            having = relative(np.multiply(having, by_count[:, None], out=having))
            yield name, np.log(having + np.float32(0.01))
            yield f"{name}, of the family", mixed(family(having), having, 0.1)
            nearby = self._by_kernel(self._sharp, multiply_dense(self._landmarks_of_terms, terms))
            yield f"{name}, by kernel", log_ratio(nearby, 0.02)
        words = multiply_dense(self._gene_words, of_terms(self._term_words, columns))
        yield "words of the term", log_ratio(words, 0.02)
        yield "terms in the branch", self._in_branch[branches].T
        if self._borrowed:
            related = of_terms(self._relatives, columns) + 6 * alike
            yield from self._borrowed(positives, columns, snob, log_snob, related)

    def _by_kernel(self, kernel: Sparse, at_landmarks: Array) -> Array:
        return multiply_dense(self._landmarks, multiply_dense(kernel, at_landmarks))
