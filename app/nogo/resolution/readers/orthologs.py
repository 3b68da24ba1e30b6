"""Read a table of orthologs: an organism's genes, and beside them those of other species."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nogo.errors import InputError
from nogo.go.id_patterns import strip_affix
from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import GENE, PAIR
from nogo.resolution.genes import id_types
from nogo.resolution.genes.index import GeneIndex
from nogo.tables.columns import build_column_error, select_columns, summarize_reading
from nogo.tables.schema import ColumnOptions, Schema
from nogo.tables.table import Table

ORTHOLOGS = replace(
    PAIR,
    headings=rf"{PAIR.headings}|{GENE.headings}|s?(ubject|seqid)|\w*(ortho|homo)log(ue)?s?(id)?",
    allows_several=True,
)
SCHEMA = Schema((ORTHOLOGS,), FORMATS, other_headings="orthogroup", delimiters="\t;, ")
MAX_GENES_PER_CELL = 50


def read_orthologs(
    path: Path,
    target_index: GeneIndex,
    source_indexes: Sequence[GeneIndex],
    options: ColumnOptions,
    *,
    must_match: bool,
) -> tuple[list[list[tuple[str, str]]], str]:
    """Return for each source species the (target id, source id) pairs, and a summary."""
    if must_match and not source_indexes:
        raise InputError(
            f"{path} is of no use without a species to borrow from: add --borrow-from."
        )
    indexes = [target_index, *source_indexes]
    schema = replace(SCHEMA, is_gene=lambda cell: any(index.look_up(cell) for index in indexes))
    table = Table(path, "orthologs", schema, options.mark_shared("gene"))
    selection = select_columns(table)
    if selection["pair"].rule == "position" and table.width > 2:
        raise build_column_error(table, ORTHOLOGS, "has no header, and more than two columns.")
    rows = [selection["pair"].get_cells(row) for _, row in table.iter_rows()]
    rows_of_names = [(_split_names(row[:1]), _split_names(row[1:])) for row in rows]
    names = sorted({name for _, orthologs in rows_of_names for name in orthologs})
    pairs = []
    for index, genes in zip(source_indexes, _match_names(names, source_indexes), strict=True):
        ids = {
            (target_index.genes.ids[target_gene], index.genes.ids[genes[name]])
            for target_names, orthologs in rows_of_names
            for target_gene in target_index.resolve_annotated(target_names)
            for name in orthologs
            if target_gene >= 0 and name in genes
        }
        pairs.append(sorted(ids))
    if must_match and not any(pairs):
        sources = " or ".join(index.source for index in source_indexes)
        problem = f"has no row with a gene of {target_index.source} and then one of {sources}."
        if id_type := id_types.detect_id_type(names):
            problem += f" Its orthologs look like {id_type}."
        raise build_column_error(table, ORTHOLOGS, problem)
    return pairs, summarize_reading(table, selection)


def _split_names(cells: list[str]) -> list[str]:
    return [name for cell in cells for name in re.findall(r"[^,;\s]+", cell)[:MAX_GENES_PER_CELL]]


def _match_names(names: list[str], indexes: Sequence[GeneIndex]) -> list[dict[str, int]]:
    """Return for each index the genes of `names`.

    One species' symbols resemble another's, so only the species that has most of the names may
    match them loosely, as by a synonym.
    """
    matches = [
        {
            name: gene
            for name, gene in zip(names, index.resolve_annotated(names), strict=True)
            if gene >= 0
        }
        for index in indexes
    ]
    exact_matches = [
        {name: gene for name, gene in genes.items() if _is_exact(index, name, gene)}
        for index, genes in zip(indexes, matches, strict=True)
    ]
    counts = [len(loose) + len(exact) for loose, exact in zip(matches, exact_matches, strict=True)]
    return [
        loose if count == max(counts) and 2 * len(loose) >= len(names) else exact
        for loose, exact, count in zip(matches, exact_matches, counts, strict=True)
    ]


def _is_exact(index: GeneIndex, name: str, gene: int) -> bool:
    """Return whether `name` is the symbol of `gene` letter for letter, or one of its ids."""
    has_id_shape = re.search(r"[0-9]{4}|^[A-Z][0-9][A-Z0-9]{3}[0-9]", name)
    return name == index.genes.symbols[gene] or bool(has_id_shape or strip_affix(name.lower()))
