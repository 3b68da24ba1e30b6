"""The types of option values. A parser raises ValueError, with a reason if the type's is vague."""

import re
from collections.abc import Callable, Iterable
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from pydantic_core import core_schema

from nogo.queries.options.declaration import OptionType
from nogo.settings import expand_exponent
from nogo.tables.cells import is_number
from nogo.tables.data_frames import MemoryTable, convert_data_frame, convert_rows, format_cell
from nogo.tables.table import Source
from nogo.tables.text_files import MAX_LIST_CHARACTERS, FileText, read_text

Names: TypeAlias = str | Iterable[str] | Path  # pasted text, one name an item, or a file
Pairs: TypeAlias = str | Iterable[Any] | Path  # a table as text, rows, a data frame or a file
Columns: TypeAlias = str | int | list[str | int]  # headings, or numbers from 1
Size: TypeAlias = int | str  # a number, a percentage such as "5%", or "all"
MAX_TEXT_LENGTH, MAX_ITEMS = 300, 100


def build_integer_type(minimum: int, maximum: int = 10**9) -> OptionType:
    validator = core_schema.int_schema(ge=minimum, le=maximum)
    return OptionType(
        core_schema.no_info_before_validator_function(expand_exponent, validator),
        {"type": "integer", "minimum": minimum, "maximum": maximum},
        f"a whole number from {minimum:,} to {maximum:,}",
    )


def build_choice_type(*choices: str) -> OptionType:
    schema = {"type": "string", "enum": list(choices)}
    description = f"one of {', '.join(choices)}"
    return OptionType(core_schema.literal_schema(list(choices)), schema, description)


def _build_parsed_type(
    parse: Callable[[Any], Any], description: str, *schemas: Any, is_repeatable: bool = True
) -> OptionType:
    validator = core_schema.no_info_plain_validator_function(parse)
    return OptionType(validator, {"anyOf": list(schemas)}, description, is_repeatable)


def _parse_size(value: Any) -> Size:
    text: str = expand_exponent(str(value).strip().lower())
    if text == "all":
        return text
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,9})? ?%", text) and 0 < float(text[:-1]) <= 100:
        return f"{float(text[:-1]):g}%"
    if re.fullmatch(r"[1-9][0-9]{0,2}([, _'\xa0\u202f][0-9]{3})+", text):
        text = re.sub("[^0-9]", "", text)
    if not (text.isascii() and text.isdecimal() and (digits := text.lstrip("0"))):
        raise ValueError
    return int(digits) if len(digits) < 10 else "all"


def parse_items(value: Any) -> list[str | MemoryTable]:
    """Return the items of a list as names, and its files and frames as `FileText` and tables."""
    if hasattr(value, "columns"):
        return [convert_data_frame(value)]
    if isinstance(value, str):
        return [FileText.normalize(value)]
    if isinstance(value, bytes | PathLike | int | np.integer):
        value = [value]
    items = list(value) if isinstance(value, Iterable) else [{}]
    types = set(map(type, items))
    if types & {dict, list, set}:
        raise ValueError
    if any(issubclass(item_type, tuple | np.ndarray | np.void) for item_type in types):
        return [convert_rows(items)]
    if type(value).__name__ == "Series" and all(is_number(format_cell(i) or "0") for i in items):
        return [convert_data_frame(value.to_frame())]  # its name and index show if these are ids
    if types == {str}:
        return items
    character_count = 0
    for index, item in enumerate(items):
        # Bytes are a file's content. Only Python and the command can give a path.
        if type(item) is bytes or isinstance(item, PathLike):
            items[index] = FileText(read_text(item if isinstance(item, bytes) else Path(item)))
            if (character_count := character_count + len(items[index])) > MAX_LIST_CHARACTERS:
                raise ValueError(
                    f"may have files of at most {MAX_LIST_CHARACTERS:,} characters in all"
                )
        elif not isinstance(item, FileText):
            items[index] = format_cell(item)
    return items


def _parse_strings(value: Any) -> list[str]:
    items = list(value) if isinstance(value, list | tuple | set) else [value]
    if len(items) > MAX_ITEMS or not all(isinstance(item, str | Real) for item in items):
        raise ValueError
    return [format_cell(item) for item in items if item != ""]


def _parse_table(value: Any) -> Source | None:
    """Return `value` as a table's source, unless it is a list. Bytes are a file's content."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str | bytes | PathLike):
        value = value[0]
    if isinstance(value, PathLike):
        if Path(value).exists() and not Path(value).is_file():
            raise ValueError(f"must be a regular file, got {value}")
        return Path(value)
    if isinstance(value, bytes):
        return read_text(value)
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("is not text: it holds NUL bytes")
        if re.fullmatch(r"\S+\.(tsv|csv|txt|gz|xlsx)", value[:5000]):
            raise ValueError("must be the file's content, or in Python its Path, and not its name")
        return FileText.normalize(value)
    return convert_data_frame(value) if hasattr(value, "columns") else None


def _parse_pairs(value: Any) -> Source | None:
    if (source := _parse_table(value)) is not None:
        return source
    rows = list(value) if isinstance(value, Iterable) and not isinstance(value, dict) else [None]
    if all(isinstance(row, str) for row in rows):
        return _parse_table("\n".join(map(str, rows)))
    return convert_rows(rows)


def _parse_groups(value: Any) -> list[Any] | dict[str, str] | Source:
    if (source := _parse_table(value)) is not None:
        return source
    # A pandas series is by name if its index has names, and else in the genes' order.
    if hasattr(value, "items") and not all(type(key) is int for key in value.keys()):  # noqa: SIM118
        value = dict(value.items())
    if isinstance(value, dict):
        if any(isinstance(group, list | tuple | set) for group in value.values()):
            raise ValueError("must give each gene's group, not each group's genes")
        return {format_cell(name): format_cell(group) for name, group in value.items()}
    items = parse_items(value.to_list() if hasattr(value, "to_list") else value)
    return items[0] if items and isinstance(items[0], MemoryTable) else items


_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}, _STRING
_CELL = {"anyOf": [_STRING, {"type": "number"}]}
_ROW = {"type": "array", "items": _CELL}
TEXT = OptionType(
    core_schema.str_schema(max_length=MAX_TEXT_LENGTH, coerce_numbers_to_str=True),
    {"type": "string", "maxLength": MAX_TEXT_LENGTH},
    f"text of at most {MAX_TEXT_LENGTH} characters",
)
FLAG = OptionType(core_schema.bool_schema(), {"type": "boolean"}, "true or false")
NON_NEGATIVE = OptionType(
    core_schema.float_schema(ge=0, allow_inf_nan=False),
    {"type": "number", "minimum": 0},
    "a finite number from 0 up",
)
FRACTION = OptionType(
    core_schema.float_schema(gt=0, lt=1, allow_inf_nan=False),
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    "a number between 0 and 1",
)
SIZE = _build_parsed_type(
    _parse_size,
    "a whole number from 1 up, a percentage such as 5%, or 'all'",
    {"type": "integer", "minimum": 1},
    {"type": "string", "pattern": "^(all|(100|[1-9][0-9]?)%)$"},
    is_repeatable=False,
)
NAMES = _build_parsed_type(parse_items, "text, a list of names, or a data frame", *_STRINGS)
CODES = _build_parsed_type(_parse_strings, "experimental, no-iea, or a list of codes", *_STRINGS)
COLUMNS = _build_parsed_type(_parse_strings, f"at most {MAX_ITEMS} headings or numbers", *_STRINGS)
PAIRS = _build_parsed_type(_parse_pairs, "a table", {"type": "array", "items": _ROW}, _STRING)
GROUPS = _build_parsed_type(
    _parse_groups,
    "a table of genes and groups, or a group for each gene",
    _ROW,
    {"type": "object", "additionalProperties": _CELL},
    _STRING,
    is_repeatable=False,
)
