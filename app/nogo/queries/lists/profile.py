"""What is in a list of negatives: its largest tie, and its commonest terms."""

from typing import Annotated

import numpy as np

from nogo.arrays import Array, concatenate_row_indices, get_row_indices
from nogo.queries.base import Document
from nogo.queries.lists.negatives import ListMetadata, ListQuery, RankedList
from nogo.queries.records.term import select_most_specific
from nogo.queries.schemas import Doc, ListSize, Record, Term, describe_term
from nogo.release.release import Release
from nogo.store.ranking_format import ZERO_CODE

SHOWN_TERM_COUNT, CONSIDERED_TERM_COUNT = 6, 100
# A list is narrow if one tie is this share of it, or one term is this much commoner in it.
NARROW_TIE_SHARE, NARROW_EXCESS, MIN_NARROW_SIZE = 0.25, 0.5, 10


class Tie(Record):
    genes: Annotated[int, Doc("How many genes tie.")]
    known_only_as: Annotated[list[Term], Doc("Their most specific terms, if all have the same.")]


class CommonTerm(Term):
    genes: Annotated[int, Doc("How many of the list's genes have it.")]
    share: Annotated[float, Doc("The share of the list's genes that have it.")]
    background: Annotated[float, Doc("The share of all the organism's genes that have it.")]


class ProfileResult(ListMetadata):
    n: ListSize
    unknown_in_branch: Annotated[int, Doc("How many of the genes have no term of the branch.")]
    largest_tie: Annotated[Tie, Doc("The largest group of genes with the same score.")]
    commonest_terms: Annotated[list[CommonTerm], Doc("The terms most enriched in the list.")]
    narrow: Annotated[bool, Doc("Whether the genes are too alike to teach a classifier much.")]


class ProfileQuery(ListQuery[Document[ProfileResult]]):
    """Say what is in a list: its largest tie, and its commonest terms."""

    schema = ProfileResult

    def execute(self, release: Release) -> Document[ProfileResult]:
        ranked = self.select_negatives(release)
        return Document(profile_list(ranked), ranked.notes)


def profile_list(ranked: RankedList) -> ProfileResult:
    release, genes = ranked.release, ranked.ranking.genes
    assert ranked.column is not None
    is_known = release.genes.known[release.terms.branches[ranked.column]]
    tie, enriched_terms = _find_largest_tie(ranked), _find_enriched_terms(release, genes)
    is_narrow = tie["genes"] >= NARROW_TIE_SHARE * len(genes) or any(
        term["share"] - term["background"] >= NARROW_EXCESS for term in enriched_terms
    )
    return {
        **ranked.metadata,
        "n": len(genes),
        "unknown_in_branch": int((~is_known[genes]).sum()),
        "largest_tie": tie,
        "commonest_terms": enriched_terms,
        "narrow": is_narrow and len(genes) >= MIN_NARROW_SIZE,
    }


def _hash_term_sets(release: Release) -> Array:
    """Return a hash for each gene, which is equal for genes that have the same terms."""
    term_hashes = np.random.default_rng(0).integers(1, 2**62, len(release.terms.ids), np.uint64)
    return np.add.reduceat(term_hashes[release.matrix.indices], release.matrix.indptr[:-1])


def _find_largest_tie(ranked: RankedList) -> Tie:
    """Stored scores are rounded, so genes count as tied if they also have the same terms."""
    release, genes, codes = ranked.release, ranked.ranking.genes, ranked.ranking.codes
    if not len(genes):
        return {"genes": 0, "known_only_as": []}
    hashes = release.get_derived(_hash_term_sets)[genes]
    keys = np.where(codes == ZERO_CODE, np.uint64(0), hashes + codes)
    values, counts = np.unique(keys, return_counts=True)
    tied = np.flatnonzero(keys == values[counts.argmax()])
    have_same_terms = len(tied) > 1 and len(set(hashes[tied].tolist())) == 1
    shared_columns = get_row_indices(release.matrix, int(genes[tied[0]]))
    columns = select_most_specific(release, shared_columns).tolist() if have_same_terms else []
    return {"genes": len(tied), "known_only_as": [describe_term(release, c) for c in columns]}


def _find_enriched_terms(release: Release, genes: Array) -> list[CommonTerm]:
    """Return the terms whose share of `genes` most exceeds their share of all genes."""
    terms = release.terms
    counts = np.bincount(concatenate_row_indices(release.matrix, genes), minlength=len(terms.ids))
    shares, background = counts / max(len(genes), 1), terms.sizes / release.gene_count
    excess = shares - background
    columns = np.flatnonzero(excess > 0)
    columns = columns[np.argsort(-excess[columns], kind="stable")[:CONSIDERED_TERM_COUNT]]
    offsets, parents = release.parents.indptr, concatenate_row_indices(release.parents, columns)
    children = columns.repeat(offsets[columns + 1] - offsets[columns])
    children, parents = children[parents < len(counts)], parents[parents < len(counts)]
    # A term with hardly more genes than one of its children would only repeat it.
    redundant = set(parents[counts[children] >= 0.95 * counts[parents]].tolist())
    return [
        {
            **describe_term(release, column),
            "genes": int(counts[column]),
            "share": round(float(shares[column]), 4),
            "background": round(float(background[column]), 4),
        }
        for column in [c for c in columns.tolist() if c not in redundant][:SHOWN_TERM_COUNT]
    ]
