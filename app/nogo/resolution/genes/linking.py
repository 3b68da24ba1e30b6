"""Link the rows of name tables to a release's genes, without changing the genes' identity."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from nogo.go.id_patterns import LOCUS
from nogo.release.contents import GeneNames, Genes, OtherNames
from nogo.resolution.readers.name_tables import NameRow

GenesByName = dict[str, set[int]]
is_locus = re.compile(f"(?i){LOCUS}").fullmatch


def link_rows(
    rows: Sequence[NameRow], genes: Genes, release_names: GeneNames, loci: Sequence[str | None]
) -> list[set[int]]:
    """Return the genes of each of `rows`: none if the release lacks it, and several if ambiguous.

    The evidence is, best first: a shared id, the same symbol, an id that another row has tied to
    the gene, and a change of symbol.
    """
    by_id = _index_by_name(
        [*ids.split("\t"), *map(_strip_prefix, ids.split("\t")), locus or ""]
        for ids, locus in zip(release_names.ids, loci, strict=True)
    )
    by_symbol = _index_by_name([symbol] for symbol in genes.symbols)
    by_synonym = _index_by_name(joined_names.split("\t") for joined_names in release_names.synonyms)

    def filter_genes(row: NameRow, matches: set[int]) -> set[int]:
        """Narrow `matches` by locus (Arabidopsis has four PAP1) and case (fly's Dl and dl)."""
        if row_loci := {name.upper() for name in row.ids if is_locus(name)}:
            matches = {gene for gene in matches if loci[gene] in (None, *row_loci)}
        if len(matches) > 1:
            return {gene for gene in matches if genes.symbols[gene] in row.symbols} or matches
        return matches

    links = []
    for row in rows:
        id_matches = _look_up_genes(by_id, [*row.ids, *row.labels])
        symbols = row.symbols or _drop_numbers([*row.ids, *row.labels])
        symbol_matches = filter_genes(row, _look_up_genes(by_symbol, symbols))
        matches = id_matches & symbol_matches or id_matches or symbol_matches
        if not matches:  # a systematic name is a synonym in GO's files
            matches = filter_genes(row, _look_up_genes(by_synonym, _drop_numbers(row.ids)))
        links.append(matches)
    _propagate_links(rows, links)

    linked_genes = set().union(*links)
    renamed_genes: dict[int, int] = {}  # by row index
    new_symbols = defaultdict(set)  # by gene
    for row_index, row in enumerate(rows):
        if links[row_index]:
            continue
        matches = _look_up_genes(by_synonym, row.symbols) | _look_up_genes(by_symbol, row.synonyms)
        if matches and len(matches := filter_genes(row, matches - linked_genes)) == 1:
            gene = renamed_genes[row_index] = matches.pop()
            new_symbols[gene].add("".join(row.symbols[:1]))
    for row_index, gene in renamed_genes.items():
        if len(new_symbols[gene]) == 1:
            links[row_index] = {gene}
    _propagate_links(rows, links)
    return links


def collect_other_names(
    rows: Sequence[NameRow], links: Sequence[set[int]], gene_count: int
) -> OtherNames:
    """Return the names that `rows` give each gene, by the `links` of `link_rows`."""
    # The symbol of a gene that the release lacks must not find another gene by its synonym.
    symbols = {name.lower() for row in rows for name in row.symbols}
    groups = {n for row, linked in zip(rows, links, strict=True) if not linked for n in row.labels}
    names: list[list[list[str]]] = [[[] for _ in range(gene_count)] for _ in range(3)]
    for row, linked in zip(rows, links, strict=True):
        for gene in linked:
            names[0][gene] += (*row.ids, *(name for name in row.labels if name not in groups))
            names[1][gene] += row.symbols
            names[2][gene] += (name for name in row.synonyms if name.lower() not in symbols)
    fields = (["\t".join(dict.fromkeys(values)) for values in by_gene] for by_gene in names)
    return OtherNames(*fields)


def _propagate_links(rows: Sequence[NameRow], links: list[set[int]]) -> None:
    """Fill each empty item of `links` from the linked rows that share an id with its row."""
    linked_ids: GenesByName = defaultdict(set)
    for row, linked in zip(rows, links, strict=True):
        for name in row.ids if linked else ():
            linked_ids[name.lower()] |= linked
    for row_index, row in enumerate(rows):
        links[row_index] = links[row_index] or _look_up_genes(linked_ids, row.ids)


def _strip_prefix(id_: str) -> str:
    """Return `id_` without its database prefix, or "" for a number that is no Entrez id."""
    local_id = id_.partition(":")[2]
    return "" if local_id.isdecimal() and not id_.startswith("NCBIGene:") else local_id


def _drop_numbers(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.isdecimal()]


def _index_by_name(by_gene: Iterable[Iterable[str]]) -> GenesByName:
    matches = defaultdict(set)
    for gene, names in enumerate(by_gene):
        for name in filter(None, names):
            matches[name.lower()].add(gene)
    return matches


def _look_up_genes(by_name: GenesByName, names: Iterable[str]) -> set[int]:
    return {gene for name in names for gene in by_name.get(name.lower(), ())}
