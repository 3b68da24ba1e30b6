"""The ontology as arrays: its live terms, their links and their former ids."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.go.vocabulary import ROOTS


@dataclass(frozen=True)
class Ontology:
    """Live terms in order of id. A term is its index in `ids`."""

    version: str
    ids: list[str]
    names: list[str]
    branches: Array
    definitions: list[str]
    synonyms: list[str]  # tab-separated
    parents: Sparse  # child x parent: is_a and part_of, within a branch
    ancestors: Sparse  # term x (itself and its ancestors)
    regulates: Sparse  # regulator x regulated
    aliases: dict[str, list[int]]  # an alt_id or a replaced id, and the terms that it means now
    obsolete: dict[str, list[str]]  # an id with no replacement, and GO's suggestions

    @cached_property
    def index(self) -> dict[str, int]:
        return {term: position for position, term in enumerate(self.ids)}

    @cached_property
    def roots(self) -> Array:
        return np.array([self.index[root] for root in ROOTS if root in self.index], np.int32)

    def resolve(self, term: str) -> list[int]:
        """Return the indices that the id `term` maps to: none if it is obsolete or unknown."""
        return [self.index[term]] if term in self.index else self.aliases.get(term, [])
