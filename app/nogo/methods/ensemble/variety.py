"""Keep any one family of genes, such as the olfactory receptors, from filling a ranking's top."""

from typing import TYPE_CHECKING

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.compiling import compile_kernel
from nogo.methods.interface import Model, count_safest_half

if TYPE_CHECKING:
    from nogo.go.snapshot import Snapshot

# The promise is 30%. A little less leaves room for the few genes that a user's list withholds.
CAP = 0.29
# The rule is for terms that at most this share of the genes have,
NARROW = 0.1
# and for lists from the first length up to the second, or up to a fifth of the genes.
SHORTEST, LONGEST = 100, 500


def fit_variety(snapshot: "Snapshot") -> Model:
    """The cap is for the widest narrow terms, since their descendants then keep to it too."""
    sizes, terms = snapshot.positive_counts, snapshot.terms
    is_narrow = (sizes <= NARROW * snapshot.matrix.shape[0]) & (sizes > CAP * SHORTEST)
    has_narrow_parent = snapshot.ontology.parents[terms][:, terms] @ is_narrow
    return {"cap": np.array(CAP), "capped": np.flatnonzero(is_narrow & ~has_narrow_parent)}


class Variety:
    def __init__(self, matrix: Sparse, model: Model) -> None:
        terms = matrix[:, model["capped"]].tocsr()
        self._arguments = (
            terms.indptr.astype(np.uint32),
            terms.indices.astype(np.uint32),
            terms.shape[1],
            float(model["cap"]),
            max(LONGEST, matrix.shape[0] // 5),
        )

    def reorder(self, genes: Array, totals: Array) -> None:
        for order, total in zip(genes, totals.tolist(), strict=True):
            _reorder(order[: count_safest_half(total)], *self._arguments)


@compile_kernel()
def _reorder(
    order: Array, starts: Array, terms: Array, width: int, share: float, longest: int
) -> None:
    """Walk down `order`, and put off each gene while one of its terms is at the cap."""
    counts = np.zeros(width, np.int32)
    waiting, blockers = np.empty(len(order), np.uint32), np.empty(len(order), np.uint32)
    placed = seen = queued = 0
    longest, cap = min(longest, len(order)), int(share * SHORTEST)
    while placed < longest:
        # The cap rises in steps, since each rise means another look at all who wait.
        until = min(longest, max(SHORTEST, placed + placed // 25 + 1))
        ahead, queued = queued, 0
        for turn in range(ahead + len(order) - seen):
            if turn < ahead:
                gene, blocker = waiting[turn], blockers[turn]
                is_open = placed < until and counts[blocker] < cap
            elif placed < until:
                gene, is_open = order[seen], True
                seen += 1
            else:
                break
            if is_open:
                for at in range(starts[gene], starts[gene + 1]):
                    if counts[terms[at]] >= cap:
                        blocker, is_open = terms[at], False
                        break
            if is_open:
                for at in range(starts[gene], starts[gene + 1]):
                    counts[terms[at]] += 1
                order[placed] = gene
                placed += 1
            else:
                waiting[queued], blockers[queued] = gene, blocker
                queued += 1
        # If nobody can be placed, give way as little as possible.
        cap = max(cap, int(share * placed)) if placed == until else cap + 1 + cap // 100
    order[placed : placed + queued] = waiting[:queued]
