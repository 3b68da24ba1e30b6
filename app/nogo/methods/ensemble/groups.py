"""Which network ranks an organism: always one that never saw its later annotations.

There is one network for each group, fitted on the other groups' holdouts. The mammals are
one group, since annotations flow between them.
"""

from dataclasses import dataclass

import numpy as np

from nogo.go.organisms import ALL_ORGANISMS
from nogo.go.snapshot import Snapshot


@dataclass(frozen=True)
class Group:
    organisms: tuple[str, ...]
    hallmarks: tuple[str, ...]  # textbook traits, in each branch, that the other groups lack


GROUPS = {
    # Adaptive immunity, lymphocyte activation, MHC complexes, cytokines.
    "mammals": Group(
        ("human", "mouse", "rat"), ("GO:0002250", "GO:0046649", "GO:0042611", "GO:0005125")
    ),
    # The fungal wall and its making, the bud, glucanosyltransferases.
    "yeast": Group(("yeast",), ("GO:0009277", "GO:0031505", "GO:0005933", "GO:0042123")),
    # Larval development, dense bodies, the cuticle.
    "worm": Group(("worm",), ("GO:0002119", "GO:0055120", "GO:0042302")),
    # Plastids, photosynthesis, auxin, pectinesterases.
    "arabidopsis": Group(
        ("arabidopsis",), ("GO:0009536", "GO:0015979", "GO:0009733", "GO:0030599")
    ),
}


def group_of(snapshot: Snapshot) -> str:
    """By taxon. Failing that by resemblance, since a table with no taxon may well be human."""
    for name, group in GROUPS.items():
        if any(
            {*each.taxa} & {*snapshot.taxa}
            for each in ALL_ORGANISMS
            if each.name in group.organisms
        ):
            return name
    terms = np.array(snapshot.term_ids)
    return max(
        GROUPS,
        key=lambda name: snapshot.positive_counts[np.isin(terms, GROUPS[name].hallmarks)].sum(),
    )
