"""The gold standard of gene pairs of Myers et al. 2006."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from nogo.arrays import Array
from nogo.build.extraction import extract_genes
from nogo.errors import InputError
from nogo.go.snapshot import Snapshot
from nogo.go.vocabulary import BRANCHES
from nogo.output.lists import format_gene_names

BLOCK_SIZE = 256


class GoldStandard:
    """A pair is +1 if it shares a specific term, -1 if it shares no broad one, and else 0."""

    def __init__(
        self, snapshot: Snapshot, is_specific: Array, is_broad: Array, process_column: int | None
    ) -> None:
        """The masks are over the ontology's terms. `process_column` keeps one process's pairs."""
        specific_columns = np.flatnonzero(is_specific[snapshot.terms])
        broad_columns = np.flatnonzero(is_broad[snapshot.terms])
        if not (len(specific_columns) and len(broad_columns)):
            raise InputError(
                "At least one specific term and one broad term must have genes, got "
                f"{len(specific_columns):,} and {len(broad_columns):,}."
            )
        branch_counts = np.bincount(snapshot.branches[specific_columns], minlength=3)
        if np.count_nonzero(branch_counts) > 1:
            counts = ", ".join(map("{} {}".format, branch_counts, BRANCHES))
            raise InputError(f"The specific terms must be of one branch, got {counts}.")
        terms, matrix = snapshot.terms[specific_columns], snapshot.matrix
        self.snapshot = snapshot
        # A process is a specific term that has no specific ancestor.
        is_process = snapshot.ontology.ancestors[terms][:, terms].sum(axis=1) == 1
        self.process_columns = specific_columns[is_process]
        self.process_matrix = matrix[:, self.process_columns].tocsr()
        self._broad_matrix = matrix[:, broad_columns].tocsr()
        self._is_in_branch = snapshot.known_in_branch[branch_counts.argmax()]
        self.is_selected = np.ones(matrix.shape[0], bool)
        if process_column is not None:
            self.is_selected = snapshot.positives[[process_column]].toarray()[0]

    @cached_property
    def degrees(self) -> Array:
        """(Positive, negative) x genes: the number of pairs with that label that a gene is in."""
        blocks = (labels for _, labels in self._iter_label_blocks())
        return np.hstack([[(block == sign).sum(axis=1) for sign in (1, -1)] for block in blocks])

    @property
    def pair_counts(self) -> list[int]:
        """The numbers of positive and of negative pairs."""
        return (self.degrees.sum(axis=1) // 2).tolist()

    def label_pairs(self, a: Array, b: Array) -> Array:
        """Return the label of each pair of distinct gene indices (`a[i]`, `b[i]`)."""
        shares_process, shares_broad = (
            np.diff(matrix[a].multiply(matrix[b]).tocsr().indptr) > 0
            for matrix in (self.process_matrix, self._broad_matrix)
        )
        return self._assign_labels(a, b, shares_process, shares_broad)

    def iter_tsv_chunks(self, id_type: str) -> Iterator[bytes]:
        """Yield every labelled pair once, with genes named by `id_type`: "symbol" or "id"."""
        names = format_gene_names(extract_genes(self.snapshot), id_type)
        line_endings = np.stack([names + b"\t-1\n", names + b"\t1\n"])
        yield b"gene_a\tgene_b\tlabel\n"
        for genes, block in self._iter_label_blocks():
            for gene, labels in zip(genes, block, strict=True):
                partners = gene + np.flatnonzero(labels[gene:])
                endings = line_endings[(labels[partners] > 0).astype(int), partners]
                yield (names[gene] + b"\t").join([b"", *endings.tolist()])

    def _iter_label_blocks(self) -> Iterator[tuple[Array, Array]]:
        """Yield BLOCK_SIZE gene indices at a time, with their labels as block x all genes."""
        broad = self._broad_matrix.astype(np.float32).toarray()
        all_genes, transposed = np.arange(len(broad)), self.process_matrix.T.tocsr()
        for start in range(0, len(all_genes), BLOCK_SIZE):
            genes = all_genes[start : start + BLOCK_SIZE]
            shares_process = (self.process_matrix[genes] @ transposed).toarray()
            shares_broad = broad[genes] @ broad.T > 0
            labels = self._assign_labels(genes[:, None], all_genes, shares_process, shares_broad)
            labels[np.arange(len(genes)), genes] = 0
            yield genes, labels

    def _assign_labels(
        self, a: Array, b: Array, shares_process: Array, shares_broad: Array
    ) -> Array:
        is_selected, is_in_branch = self.is_selected, self._is_in_branch
        is_positive = shares_process & is_selected[a] & is_selected[b]
        is_unrelated = ~shares_process & ~shares_broad & is_in_branch[a] & is_in_branch[b]
        return is_positive.astype(np.int8) - (is_unrelated & (is_selected[a] | is_selected[b]))
