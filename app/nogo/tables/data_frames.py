"""Tables that callers hold in memory: data frames, and lists of rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nogo.tables.text_files import MAX_COLUMNS


@dataclass(frozen=True)
class MemoryTable:
    header: list[str]  # empty if the columns have no names
    columns: list[list[Any]]


def convert_data_frame(frame: Any) -> MemoryTable:
    """Convert a pandas or Polars frame. A pandas index, unless of row numbers, comes last."""
    if hasattr(frame, "iter_columns"):
        return _build_table(frame.columns, [column.to_list() for column in frame.iter_columns()])
    if not hasattr(frame, "index"):
        raise ValueError(f"must be an eager pandas or Polars DataFrame, got {type(frame).__name__}")
    header = list(frame.columns)
    columns = [column.tolist() for _, column in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        is_row_numbers = values.dtype.kind in "iu" and (values <= len(values)).all()
        if name not in header and (name is not None or not is_row_numbers):
            header.append("index" if name is None else name)
            columns.append(values.tolist())
    return _build_table(header, columns)


def convert_rows(rows: list[Any]) -> MemoryTable:
    """Convert dictionaries, or sequences of one length."""
    if all(isinstance(row, Mapping) for row in rows):
        header = list(rows[0])
        if not all(row.keys() <= rows[0].keys() for row in rows):
            raise ValueError(f"must have the first row's keys in each row, {str(header)[:200]}")
        cell_count, padded_count = sum(map(len, rows)), len(rows) * len(header)
        if padded_count > 10 * cell_count:
            raise ValueError(f"has only {cell_count:,} of its {padded_count:,} cells")
        table = _build_table(header, [[row.get(key) for row in rows] for key in header])
    elif all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        if len(widths := set(map(len, rows))) > 1:
            raise ValueError(f"needs rows of one length, got {min(widths)} and {max(widths)}")
        table = _build_table([], list(map(list, zip(*rows, strict=True))))
    else:
        raise ValueError("must be rows or a data frame; convert a series or record array")
    if any({dict, list} & set(map(type, column)) for column in table.columns):
        raise ValueError("must have text or a number in each cell, got a list or an object")
    return table


def format_cell(value: Any) -> str:
    """Return a Python or NumPy value as the text that a file would hold."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, str):
        return str(value)
    if getattr(value, "ndim", 0):  # str() abbreviates a long array
        return str(value.tolist())
    return "" if value is None or str(value) in ("<NA>", "NaT") else str(value)


def _build_table(header: Iterable[Any], columns: list[list[Any]]) -> MemoryTable:
    if len(columns) > MAX_COLUMNS:
        raise ValueError(f"may have {MAX_COLUMNS:,} columns, got {len(columns):,}")
    names = ["" if isinstance(heading, int | np.integer) else str(heading) for heading in header]
    return MemoryTable(names if any(names) else [], columns)
