"""Read a list of terms: pasted ids, a table, or the OBO file of a slim."""

import re
from collections.abc import Iterable

from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import TERMS
from nogo.resolution.readers.gene_cells import MAX_ENTRIES, check_entry_count, check_list_rows
from nogo.tables.columns import select_columns
from nogo.tables.data_frames import MemoryTable
from nogo.tables.schema import ColumnOptions, Schema
from nogo.tables.table import Table
from nogo.tables.text_files import FileText

# Anything that starts like a GO id, so that a damaged one is reported.
GO_ID_LIKE = re.compile(r"(?i)\bGO:(?!(?:BP|MF|CC)\b)\w*|\bGO_?[0-9]{7}\b")
BARE_ID = r"(?<![\w.:])[0-9]{7}(?![\w.])"
STANZA = r"(?m)^\[Term\]"
OTHER_HEADINGS = "ids?|name|x"
SCHEMA = Schema((TERMS,), FORMATS, GO_ID_LIKE.search, OTHER_HEADINGS, shares_option=True)


def read_term_entries(
    items: Iterable[str | MemoryTable], name: str, options: ColumnOptions
) -> list[str]:
    """Return the terms of the option `name`, in order and as written.

    An item, a line or a table's row that has no GO id is still an entry, so that the entries stay
    aligned with the caller's other data.
    """
    entries: list[str] = []
    for item in items:
        if isinstance(item, FileText | MemoryTable) or "\n" in item.strip():
            entries += _read_source(item, name, options)
        else:
            entries += terms if len(terms := _split_line(item)) > 1 else [item]
        check_entry_count(len(entries), name)
    return entries


def _read_source(source: str | MemoryTable, name: str, options: ColumnOptions) -> list[str]:
    if isinstance(source, str):
        if re.search(STANZA, source):
            stanzas = re.findall(rf"{STANZA}.*((?:\n[^[\n].*)*)", source)
            live = (text for text in stanzas if not re.search(r"(?m)^is_obsolete: *true", text))
            return [term for text in live for term in re.findall(r"(?m)^id: *(GO:\w+)", text)]
        if "\n" not in source.strip():
            return _split_line(source)
    table = Table(source, name, SCHEMA, options)
    check_list_rows(table, TERMS)
    has_columns = (
        table.header or table.delimiter == "\t" or any(options.get_selectors("term", name))
    )
    column = select_columns(table)["term"] if has_columns and table.width > 1 else None
    entries: list[str] = []
    for _, row in table.iter_rows():
        text = " ".join(column.get_cells(row) if column else row).strip()
        entries += GO_ID_LIKE.findall(text) or re.findall(BARE_ID, text) or [text]
        check_entry_count(len(entries), name)
    return entries


def _split_line(line: str) -> list[str]:
    ids = re.findall(f"{GO_ID_LIKE.pattern}|{BARE_ID}", line)
    items = [item.strip() for item in re.split("[,;]", line.strip(",; \n"), maxsplit=MAX_ENTRIES)]
    is_list = len(items) > 1 and all(re.fullmatch(r"[\w:]*", item) for item in items)
    return items if ids and is_list else ids
