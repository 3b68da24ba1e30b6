"""The label, target, weight and risk of some genes for some terms of one release."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from nogo.arrays import Array, Sparse, get_row_indices
from nogo.labelling.denials import curated_negatives
from nogo.labelling.places import Places
from nogo.methods.interface import count_safest_half
from nogo.validation.risk import compute_all_risks
from nogo.validation.targets import MAX_TARGET, compute_soft_targets

# What a cell is. Its label and its weight follow from that.
UNKNOWN, CANDIDATE, SAFE, DENIED, POSITIVE, UNCOUNTED = range(6)
LABELS = np.array([0, 0, -1, -1, 1, 0], np.int8)
WEIGHTS = np.array([0, 1, 1, 1, 1, 0], np.float32)
# A positive that does not count has no weight, but must not hold its children's targets down.
KNOWN_TARGETS = {DENIED: 0, POSITIVE: 1, UNCOUNTED: MAX_TARGET}


@dataclass
class Cells:
    """Terms x genes. The terms that were asked for come first, and then their ancestors."""

    kind: Array
    risk: Array
    target: Array


def cells_of(places: Places, counted: Sparse, columns: Array, genes: Array) -> Cells:
    """`counted` has the positives that count. No column or gene may come twice.

    A target is cut to those of the term's parents, so it takes every ancestor's ranking. In
    return, it is the same whichever other terms are asked for.
    """
    release, ancestors = places.release, places.release.ancestors
    above = np.unique(ancestors[columns].indices)
    needed = np.append(columns, np.setdiff1d(above[above < release.summary.terms], columns))
    slots = dict(zip(needed.tolist(), range(len(needed)), strict=True))
    # By size, so that neighbours share their risks. No term is larger than its parent.
    order = np.lexsort((np.diff(ancestors.indptr)[needed], -release.terms.sizes[needed]))
    parents_first = needed[order].tolist()
    by_place = lru_cache(8)(partial(_by_place, places.method, places.genes))
    denied, parents, positives = curated_negatives(release), release.parents, release.positives
    # Genes that were not asked for share a spare place at the end of each row.
    width, own = len(genes) + 1, np.full(denied.shape[1], len(genes))
    own[genes] = np.arange(len(genes))
    kinds, risk = (np.empty((len(columns), width), each) for each in (np.uint8, np.float32))
    targets = np.zeros((len(needed), width), np.float32)
    usual = np.append(np.where(genes < release.gene_count, CANDIDATE, UNKNOWN), UNKNOWN).astype(
        np.uint8
    )

    for column, ranked in zip(parents_first, places.orders(parents_first), strict=True):
        slot, at = slots[column], own.take(ranked)
        risk_at, target_at = by_place(len(ranked))
        known = {
            kind: own[get_row_indices(pairs, column)]
            for kind, pairs in ((DENIED, denied), (UNCOUNTED, positives), (POSITIVE, counted))
        }
        target = targets[slot]
        target[at] = target_at
        for kind, some in known.items():
            target[some] = KNOWN_TARGETS[kind]
        for parent in get_row_indices(parents, column).tolist():
            if parent in slots:
                np.minimum(target, targets[slots[parent]], out=target)
        if slot < len(columns):
            risk[slot], kinds[slot] = np.nan, usual
            risk[slot][at] = risk_at
            for kind, some in ({SAFE: at[: count_safest_half(len(at))]} | known).items():
                kinds[slot][some] = kind
    return Cells(kinds[:, :-1], risk[:, :-1], targets[:, :-1])


def _by_place(method: str, genes: int, total: int) -> tuple[Array, Array]:
    """Risks and targets."""
    risk = compute_all_risks(method, genes - total, genes).astype(np.float32)
    return risk, compute_soft_targets(risk, genes - total, genes)
