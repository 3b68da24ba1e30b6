"""Search genes."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from nogo.queries.base import Query, Table
from nogo.queries.options.declaration import option
from nogo.queries.options.types import TEXT, build_integer_type
from nogo.queries.schemas import Doc, NamedGene, ReleaseMetadata, describe_release
from nogo.release.contents import GeneNames
from nogo.release.release import Release
from nogo.resolution.genes.index import load_gene_index


class GeneSearchResult(ReleaseMetadata):
    genes: Annotated[list[NamedGene], Doc("The matching genes, the best first.")]


class GeneSearchQuery(Query[Table[ReleaseMetadata]]):
    """Search genes by the start of an id, symbol or synonym."""

    schema = GeneSearchResult

    q: str = option(TEXT, "A name, or its start.", default="", example="TP5", kw_only=False)
    limit: int = option(build_integer_type(1), "The most results to give.", default=50)

    def estimate_cost(self, release: Release) -> float:
        return self.limit

    def execute(self, release: Release) -> Table[ReleaseMetadata]:
        prefix, names = self.q.strip(), release.get_content(GeneNames).names
        genes = _search_prefix(release, prefix, self.limit) if prefix else []
        columns = release.genes.tabulate_genes(genes) | {"name": [names[gene] for gene in genes]}
        return Table(describe_release(release), "genes", columns)


def _search_prefix(release: Release, prefix: str, limit: int) -> list[int]:
    """Return the exact matches, then the genes whose symbol starts with `prefix`, then others."""
    index, symbols = load_gene_index(release), release.genes.symbols
    by_symbol = (
        gene
        for name in _iter_with_prefix(release.get_derived(_sort_symbols), prefix.lower())
        for gene in index.look_up(name)
        if symbols[gene].lower() == name
    )
    other_names = _iter_with_prefix(release.get_derived(_sort_names), prefix.lower())
    by_other_name = chain.from_iterable(map(index.look_up, other_names))
    matches: dict[int, None] = {}
    for gene in chain(index.look_up(prefix), by_symbol, by_other_name):
        matches[gene] = None
        if len(matches) == limit:
            break
    return list(matches)


def _iter_with_prefix(sorted_names: list[str], prefix: str) -> Iterator[str]:
    start, stop = (bisect_left(sorted_names, bound) for bound in (prefix, prefix + "\U0010ffff"))
    return (sorted_names[index] for index in range(start, stop))


def _sort_symbols(release: Release) -> list[str]:
    return sorted({symbol.lower() for symbol in release.genes.symbols})


def _sort_names(release: Release) -> list[str]:
    return sorted(load_gene_index(release).iter_names())
