"""What the releases say of pairs of a gene and a term, a batch of pairs at a time."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from nogo.arrays import Array
from nogo.go.vocabulary import ROOTS
from nogo.labelling.denials import curated_negatives
from nogo.labelling.places import Places
from nogo.limits import check_limit
from nogo.methods.interface import count_safest_half
from nogo.release.release import Release
from nogo.resolution.genes import id_types
from nogo.resolution.genes.joint_index import JointIndex
from nogo.resolution.genes.lists import resolve_names
from nogo.resolution.terms.ids import look_up_term
from nogo.validation.risk import compute_risks, get_risk_class
from nogo.validation.targets import LIKELY_FRACTION

Verdict = Literal[
    "safe", "uncertain", "likely", "annotated positive", "curated NOT",
    "unannotated gene", "unknown gene", "ambiguous gene", "absent term", "unknown term",
]  # fmt: skip
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
SAFE, UNCERTAIN, LIKELY, POSITIVE, DENIED = range(5)
# Of these, nothing is known.
UNANNOTATED, UNKNOWN_GENE, AMBIGUOUS_GENE, ABSENT_TERM, UNKNOWN_TERM = range(5, 10)


def unjudged(counts: dict[str, int]) -> list[str]:
    """A note on the pairs of which nothing is known, from the number with each verdict."""
    causes = {name: counts[name] for name in VERDICTS[UNANNOTATED:] if counts.get(name)}
    each = ", ".join(f"{name} {count:,}" for name, count in causes.items())
    total = f"{sum(causes.values()):,} of {sum(counts.values()):,}"
    return [f"Nothing is known of {total} pairs: {each}."] if causes else []


class Judge:
    """Each name is looked up once, and each ranking is read once and kept."""

    def __init__(self, organisms: JointIndex, method: str | None, max_terms: float) -> None:
        self.organisms = organisms
        self._rankings = {
            r: Rankings(r, r.resolve_method(method), max_terms) for r in organisms.releases
        }
        self.methods = list(dict.fromkeys(ranks.method for ranks in self._rankings.values()))
        self._genes: dict[str, int] = {}

    def genes(self, names: list[str]) -> Array:
        """By name: its gene in the organisms' index, or ~ the verdict that it has none."""
        new = [name for name in names if name not in self._genes]
        genes, statuses = resolve_names(self.organisms.index, new)
        unresolved = np.where(statuses == "ambiguous", ~AMBIGUOUS_GENE, ~UNKNOWN_GENE)
        self._genes.update(zip(new, np.where(genes >= 0, genes, unresolved).tolist(), strict=True))
        return np.array([self._genes[name] for name in names], int)

    def find_gene_mismatch(self) -> str | None:
        """Return a description of the names so far if none of them is a gene's, or else None."""
        if any(gene != ~UNKNOWN_GENE for gene in self._genes.values()):
            return None
        index, names = self.organisms.index, list(self._genes)
        return (
            f"has no gene of {index.source}, such as {index.genes.symbols[0]}, among names such "
            f"as {names[0][:40]!r}. {id_types.describe_unknown_ids(names, index)}"
        )

    def verdicts(self, genes: Array, terms: Array, names: list[str]) -> tuple[Array, Array]:
        """By pair, its verdict and its risk. `terms` are positions in `names`."""
        verdicts, risk = (~genes).astype(np.int8), np.full(len(genes), np.nan)
        for release, at, own in self.organisms.split_by_release(genes):
            if len(at):
                rankings = self._rankings[release]
                columns = rankings.columns(names)[terms[at]]
                verdicts[at], ranked = ~columns, columns >= 0
                verdicts[at[ranked]], risk[at[ranked]] = rankings.judge(
                    own[ranked], columns[ranked]
                )
                if not ranked.all():
                    verdicts[at[_find_known_roots(release, own, terms[at], names)]] = POSITIVE
        return verdicts, risk


def _find_known_roots(release: Release, genes: Array, terms: Array, names: list[str]) -> Array:
    """Return a mask of the pairs whose term is a root that the gene has through another term."""
    ids = [look_up_term(release, name)[0] for name in names]
    branches = np.array([ROOTS.index(term) if term in ROOTS else -1 for term in ids])[terms]
    return (
        (branches >= 0)
        & release.genes.known[branches, genes.clip(max=release.gene_count - 1)]
        & (genes < release.gene_count)
    )


class Rankings:
    """Those of one release that have been read so far."""

    def __init__(self, release: Release, method: str, max_terms: float = math.inf) -> None:
        self._release, self.method, self._max_terms = release, method, max_terms
        self._columns: dict[str, int] = {}
        self._places: dict[int, Array] = {}

    def columns(self, names: Sequence[str]) -> Array:
        """By name: its column, or ~ the verdict that it has none."""
        for name in {*names} - self._columns.keys():
            term, status = look_up_term(self._release, name)
            unfound = ~ABSENT_TERM if status in ("absent", "root") else ~UNKNOWN_TERM
            self._columns[name] = self._release.terms.column_by_id.get(term or "", unfound)
        return np.array([self._columns[name] for name in names], int)

    def judge(self, genes: Array, columns: Array) -> tuple[Array, Array]:
        release, places = self._release, self._places_of(genes, columns)
        positives = release.terms.sizes[columns]
        totals = release.gene_count - positives
        is_candidate = places < totals
        verdicts = np.select(
            [
                curated_negatives(release)[columns, genes] if len(genes) else is_candidate,
                genes >= release.gene_count,
                ~is_candidate,
                places < count_safest_half(totals),
                places < totals * (1 - LIKELY_FRACTION),
            ],
            [DENIED, UNANNOTATED, POSITIVE, SAFE, UNCERTAIN],
            LIKELY,
        )
        risk = np.full(len(genes), np.nan)
        classes = np.where(is_candidate, get_risk_class(positives, release.gene_count), -1)
        for size_class in np.unique(classes[is_candidate]):
            some = classes == size_class
            risk[some] = compute_risks(
                self.method, positives[some], release.gene_count, places[some]
            )
        return verdicts, risk

    def _places_of(self, genes: Array, columns: Array) -> Array:
        order = np.argsort(
            columns.astype(np.min_scalar_type(columns.max(initial=0))), kind="stable"
        )
        counts = np.bincount(columns)
        used, ends = np.flatnonzero(counts).tolist(), counts[counts > 0].cumsum().tolist()
        if new := [column for column in used if column not in self._places]:
            check_limit(len(self._places) + len(new), self._max_terms, "terms")
            read = Places(self._release, self.method).of(new)
            self._places.update(zip(new, read, strict=True))
        places, by_term = np.empty(len(genes), int), genes[order]
        for column, start, end in zip(used, [0, *ends], ends, strict=False):
            by_term[start:end] = self._places[column][by_term[start:end]]
        places[order] = by_term
        return places
