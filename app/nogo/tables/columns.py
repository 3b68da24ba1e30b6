"""Select the columns of a user's table. Where no rule applies, raise a ColumnError."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nogo.errors import ColumnChoice, ColumnError, InputError
from nogo.tables.cells import compute_fraction, drop_missing, normalize_heading
from nogo.tables.schema import Role
from nogo.tables.table import SAMPLE_COLUMNS, Table

MAX_LISTED_COLUMNS = 40
NUMBERED = re.compile(r"([1-9][0-9]{0,5})(-?)")


@dataclass(frozen=True)
class Columns:
    """The columns that have one role."""

    indices: list[int]
    rule: Literal["option", "format", "values", "heading", "position"]
    is_open: bool = False  # whether every column after the last of `indices` is selected too

    @property
    def first(self) -> int:
        return self.indices[0]

    def includes(self, index: int) -> bool:
        return index in self.indices or (self.is_open and index > self.indices[-1])

    def get_cells(self, row: Sequence[str]) -> list[str]:
        cells = [row[index] if index < len(row) else "" for index in self.indices]
        return [*cells, *row[self.indices[-1] + 1 :]] if self.is_open else cells


def select_columns(table: Table) -> dict[str, Columns]:
    """Return the columns of each role of `table.schema`, by the first rule that applies.

    1. The user selected them.
    2. The table has a recognised format.
    3. They hold unmistakable values, such as GO ids.
    4. Exactly one heading is a known word for the role.
    5. The column at the role's usual position has no heading.

    Validation of the cells may reject a selection by rules 2 to 5, and never makes one. An optional
    role that has no column is absent from the result.
    """
    if table.format and table.format.rejection_reason:
        raise InputError(f"{table.label} is {table.format.name}. {table.format.rejection_reason}")
    roles = table.schema.roles
    selection = {role.name: c for role in roles if (c := _select_by_option(table, role))}
    for role in roles:
        others = [columns for name, columns in selection.items() if name != role.name]
        columns = (
            selection.get(role.name)
            or _select_by_format(table, role)
            or _select_by_name_or_value(table, role, others)
            or _select_by_position(table, role, selection)
        )
        if columns is None:
            if role.is_required:
                problem = f"has no column of {role.option or role.name}s that NoGO recognises."
                raise build_column_error(table, role, problem)
            continue
        if overlap := [i for i in columns.indices if any(c.includes(i) for c in others)]:
            if role.is_required:
                problem = f"cannot have two roles for {table.describe_column(overlap[0])}."
                raise build_column_error(table, role, problem)
            continue
        selection[role.name] = columns
        for index in [] if columns.rule == "option" else columns.indices:
            if diagnosis := role.diagnose(table, index):
                problem = f"has {diagnosis} in {table.describe_column(index)}."
                raise build_column_error(table, role, problem)
    return selection


def describe_selection(table: Table, selection: Mapping[str, Columns]) -> str:
    """Return a phrase such as "gene in column 1 (query), term in column 10 (GOs)"."""
    phrases = []
    for name, columns in sorted(selection.items(), key=lambda item: item[1].first):
        labels = " and ".join(map(table.describe_column, columns.indices[:3]))
        has_more = columns.is_open or len(columns.indices) > 3
        phrases.append(f"{name} in {labels}{' and later ones' if has_more else ''}")
    prefix = f"{table.format.name}, " if table.format else ""
    return prefix + ", ".join(phrases)


def summarize_reading(table: Table, selection: Mapping[str, Columns]) -> str:
    """Return a sentence that names the `selection` and counts the lines read from `table`."""
    parts = [describe_selection(table, selection), f"rows: {table.row_count:,}"]
    if table.header and not (table.format and table.format.header):
        parts.append(f"header starts with {next(filter(None, table.header), '')[:40]!r}")
    if skipped_count := table.comment_count + len(table.titles):
        parts.append(f"comments, titles and other lines that are not rows: {skipped_count:,}")
    label = table.source.name if isinstance(table.source, Path) else table.label  # it may be stored
    return f"Read {label}: {'; '.join(filter(None, parts))}."


def build_column_error(table: Table, role: Role, problem: str) -> ColumnError:
    """Return an error that states `problem`, names the option for `role` and shows the columns."""
    choices = []
    for index in range(min(table.width, MAX_LISTED_COLUMNS)):
        values = dict.fromkeys(drop_missing(table.get_sample_column(index)))
        examples = [" ".join(value[:30].split()) for value in list(values)[:3]]
        label = table.describe_column(index)
        choices.append(ColumnChoice(f"{table.name}:{index + 1}", label, " | ".join(examples)))
    if role.option:
        prefix = f"{table.name}:" if role.option in table.options.shared else ""
        advice = (
            f"Select it with --{role.option}-column {prefix}HEADING or {prefix}NUMBER "
            f"(`{role.option}_column` in Python and the API)."
        )
        if role.allows_several or role.count > 1:
            advice += " Repeat the option for several, or write 2- for the second and all later."
        advice += " If no column holds them alone, reshape the table."
    else:
        advice = f"Give that column alone the heading `{role.name}`."
    lines = [f"{choice.label}: {choice.examples or 'empty'}" for choice in choices]
    if table.width > MAX_LISTED_COLUMNS:
        lines.append(f"and {table.width - MAX_LISTED_COLUMNS:,} more")
    problem = f"{table.label} {problem}"
    message = "\n  ".join([f"{problem} {advice} Its columns are:", *lines])
    option = f"{role.option}_column" if role.option else ""
    return ColumnError(message, problem, option, choices, role.allows_several)


def _select_by_option(table: Table, role: Role) -> Columns | None:
    prefixed, plain = table.options.get_selectors(role.option, table.name)
    if role.option in table.options.shared:
        plain = [s for s in plain if not NUMBERED.fullmatch(s) and _find_column(table, s)]
        plain = plain if len(plain) >= role.count else []
    if not (selectors := prefixed or plain):
        return None
    # A repeated option may have a heading for each of several tables.
    existing = [selector for selector in selectors if _find_column(table, selector)]
    if not existing or (len(existing) < len(selectors) and not table.schema.shares_option):
        unknown = next(selector for selector in selectors if selector not in existing)
        raise build_column_error(table, role, f"has no column {unknown[:100]!r}.")
    indices = list(dict.fromkeys(i for s in existing for i in _find_column(table, s)))
    starts = [int(s[:-1]) - 1 for s in map(str.strip, existing) if re.fullmatch(r"\d+-", s)]
    if starts:
        indices = [*(index for index in indices if index < min(starts)), min(starts)]
    has_more = bool(starts) or len(indices) > role.count
    if (has_more and not role.allows_several) or (len(indices) < role.count and not starts):
        problem = f"needs {role.count} of its columns as {role.option}s, got {existing}."
        raise build_column_error(table, role, problem)
    return Columns(indices, "option", bool(starts))


def _find_column(table: Table, selector: str) -> list[int]:
    """Return the indices that `selector` means: those with its heading, or else its number."""
    selector = selector.strip()
    if numbered := NUMBERED.fullmatch(selector):
        index = int(numbered[1]) - 1
        if index < table.width:
            return [index]
    exact = [index for index, heading in enumerate(table.header) if heading == selector]
    heading = normalize_heading(selector)
    return exact or [i for i, name in enumerate(table.headings) if name and name == heading]


def _select_by_format(table: Table, role: Role) -> Columns | None:
    selectors = table.format.columns.get(role.name, ()) if table.format else ()
    indices: list[int] = []
    for selector in selectors:
        numbered = NUMBERED.fullmatch(selector)
        indices += [int(numbered[1]) - 1] if numbered else table.find_headings(selector)
    is_open = bool(selectors) and selectors[-1].endswith("-")
    is_single = len(indices) == role.count and not is_open
    if not indices or not (is_single or role.allows_several):
        return None
    return Columns(indices, "format", is_open)


def _select_by_name_or_value(
    table: Table, role: Role, selected: Iterable[Columns]
) -> Columns | None:
    excluded = set(table.find_headings(role.excluded_headings))

    def is_free(index: int) -> bool:
        return index not in excluded and not any(columns.includes(index) for columns in selected)

    named = list(filter(is_free, table.find_headings(role.headings)))
    indices = named
    if role.value_pattern:
        has_value = re.compile(role.value_pattern).search
        fractions = {
            index: compute_fraction(table.get_sample_column(index), has_value)
            for index in filter(is_free, range(min(table.width, SAMPLE_COLUMNS)))
        }
        # A stray value among the genes does not give their column this role.
        minimum = min(0.5, max(fractions.values(), default=0))
        with_values = [i for i, fraction in fractions.items() if fraction and fraction >= minimum]
        narrowed = [index for index in with_values if index in named]
        indices = (with_values if role.selects_all else narrowed or with_values) or named
    if len(indices) > role.count and not role.selects_all:
        if not role.is_required:
            return Columns(indices[:1], "heading")
        labels = " or ".join(map(table.describe_column, indices[:5]))
        problem = f"has several columns that may hold its {role.option or role.name}s: {labels}."
        raise build_column_error(table, role, problem)
    if len(indices) < role.count:
        return None
    return Columns(indices, "heading" if indices is named else "values")


def _select_by_position(
    table: Table, role: Role, selection: Mapping[str, Columns]
) -> Columns | None:
    # R and pandas write row numbers, under a blank heading, before columns called V1 or 0.
    offset = int(table.header[:1] == [""] and any(table.header[1:2]) and not any(table.headings))
    indices = [position + offset for position in role.positions]
    if not indices or indices[-1] >= table.width:
        return None
    if table.width > 1 and any(map(table.get_heading, indices)):
        return None
    # One column out of its usual position shows that the layout is not the usual one.
    is_usual = set(table.headings) - {"", "index"} or all(
        selection[other.name].first == other.positions[0] + offset
        for other in table.schema.roles
        if other.positions and other.name in selection and selection[other.name].rule == "values"
    )
    return Columns(indices, "position") if is_usual else None
