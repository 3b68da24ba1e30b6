"""Read a table in which each row names one gene, such as NCBI's, HGNC's or BioMart's."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import polars as pl

from nogo.errors import InputError
from nogo.go.id_patterns import WITH_COMMA, has_go_id, strip_affix
from nogo.go.organisms import expand_strains
from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import GENE, NUMBER_PREFIXES, SYMBOL_HEADINGS, TAXON, find_number_prefix
from nogo.resolution.genes.index import GeneIndex
from nogo.tables import text_files
from nogo.tables.batches import get_cell, iter_batches
from nogo.tables.cells import (
    MISSING,
    are_row_numbers,
    compute_fraction,
    drop_missing,
    find_formatted_integer,
    is_integer,
)
from nogo.tables.columns import Columns, build_column_error, describe_selection, select_columns
from nogo.tables.schema import ColumnOptions, Role, Schema
from nogo.tables.table import Table

SYMBOL = rf"{SYMBOL_HEADINGS}|symbolfromnomenclatureauthority"
SYNONYM = r".*(synonym|alias|prev).*|genenames"  # the last is UniProt's
# These describe a gene, or name other species' genes.
NO_NAME = (
    r".*(chrom|location|band|strand|start|end(bp)?$|type|status|date|group|family|descri|designat"
    r"|fullname|(alias|prev|previous|approved)names?$|source|species|organism$|ortholog|homolog"
    r"|paralog|pubmed|pfam|interpro|domain|enzyme|lsdb|orphanet|iuphar|length|count|content).*"
    r"|chr|seqnames?|go.*|version.*|ec(number)?"
    r"|(?!external|associated|ensembl|approved|official)[a-z]+(genestableid|genename|proteinor.*)"
)
NAME = Role(
    "name",
    ".*",
    "gene",
    positions=(0, 1),
    excluded_headings=f"{NO_NAME}|mgdid|rgdid",
    allows_several=True,
    selects_all=True,
)
ROLES = (replace(TAXON, positions=(), is_required=False), NAME)
MAX_ROWS = 5_000_000
is_ensembl = re.compile(r"ENS[A-Z]*[0-9]{11}").match
is_numeric = re.compile(r"[-+0-9.,;|/ eE%]+").fullmatch
is_phrase = re.compile(r"[^,;|] +[^,;|/ ]").search
# By column index, the prefix that makes ids of its numbers, or None if they are no ids.
Prefixes: TypeAlias = dict[int, str | None]


@dataclass(frozen=True, slots=True)
class NameRow:
    ids: list[str]
    symbols: list[str]
    synonyms: list[str]
    labels: list[str]  # names that other rows have too, under a heading that may mean a group


def read_name_table(
    path: Path, index: GeneIndex, taxa: Collection[int], options: ColumnOptions
) -> tuple[list[NameRow], str]:
    """Return the rows of `taxa`, if the table has a column of them, and the columns read."""
    if text_files.looks_like_markup(text_files.read_head(path)):
        raise InputError(f"{path} looks like a web page, not a table of names. Download it again.")

    def is_gene(text: str) -> bool:
        return bool(re.search(r"[0-9]", text) and index.look_up(text)) or bool(is_integer(text))

    headings = "|".join([GENE.headings, SYMBOL, SYNONYM, *NUMBER_PREFIXES, "from|to"])
    table = Table(
        path, "names", Schema(ROLES, FORMATS, is_gene, headings), options.mark_shared("gene")
    )
    if not table.sample or table.width < 2:
        problem = "needs two columns of names or more" if table.sample else "has no rows"
        raise InputError(f"{path} {problem}.")
    selection = select_columns(table)
    rows = pl.concat(_filter_taxa(table, selection.get("taxon"), taxa))
    # A sorted table may start with rows that lack most names.
    table.sample = rows["cells"].gather_every(max(1, rows.height // 2000)).to_list()
    by_type = _classify_columns(table, selection["name"])
    indices = sorted(index for prefixes in by_type.values() for index in prefixes)
    if len(indices) < 2:
        problem = "needs two columns of names or more, such as symbols and Entrez ids."
        raise build_column_error(table, NAME, problem)
    lists = rows.select(**{name: _extract_names(prefixes) for name, prefixes in by_type.items()})
    use_counts = Counter(lists["others"].list.unique().explode().drop_nulls())
    name_rows = [
        NameRow(
            [_unwrap_id(name) for name in (*ids, *others) if use_counts[name] < 2],
            symbols,
            synonyms,
            [_unwrap_id(name) for name in others if use_counts[name] >= 2],
        )
        for ids, symbols, synonyms, others in zip(*(c.to_list() for c in lists), strict=True)
    ]
    return name_rows, describe_selection(table, {"names": Columns(indices, selection["name"].rule)})


def _filter_taxa(
    table: Table, column: Columns | None, taxa: Collection[int]
) -> Iterator[pl.DataFrame]:
    expected_taxa, row_count = [str(taxon) for taxon in expand_strains(taxa)], 0
    row_counts: Counter[str] = Counter()
    for rows in iter_batches(table):
        if column:
            taxon = rows.select(get_cell(column.first).str.extract("([0-9]+)")).to_series()
            row_counts.update(dict(taxon.drop_nulls().value_counts().rows()))
            if expected_taxa:
                rows = rows.filter(taxon.is_in(expected_taxa).fill_null(True))
        if (row_count := row_count + rows.height) > MAX_ROWS:
            raise InputError(f"{table.label} has over {MAX_ROWS:,} rows of names for this species.")
        yield rows
    present_taxa = ", ".join(taxon for taxon, _ in row_counts.most_common(5))
    if row_counts and expected_taxa and not row_counts.keys() & expected_taxa:
        raise InputError(
            f"{table.label} is of taxon {present_taxa}, and the annotations are of "
            f"{expected_taxa[0]}. If that is one species, remove the table's column of taxa."
        )
    if not expected_taxa and row_counts and 10 * max(row_counts.values()) < 9 * row_counts.total():
        raise InputError(f"{table.label} mixes taxa, such as {present_taxa}. Choose with --taxon.")


def _classify_columns(table: Table, columns: Columns) -> dict[str, Prefixes]:
    """Group `columns` by the type of name that their headings state, and drop those with none."""
    by_type: dict[str, Prefixes] = {"ids": {}, "symbols": {}, "synonyms": {}, "others": {}}
    for index in filter(columns.includes, range(len(table.headings))):
        heading, cells = table.get_heading(index), drop_missing(table.get_sample_column(index))
        prefix, has_numbers = find_number_prefix(heading), compute_fraction(cells, is_numeric) > 0.9
        if prefix is not None or (has_numbers and columns.rule == "option"):
            if example := find_formatted_integer(cells):
                raise InputError(
                    f"{table.label} has {example!r} in {table.describe_column(index)}. Format its "
                    "ids as plain digits, and separate several with semicolons."
                )
            by_type["ids"][index] = prefix or ""
        elif has_numbers:
            if not table.header and not are_row_numbers(cells):
                problem = f"has numbers in {table.describe_column(index)}, which may be Entrez ids."
                raise build_column_error(table, NAME, problem)
        elif re.fullmatch(SYNONYM, heading):
            by_type["synonyms"][index] = None
        elif columns.rule == "option" or _may_be_names(cells):
            is_id = re.fullmatch(f"{GENE.headings}|dbxrefs", heading) or any(map(is_ensembl, cells))
            is_symbol = re.fullmatch(SYMBOL, heading)
            by_type["symbols" if is_symbol else "ids" if is_id else "others"][index] = None
    return by_type


def _may_be_names(cells: list[str]) -> bool:
    """Return False if `cells` are phrases, or have few distinct values as chromosomes do."""
    is_described = compute_fraction(cells, lambda cell: is_phrase(cell) or has_go_id(cell)) > 0.5
    return not is_described and 20 * len(set(cells)) >= len(cells)


def _extract_names(prefixes: Prefixes) -> pl.Expr:
    """Return the names in the columns of `prefixes`, as one list for each row."""
    name, lists = pl.element(), []
    for index, prefix in prefixes.items():
        parts = get_cell(index).str.extract_all(rf"{WITH_COMMA}|[^|,;\s]+")
        if prefix is None:
            lists.append(parts.list.eval(name.filter(~name.str.contains(r"^[0-9.]+$"))))
        else:
            lists.append(parts.list.eval(name.str.replace(r"^([0-9]+)(\.0)?$", f"{prefix}$1")))
    if not lists:
        return get_cell(0).str.extract_all("\0")
    return pl.concat_list(lists).list.eval(name.filter(~name.str.contains(f"^({MISSING}|/+)$")))


def _unwrap_id(name: str) -> str:
    """Return `name` without its prefixes and version, as `GeneIndex` looks it up."""
    key = name.lower()
    while (inner := strip_affix(key)) and inner != key:
        key = inner
    start = name.lower().find(key)
    return name[start : start + len(key)] if start >= 0 else key
