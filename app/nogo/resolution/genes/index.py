"""Find genes by any id, symbol or synonym."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from operator import ne

import numpy as np

from nogo.errors import InputError, NotFoundError
from nogo.go.id_patterns import strip_affix
from nogo.release.contents import GeneNames, Genes, OtherNames
from nogo.release.release import Release
from nogo.resolution.genes.spelling import remove_hyphens

NO_GENE, NEEDS_FULL_MATCH = -1, -2
# An id that has no other spelling and is no date's serial number, or Ensembl's with its version.
_is_plain = re.compile(r"(?!os|[34][0-9]{4}$)[a-z0-9]+|(ens[a-z]*[0-9]{11})\.[0-9]+").fullmatch


class GeneIndex:
    """Maps lower-case names to genes. An id takes precedence over a symbol, then a synonym."""

    def __init__(
        self,
        source: str,
        genes: Genes,
        release_names: GeneNames,
        table_names: OtherNames | None = None,
    ) -> None:
        """`source` names the release or file in error messages."""
        self.source, self.genes = source, genes
        self.annotated_count = len(genes.term_counts)  # the genes after these have no annotation
        # An ambiguous name maps to ~index into this list. Item 0 belongs to NO_GENE.
        self._shared: list[list[int]] = [[]]
        table_names = table_names or OtherNames([], [], [])
        ids, added_ids = _flatten_names(release_names.ids), _flatten_names(table_names.ids)
        # A number may be an Entrez id or the release's own, and neither takes precedence.
        is_numeric = list(map(str.isdecimal, added_ids[0]))
        unprefixed_ids = (
            [name.partition(":")[2] for name in ids[0]] + list(compress(added_ids[0], is_numeric)),
            ids[1] + list(compress(added_ids[1], is_numeric)),
        )
        synonyms, other_synonyms = (
            self._build_lookup(*_flatten_names(n.synonyms)) for n in (release_names, table_names)
        )
        for number in [*filter(str.isdecimal, synonyms)]:  # LY6E's 9804 is TOMM20's Entrez id
            del synonyms[number]
        added = self._build_lookup(*added_ids)
        added |= self._build_lookup(*_flatten_names(table_names.symbols))
        # A table of names may settle which of its genes a synonym means, but not overrule it.
        self._synonyms = other_synonyms | synonyms
        for name in added.keys() & self._synonyms.keys():
            added_genes = set(self._decode_genes(added[name]))
            if name not in synonyms or added_genes.issubset(self._decode_genes(synonyms[name])):
                del self._synonyms[name]
            else:
                del added[name]
        self._names = added
        for preferred in (unprefixed_ids, _flatten_names(genes.symbols), ids):
            self._names |= self._build_lookup(*preferred)
        for name in self._synonyms.keys() & self._names.keys():
            del self._synonyms[name]

    def look_up(self, name: str) -> Sequence[int]:
        """Return the genes that `name` means: more than one if it is ambiguous."""
        return self.match(name)[0]

    def match(self, name: str) -> tuple[Sequence[int], bool]:
        """Return the genes that `name` means, and whether it is only a synonym of theirs."""
        key: str | None = name.lower()
        while key:
            if (value := self._names.get(key)) is not None:
                return ((value,) if value >= 0 else self._filter_by_case(value, name)), False
            value = self._synonyms.get(key)
            if "-" in key or not key.isascii():
                unhyphenated = remove_hyphens(key)
                # IL-21 is a synonym of IL21, and was once one of IL22.
                best = self._names.get(unhyphenated)
                if best is not None and (value is None or best in self._decode_genes(value)):
                    return self._decode_genes(best), False
                value = self._synonyms.get(unhyphenated) if value is None else value
            if value is not None:
                return self._decode_genes(value), True
            if "." in key and (value := self._names.get(key.replace(".", "-"))) is not None:
                return self._decode_genes(value), False  # R makes HLA.A of HLA-A
            key = strip_affix(key)
        return (), False

    def look_up_plain(self, names: list[str]) -> list[int]:
        """Return a gene, NO_GENE or NEEDS_FULL_MATCH by name, at a fifth of `look_up`'s cost."""
        matches, best, synonyms = [], self._names, self._synonyms
        for key in map(str.lower, names):
            value = best.get(key)
            if value is None and (plain := _is_plain(key)):
                value = best.get(plain[1], NO_GENE) if plain[1] else synonyms.get(key, NO_GENE)
            matches.append(NEEDS_FULL_MATCH if value is None or value < NO_GENE else value)
        return matches

    def find_gene(self, name: str) -> int:
        genes = self.look_up(name.strip())
        if not genes:
            raise NotFoundError(
                f"{self.source} has no gene {name!r}. Give an id, symbol or synonym, or search."
            )
        if len(genes) > 1:
            choices = ", ".join(
                "{id} ({symbol})".format(**self.genes.describe_gene(g)) for g in genes[:20]
            )
            raise InputError(f"{name!r} names {len(genes)} genes. Choose one by id: {choices}.")
        return genes[0]

    def resolve_annotated(self, names: Iterable[str]) -> list[int]:
        """Return the gene of each of `names`, or -1 unless it means exactly one annotated gene."""
        matches = map(self.look_up, names)
        return [
            genes[0] if len(genes) == 1 and genes[0] < self.annotated_count else -1
            for genes in matches
        ]

    def iter_names(self) -> Iterable[str]:
        return chain(self._names, self._synonyms)

    def _decode_genes(self, value: int) -> Sequence[int]:
        return (value,) if value >= 0 else self._shared[~value]

    def _filter_by_case(self, value: int, name: str) -> Sequence[int]:
        """Return the genes of `value` whose symbol is exactly `name`, as in fly, or else all."""
        genes = self._decode_genes(value)
        return [gene for gene in genes if self.genes.symbols[gene] == name] or genes

    def _build_lookup(self, names: list[str], genes: list[int]) -> dict[str, int]:
        table = dict(zip(names, genes, strict=True))
        others = defaultdict(set)
        differs = map(ne, map(table.get, names), genes)
        for name, gene in compress(zip(names, genes, strict=True), differs):
            others[name].add(gene)
        for name, shared_genes in others.items():
            self._shared.append(sorted({*shared_genes, table[name]}))
            table[name] = -len(self._shared)
        table.pop("", None)
        return table


def _flatten_names(by_gene: list[str]) -> tuple[list[str], list[int]]:
    """Return the tab-separated names of `by_gene` in lower case, and the gene of each."""
    counts = [joined.count("\t") + 1 for joined in by_gene]
    names = "\t".join(by_gene).lower().split("\t") if by_gene else []
    return names, np.arange(len(by_gene)).repeat(counts).tolist()


def load_gene_index(release: Release) -> GeneIndex:
    return release.get_derived(_build_index)


def load_other_names(release: Release) -> OtherNames | None:
    return release.get_content(OtherNames) if release.summary.has_other_names else None


def _build_index(release: Release) -> GeneIndex:
    source = f"{release.organism} {release.name}"
    return GeneIndex(
        source, release.genes, release.get_content(GeneNames), load_other_names(release)
    )
