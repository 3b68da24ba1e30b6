"""What a reader expects of a table, and the user's options that select its columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nogo.tables.table import Table

# A column option applies to one table alone if its value starts with that table's name.
TABLE_PREFIX = re.compile(
    r"(annotations|taxonomy|names|orthologs|positives|genes|exclude|terms|groups|pairs|predictions"
    r"|network|ranking|votes|specific|broad|extra-positives|gold-positives|gold-negatives):"
)


@dataclass(frozen=True)
class Role:
    """The meaning of a column. Patterns for headings match `normalize_heading` in full."""

    name: str
    headings: str
    option: str = ""  # the field of ColumnOptions that selects it
    positions: tuple[int, ...] = ()  # its usual indices in a table without a header
    value_pattern: str = ""  # finds a value that is unmistakable in any column
    excluded_headings: str = "(?!)"
    allows_several: bool = False  # whether an option may select further columns
    selects_all: bool = False  # whether several candidates are all selected, and not ambiguous
    is_required: bool = True
    # Returns why the column at an index cannot have this role, or None.
    diagnose: Callable[["Table", int], str | None] = lambda table, index: None

    @property
    def count(self) -> int:
        """The number of columns that the role has, unless it allows several."""
        return max(len(self.positions), 1)


@dataclass(frozen=True)
class Format:
    """The layout that a known program writes. It is recognised by any one of its first 3 tests."""

    name: str
    # By role, its columns: patterns for headings, numbers from 1, or "3-" for the third and on.
    columns: Mapping[str, tuple[str, ...]]
    header_pattern: str = ""  # searched in the normalised headings, joined by spaces
    rows_pattern: str = ""  # matched on the first rows of a headerless file, as TSV
    suffix: str = ""  # of the file's name
    header: tuple[str, ...] = ()  # headings for a format that has none
    # For a format without delimiters: the groups of `line_pattern` are a row's cells, after the
    # group of the latest `section_pattern` if there is one. Other lines are not rows.
    line_pattern: str = ""
    section_pattern: str = ""
    rejection_reason: str = ""  # why the format cannot be read


@dataclass(frozen=True)
class Schema:
    roles: Sequence[Role]  # in order of precedence, since a column has one role
    formats: Sequence[Format]
    is_gene: Callable[[str], object] = lambda cell: False  # true of a cell that is surely data
    other_headings: str = "(?!)"  # further words that show a row to be the header
    comment_pattern: str = ""  # matches further lines that are not rows
    delimiters: str = "\t;, |"
    shares_option: bool = False  # whether one option serves several such tables in a query


@dataclass(frozen=True)
class ColumnOptions:
    """The values of --gene-column and its siblings: headings, numbers from 1, or "3-"."""

    gene: Sequence[str] = ()
    term: Sequence[str] = ()
    score: Sequence[str] = ()
    group: Sequence[str] = ()
    # Options whose plain values are meant for another table, unless they are headings of this one.
    shared: tuple[str, ...] = ()

    def get_selectors(self, option: str, table_name: str) -> tuple[list[str], list[str]]:
        """Return the values of `option` that are prefixed with `table_name`, and the plain ones."""
        values, prefix = getattr(self, option) if option else (), f"{table_name}:"
        prefixed = [value.removeprefix(prefix) for value in values if value.startswith(prefix)]
        return prefixed, [value for value in values if not TABLE_PREFIX.match(value)]

    def mark_shared(self, *options: str) -> "ColumnOptions":
        """Return these values for a table that is not the main subject of `options`."""
        return replace(self, shared=options)
