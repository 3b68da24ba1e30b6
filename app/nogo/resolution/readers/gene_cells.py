"""Read the cells that hold a list's genes, from its text or from a data frame."""

import re
from dataclasses import dataclass, field
from functools import partial

from nogo.errors import InputError
from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import GENES, find_number_prefix
from nogo.limits import yield_control
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.genes.matching import (
    ITEM_SEPARATOR,
    PUNCTUATION,
    RESOLVED_STATUSES,
    is_gene_name,
    match_cell,
)
from nogo.tables.cells import compute_fraction, is_integer, is_number
from nogo.tables.columns import Columns, build_column_error, select_columns, summarize_reading
from nogo.tables.data_frames import MemoryTable
from nogo.tables.schema import ColumnOptions, Role, Schema
from nogo.tables.table import Table

MAX_ENTRIES = 250_000
LONG_LINE_CHARACTERS = 10_000
INSPECTED_ROWS, INSPECTED_COLUMNS = 100, 50
HEADING_WORD = r'"?[A-Za-z][a-z][A-Za-z_. ]*"?'
# A cell under one of these headings is not an entry of the list, even if it names a gene.
DESCRIPTIVE_HEADINGS = (
    r".*(alias|synonym|prev|descri|note|comment|category|cluster|group|pathway|type|class|nearest"
    r"|ortholog|homolog|paralog|negative|control|background|sample|chrom|direction|annotation).*"
)


@dataclass(frozen=True)
class GeneCells:
    cells: list[str]
    has_one_per_row: bool = True  # false where a line break is only another separator
    ignored_columns: list[int] = field(default_factory=list)  # numbers from 1
    summary: str = ""  # says how a table was read


def starts_with_gene(index: GeneIndex, cell: str) -> bool:
    first_name = re.split(r"[,;\s]", cell[:100])[0].strip(PUNCTUATION)
    return is_gene_name(index, cell) or is_gene_name(index, first_name)


def read_gene_cells(
    source: str | MemoryTable, name: str, index: GeneIndex, options: ColumnOptions, is_aligned: bool
) -> GeneCells:
    """Read `source`, the value of the option `name`, as a table or else as lines of names."""
    schema = Schema(
        (GENES,),
        FORMATS,
        partial(starts_with_gene, index),
        other_headings="names?|hits?|category|description|cluster|group|list|positives?|x|features?",
        delimiters="\t;, ",
        shares_option=True,
    )
    table = Table(source, name, schema, options)
    if is_aligned:
        check_list_rows(table, GENES)
    if isinstance(source, str) and not _is_tabular(table):
        return _read_lines(table, source)
    selection = select_columns(table)
    genes = selection["gene"]
    if genes.rule != "option":
        _check_other_columns(table, genes, index)
    is_last_heading = genes.rule == "heading" and genes.first == len(table.header) - 1
    cells: list[str] = []
    for line, row in table.iter_rows():
        if is_last_heading and any(row[len(table.header) :]):
            problem = f"may have further genes after its last heading, in line {line}."
            raise build_column_error(table, GENES, problem)
        cells += filter(None, genes.get_cells(row)) if genes.is_open else genes.get_cells(row)
        check_entry_count(max(len(cells), table.row_count), name)
    if prefix := find_number_prefix(table.get_heading(genes.first)):
        cells = [prefix + cell.removesuffix(".0") if is_integer(cell) else cell for cell in cells]
    ignored_columns = [
        column + 1
        for column in range(min(table.width, INSPECTED_COLUMNS))
        if not genes.includes(column) and any(table.get_sample_column(column))
    ]
    return GeneCells(
        cells,
        len(cells) == table.row_count,
        ignored_columns if isinstance(source, str) and table.width > 1 else [],
        summarize_reading(table, selection),
    )


def check_entry_count(entry_count: int, name: str) -> None:
    yield_control()
    if entry_count > MAX_ENTRIES:
        raise InputError(f"`{name}` may have at most {MAX_ENTRIES:,} entries.")


def check_list_rows(table: Table, role: Role) -> None:
    """Raise an InputError if a list has a line that may or may not be an entry."""
    if not isinstance(table.source, str) or table.format:
        return
    if len(table.header) == 1 and "\n\n" in table.source.strip():
        raise InputError(f"{table.label} has a blank line. Delete it, or write NA to keep its row.")
    if table.header or any(table.options.get_selectors(role.option, table.name)):
        return
    first, *others = table.get_sample_column(0) or [""]
    is_word = re.fullmatch(HEADING_WORD, first) and not table.schema.is_gene(first)
    if is_word and compute_fraction(others, table.schema.is_gene) > 0.5:
        problem = f"starts with {first[:40]!r}. Select that heading, or column 1 if it is an entry."
        raise build_column_error(table, role, problem)


def _is_tabular(table: Table) -> bool:
    """Return False if `table` is lines of gene names, with neither a header nor tabs."""
    if table.format or len(table.header) > 1 or (table.header and not table.delimiter):
        return True
    if not table.delimiter or len(table.sample) < 2:
        return False
    later_cells = [cell for row in table.sample for cell in row[1:INSPECTED_COLUMNS]]
    has_genes = compute_fraction(later_cells, table.schema.is_gene) >= 0.5
    is_rectangular = len(set(map(len, table.sample))) == 1
    if table.delimiter == "\t" or any(table.options.get_selectors("gene", table.name)):
        return table.delimiter == "\t" or is_rectangular or not has_genes
    has_numbers = {bool(is_integer(cell.strip("()"))) for cell in table.sample[-1]}
    return is_rectangular and (not has_genes or len(has_numbers) > 1)


def _read_lines(table: Table, text: str) -> GeneCells:
    check_entry_count(text.count("\n") // 4, table.name)  # blank lines are allowed
    lines = list(filter(None, map(str.strip, text.split("\n")[table.first_line - 1 :])))
    cells = [line for line in lines if not table.is_comment(line)]
    table.row_count, table.comment_count = len(cells), len(lines) - len(cells)
    summary = summarize_reading(table, {}) if table.comment_count or table.first_line > 1 else ""
    if len(cells) == 1 and len(cells[0]) > LONG_LINE_CHARACTERS:  # plain names match in bulk
        cells = list(map(str.strip, ITEM_SEPARATOR.split(cells[0], MAX_ENTRIES)))
    has_several_names = re.compile(r"[^\s,;][\s,;]+[^\s,;]").search
    has_one_per_row = compute_fraction(cells[:1000], has_several_names) < 0.5
    return GeneCells(cells, has_one_per_row, summary=summary)


def _check_other_columns(table: Table, genes: Columns, index: GeneIndex) -> None:
    """Raise a ColumnError if a column outside `genes` holds further genes of the list."""

    def match_column(column_index: int) -> list[set[int]]:
        cells = table.get_sample_column(column_index)[:INSPECTED_ROWS]
        return [
            {m.genes[0] for m in match_cell(index, cell[:300]) if m.status in RESOLVED_STATUSES}
            for cell in cells
        ]

    def is_numeric(column_index: int) -> bool:
        return compute_fraction(table.get_sample_column(column_index), is_number) > 0.5

    if genes.rule == "format" and not is_numeric(genes.first):
        return
    selected = match_column(genes.first)
    for other in range(min(table.width, INSPECTED_COLUMNS)):
        if genes.includes(other) or re.fullmatch(DESCRIPTIVE_HEADINGS, table.get_heading(other)):
            continue
        if is_numeric(other) and (table.header or not is_numeric(genes.first)):
            continue
        has_new_genes = [
            bool(other_genes - row_genes)
            for row_genes, other_genes in zip(selected, match_column(other), strict=True)
        ]
        if 2 * sum(has_new_genes) >= max(2, sum(map(bool, selected))):
            labels = f"{table.describe_column(genes.first)} and in {table.describe_column(other)}"
            raise build_column_error(table, GENES, f"has genes in {labels}.")
