"""A temporal holdout: the terms that the candidates of one release gain in a later one."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from nogo.arrays import Array, Sparse, build_boolean_matrix
from nogo.errors import InputError
from nogo.go.ontology import Ontology
from nogo.go.snapshot import IS_POSITIVE, Snapshot

HEADLINE_SIZE_RANGE = (3, 300)
MIN_SHARED_GENE_FRACTION = 0.5
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Holdout:
    """Gene and column indices are those of the earlier release."""

    positives: Sparse  # columns x genes
    gained: Sparse  # columns x genes: the candidates that are false negatives if selected
    is_retained: Array  # by gene: whether the later file has it, so that a gain can be observed
    is_live: Array  # by column: whether the later ontology has the term under the same id
    branches: Array

    @cached_property
    def gene_count(self) -> int:
        return int(self.is_retained.sum())

    @cached_property
    def positive_counts(self) -> Array:
        return np.diff(self.positives.indptr)

    @cached_property
    def gain_counts(self) -> Array:
        return np.diff(self.gained.indptr)

    @cached_property
    def candidate_counts(self) -> Array:
        return self.gene_count - self.positives @ self.is_retained.astype(np.int64)

    @cached_property
    def validated_columns(self) -> Array:
        """The columns with at least one gain, and so with an error curve."""
        return np.flatnonzero(self.gain_counts)

    @cached_property
    def headline_columns(self) -> Array:
        """The validated columns whose positive count is within HEADLINE_SIZE_RANGE."""
        min_size, max_size = HEADLINE_SIZE_RANGE
        is_in_range = (self.positive_counts >= min_size) & (self.positive_counts <= max_size)
        return np.flatnonzero((self.gain_counts > 0) & is_in_range)

    @cached_property
    def gene_weights(self) -> Array:
        """By gene: the number of headline terms that it gained, scaled to a mean of 1."""
        gains = np.bincount(
            self.gained[self.headline_columns].indices, minlength=len(self.is_retained)
        )
        return gains * (self.gene_count / max(gains.sum(), 1))


def compare_releases(
    earlier: Snapshot,
    later: Snapshot,
    *,
    evidence: pl.Expr = IS_POSITIVE,
    paper_count: bool = False,
) -> Holdout:
    """Find the candidates of `earlier` that gain each term from `later` rows matching `evidence`.

    `paper_count` also counts the gains that are caused by edits to the ontology alone.
    """
    _check_date_order(earlier, later)
    gene_count = earlier.matrix.shape[0]
    matches = _match_genes(earlier.genes.head(gene_count), later.genes)
    is_retained = np.diff(matches.indptr) > 0
    if is_retained.sum() < MIN_SHARED_GENE_FRACTION * gene_count:
        raise InputError(
            f"Only {is_retained.sum():,} of the {gene_count:,} genes in {earlier.report.path} are "
            f"also in {later.report.path}, which is too few for a holdout. Use two releases of one "
            "organism with the same type of gene id, or build without an earlier release."
        )
    ontology = later.ontology
    term_mapping = _map_terms(earlier.ontology, ontology)
    later_matrix = matches @ (later.build_direct_matrix(evidence) @ ontology.ancestors)
    if paper_count:
        is_live = np.diff(term_mapping[earlier.terms].indptr) > 0
    else:
        is_live = np.array([term in ontology.index for term in earlier.term_ids])
        implied = earlier.build_direct_matrix()[:gene_count] @ term_mapping @ ontology.ancestors
        later_matrix = later_matrix > implied
    column_mapping = term_mapping[earlier.terms].multiply(is_live[:, None]).tocsr()
    gained = ((column_mapping @ later_matrix.T) > earlier.positives).tocsr()
    gained.sort_indices()
    return Holdout(earlier.positives, gained, is_retained, is_live, earlier.branches)


def _check_date_order(earlier: Snapshot, later: Snapshot) -> None:
    dates = {
        "annotations are": (earlier.date or "", later.date or ""),
        "ontology is": (earlier.ontology.version, later.ontology.version),
    }
    for subject, (earlier_date, later_date) in dates.items():
        if earlier_date > later_date and all(map(ISO_DATE.fullmatch, (earlier_date, later_date))):
            raise InputError(
                f"The earlier {subject} dated {earlier_date}, after the later release's "
                f"{later_date}. Swap the two releases."
            )


def _map_terms(earlier: Ontology, later: Ontology) -> Sparse:
    """Return a boolean earlier x later matrix of the terms to which each earlier id resolves."""
    pairs = [(old, new) for old, term in enumerate(earlier.ids) for new in later.resolve(term)]
    old, new = np.array(pairs, np.int32).reshape(-1, 2).T
    return build_boolean_matrix(old, new, (len(earlier.ids), len(later.ids)))


def _match_genes(earlier: pl.DataFrame, later: pl.DataFrame) -> Sparse:
    """Return a boolean earlier x later matrix of matches by id or locus code, or else by symbol."""

    def select_keys(genes: pl.DataFrame) -> pl.DataFrame:
        return genes.select("gene", key=pl.concat_list("ids", "locus")).explode("key").drop_nulls()

    earlier_genes, later_genes = earlier.with_row_index("gene"), later.with_row_index("gene")
    by_id = select_keys(earlier_genes).join(select_keys(later_genes), on="key")
    unmatched = earlier_genes.filter(pl.col("locus").is_null()).join(by_id, on="gene", how="anti")
    by_symbol = unmatched.filter(pl.col("symbol") != "-").join(later_genes, on="symbol")
    pairs = pl.concat(frame.select("gene", "gene_right") for frame in (by_id, by_symbol)).to_numpy()
    return build_boolean_matrix(
        pairs[:, 0], pairs[:, 1], (earlier_genes.height, later_genes.height)
    )
