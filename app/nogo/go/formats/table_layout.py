"""The roles of the columns in a table of annotations, and how its cells are written."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from nogo.errors import InputError
from nogo.go import table_roles
from nogo.go.id_patterns import ACCESSION, FASTA_ID, WITH_COMMA, has_go_id
from nogo.go.table_formats import FORMATS, MATRIX_HEADINGS
from nogo.tables.cells import compute_fraction, drop_missing
from nogo.tables.columns import Columns, build_column_error, select_columns
from nogo.tables.schema import ColumnOptions, Role, Schema
from nogo.tables.table import SAMPLE_COLUMNS, Table

TRUE_PATTERN = r"(?i)^(\+?1(\.0)?|\+|true|yes|y|t|pos(itive)?)$"
FALSE_PATTERN = r"(?i)^(0(\.0)?|[-\u2212]1(\.0)?|-|false|no|n|f|neg(ative)?|unlabell?ed|unknown)$"
# Boolean values under these headings do not state whether a gene has the term.
NON_LABEL_HEADINGS = (
    r".*(strand|significant|highlight|obsolete|level|depth|fold|score|counts?|size|rank).*|n?go|n"
)
BARE_ID = r"(?:^|[\s,;|])[0-9]{7}(?:$|[\s,;|])"

NON_POSITIVE_HEADINGS = f"{table_roles.OTHER_TERM_HEADINGS}|(go|terms?)?neg.*"
TERMS = replace(table_roles.TERMS, selects_all=True, excluded_headings=NON_POSITIVE_HEADINGS)
GENES = replace(table_roles.GENES, headings=table_roles.ID_HEADINGS)
# These become the columns of the same names in a GAF.
ATTRIBUTES = (
    Role("db", "geneproductdb|db", is_required=False),
    Role("symbol", "symbol|genesymbol|dbobjectsymbol|hgncsymbol", is_required=False),
    Role("qualifier", "qualifiers?|relation", is_required=False),
    Role("evidence", "evidence|(go|goterm)?evidencecode", is_required=False),
    Role("type", "dbobjecttype", is_required=False),
    replace(table_roles.TAXON, positions=(), is_required=False),
)
LABELS = (
    Role(
        "label",
        r"(is|has|true)?(label|class|positive|annotated)|(is|has)(member|term)|y|truth|value|status",
        selects_all=True,
        is_required=False,
    ),
    Role("negation", r"(is)?(not|negated|negative|negation)", is_required=False),
)


@dataclass(frozen=True)
class Layout:
    table: Table
    selection: dict[str, Columns]
    attribute_indices: dict[str, int]
    excluded_indices: list[int]  # the columns in which a GO id is no annotation
    bare_id_indices: list[int]  # the columns whose ids may lack "GO:"
    labels: dict[int, bool]  # by column index, whether a yes there marks a positive
    gene_pattern: str  # finds each gene of a cell
    id_prefix: str


def find_layout(path: Path, options: ColumnOptions) -> Layout:
    schema = Schema((TERMS, table_roles.GENES, *ATTRIBUTES, *LABELS), FORMATS)
    table = Table(path, "annotations", schema, options)
    if table.find_headings(MATRIX_HEADINGS):
        raise InputError(f"{path} has terms as its headings. Give a row for each gene and term.")
    if _has_id_heading(table):  # a symbol beside an id is an attribute of the gene
        table.schema = replace(schema, roles=(TERMS, GENES, *ATTRIBUTES, *LABELS))
    selection = select_columns(table)
    genes, terms = selection["gene"], selection["term"]
    if terms.rule == "values" and not table.header:
        _check_reference_columns(table)
    if genes.rule != "option" or (terms.rule != "option" and not genes.is_open):
        _check_unread_columns(table, selection)
    labels = {
        index: role.name == "label"
        for role in LABELS
        if role.name in selection
        for index in selection[role.name].indices
        if role.name == "negation"
        or _find_boolean_values(table, index) - {"F"}  # F is also an aspect
    }
    bare_id_indices = [
        index
        for index in table.find_headings(TERMS.headings)
        if any(re.search(BARE_ID, cell) for cell in table.get_sample_column(index))
    ]
    names = drop_missing([cell for row in table.sample for cell in genes.get_cells(row)[:10]])
    is_uniprot = compute_fraction(names, re.compile(rf"{ACCESSION}(-\d+)?").fullmatch) >= 0.5
    return Layout(
        table,
        selection,
        {role.name: selection[role.name].first for role in ATTRIBUTES if role.name in selection},
        table.find_headings(TERMS.excluded_headings),
        terms.indices if terms.rule == "option" else bare_id_indices,
        labels,
        build_gene_pattern(
            table, genes, is_gene_set=terms.first < genes.first and not genes.is_open
        ),
        "UniProtKB:" if is_uniprot or "entryid" in table.headings else "",
    )


def _has_id_heading(table: Table) -> bool:
    has_term = re.compile(TERMS.value_pattern).search
    columns = map(table.get_sample_column, table.find_headings(GENES.headings))
    return any(not any(map(has_term, column)) for column in columns)


def _find_boolean_values(table: Table, index: int) -> set[str]:
    cells = drop_missing(table.get_sample_column(index))
    return {cell for cell in cells if re.match(TRUE_PATTERN, cell) or re.match(FALSE_PATTERN, cell)}


def _check_reference_columns(table: Table) -> None:
    """Raise a ColumnError if a column has GO ids among mostly other databases' ids."""
    is_reference = re.compile(r"(?!GO:)[\w-]+:\S+").fullmatch
    for index in range(2, min(table.width, SAMPLE_COLUMNS)):
        cells = table.get_sample_column(index)
        if compute_fraction(cells, is_reference) > 0.5 and any(map(has_go_id, cells)):
            column = table.describe_column(index)
            problem = f"has other databases' ids, as a with/from column does, in {column}."
            raise build_column_error(table, TERMS, problem)


def _check_unread_columns(table: Table, selection: dict[str, Columns]) -> None:
    """Raise a ColumnError if a column outside `selection` may hold further genes, or labels."""
    genes = selection["gene"]
    if genes.is_open:
        members = {cell for row in table.sample for cell in genes.get_cells(row)}
        if members.intersection(drop_missing(table.get_sample_column(genes.first - 1))):
            problem = f"has genes in {table.describe_column(genes.first - 1)} too."
            raise build_column_error(table, GENES, problem)
        return
    heading_count = max((i + 1 for i, heading in enumerate(table.header) if heading), default=0)
    is_last_heading = genes.rule != "option" and genes.first == heading_count - 1
    if is_last_heading and any(any(row[heading_count:]) for row in table.sample):
        problem = "has cells after its last heading, which may be further genes."
        raise build_column_error(table, GENES, problem)
    for index in range(min(table.width, SAMPLE_COLUMNS)):
        values = set(drop_missing(table.get_sample_column(index)))
        is_read = any(columns.includes(index) for columns in selection.values())
        if is_read or table.format or re.fullmatch(NON_LABEL_HEADINGS, table.get_heading(index)):
            continue
        has_both = all(
            any(re.match(pattern, value) for value in values)
            for pattern in (TRUE_PATTERN, FALSE_PATTERN)
        )
        if has_both and index > 1 and values == _find_boolean_values(table, index):
            problem = (
                f"has marks in {table.describe_column(index)} that may say which rows are "
                "positives. If they do, head that column `label`. If not, select genes and terms."
            )
            raise build_column_error(table, TERMS if genes.rule == "option" else GENES, problem)


def build_gene_pattern(
    table: Table, genes: Columns, *, is_gene_set: bool, separators: str = ""
) -> str:
    """Return a pattern for one gene in the cells of `genes`, which `separators` also delimit.

    `is_gene_set` says that the genes follow their term, where a cell usually lists several.
    """
    names = drop_missing([cell for row in table.sample for cell in genes.get_cells(row)[:10]])
    separators += "".join(char for char in "|/" if is_gene_set or not _is_part_of_ids(char, names))
    if is_gene_set and not re.search(r"[,;|/]", "".join(names)):
        separators += " "
    return rf"{FASTA_ID}|{WITH_COMMA}|[^,;\n\t{separators}]+"


def _is_part_of_ids(separator: str, names: list[str]) -> bool:
    """Return whether most `names` have `separator` between dissimilar parts, as TR1|c0_g1 has."""
    parts = [name.split(separator) for name in names if separator in name]
    first, second = ({re.sub(r"\d+", "0", part[n]) for part in parts} for n in (0, 1))
    return 2 * len(parts) > len(names) and not first & second and min(len(first), len(second)) == 1
