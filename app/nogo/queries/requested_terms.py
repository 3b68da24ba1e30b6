"""Resolve the caller's terms. Each keeps its index, whether or not it can be used."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from nogo.arrays import Array, Sparse
from nogo.errors import InputError
from nogo.queries.schemas import describe_term
from nogo.release.release import Release
from nogo.resolution.genes.lists import format_name_lists
from nogo.resolution.terms.ids import get_term_name, look_up_term

STATUS_LABELS = {
    "absent": "Terms that no gene has",
    "root": "Roots, which have no negatives",
    "obsolete": "Obsolete terms",
    "split": "Terms that were split",
    "unknown": "Unknown terms",
}


@dataclass(frozen=True)
class RequestedTerms:
    table: dict[str, list[Any]]  # input, id, name, branch and status
    columns: Array  # releases x terms: the term's column in the release, or -1

    @property
    def notes(self) -> list[str]:
        inputs, statuses = self.table["input"], np.array(self.table["status"])
        masks = {label: statuses == status for status, label in STATUS_LABELS.items()}
        is_partly_absent = (self.columns < 0).any(axis=0) & (self.columns >= 0).any(axis=0)
        masks["Terms with weight 0 in the organisms that lack them"] = is_partly_absent
        return format_name_lists(
            {label: list(compress(inputs, mask)) for label, mask in masks.items()}
        )

    def count_positives(self, positives: Sequence[Sparse]) -> Array:
        """Return each term's count, summed over the releases' columns x genes `positives`."""
        counts = [np.append(np.diff(matrix.indptr), 0) for matrix in positives]
        return np.sum(list(map(np.take, counts, self.columns)), axis=0)

    def select(self, mask: Array) -> "RequestedTerms":
        table = {name: list(compress(values, mask)) for name, values in self.table.items()}
        return RequestedTerms(table, self.columns[:, mask])


def resolve_terms(releases: Sequence[Release], inputs: list[str]) -> RequestedTerms:
    """Raise InputError unless some release ranks one of `inputs`."""
    lookups = [[look_up_term(release, text) for text in inputs] for release in releases]
    table: dict[str, list[Any]] = {
        "input": inputs,
        "id": [],
        "name": [],
        "branch": [],
        "status": [],
    }
    for by_release in zip(*lookups, strict=True):
        priorities = [(status == "matched", term is not None) for term, status in by_release]
        best = priorities.index(max(priorities))
        release, (term, status) = releases[best], by_release[best]
        if status == "matched":
            record = dict(describe_term(release, release.terms.column_by_id[term or ""]))
        else:
            record = {"id": term, "name": get_term_name(release, term), "branch": None}
        for key, value in (record | {"status": status}).items():
            table[key].append(value)
    columns = [
        [release.terms.column_by_id.get(term or "", -1) for term, _ in by_term]
        for release, by_term in zip(releases, lookups, strict=True)
    ]
    terms = RequestedTerms(table, np.array(columns, int))
    if "matched" not in table["status"]:
        problem = f"`terms` has no GO id that a gene has, such as {releases[0].terms.ids[0]}."
        raise InputError(" ".join([problem, *terms.notes]))
    return terms
