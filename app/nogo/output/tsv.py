"""Write TSV whose cells a spreadsheet, pandas and R all read as plain text."""

import re
from typing import Any

NEEDS_ESCAPING = re.compile(r'^\s*[=+@-]|["\t\r\n]')
_ANY_NEEDS_ESCAPING = re.compile(r'\x00\s*[=+@-]|["\t\r\n]')  # in cells that each start with NUL


def escape_cell(text: str) -> str:
    if not NEEDS_ESCAPING.search(text):
        return text
    text = re.sub(r"[\t\r\n]", " ", text)
    text = f"'{text}" if text.lstrip().startswith(tuple("=+@-")) else text
    return '"{}"'.format(text.replace('"', '""')) if '"' in text else text


def serialize_table(table: dict[str, list[Any]]) -> bytes:
    columns = [[name, *_format_column(values)] for name, values in table.items()]
    return "\n".join([*map("\t".join, zip(*columns, strict=True)), ""]).encode()


def _format_column(values: list[Any]) -> list[str]:
    """Most columns are all numbers or all plain text, and need no check of each cell."""
    types = set(map(type, values))
    if types in ({int}, {float}):
        texts = {value: str(value) for value in set(values)}
        return list(map(texts.__getitem__, values))
    if types == {str} and not _ANY_NEEDS_ESCAPING.search("\0".join(["", *values])):
        return values
    return list(map(_format_cell, values))


def _format_cell(value: object) -> str:
    if isinstance(value, bool):  # R, pandas and Polars all read TRUE and FALSE as booleans
        return str(value).upper()
    return escape_cell(value) if isinstance(value, str) else "" if value is None else str(value)
