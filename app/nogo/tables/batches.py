"""A large file's lines or rows as Polars frames, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from nogo.tables import text_files
from nogo.tables.columns import Columns
from nogo.tables.data_frames import MemoryTable, format_cell
from nogo.tables.table import SPREADSHEET_ERROR, Table

BATCH_CELLS = 500_000
CELLS = pl.col("cells")
SCHEMA = pl.Schema({"line": pl.UInt32, "cells": pl.String, "is_comment": pl.Boolean})


def iter_lines(source: Path | str) -> Iterator[pl.DataFrame]:
    """Yield frames of `line` (from 1), `text` and `ended`, which only a cut-off last line lacks."""
    first_line = 1
    for chunk in text_files.iter_chunks(source):
        lines = pl.Series("text", [chunk]).str.split("\n")[0].to_frame("text")
        lines = lines.with_row_index("line", first_line)
        first_line += lines.height - 1
        yield lines.with_columns(ended=pl.col("line") < first_line)


def iter_batches(table: Table, *, with_comments: bool = False) -> Iterator[pl.DataFrame]:
    """Yield `table.iter_lines()` as frames of `line`, `cells` and `is_comment`.

    A comment has its whole text as its only cell. The table's row and comment counts are updated.
    """
    if isinstance(table.source, MemoryTable):
        batches = _convert_table(table.source)
    else:
        batches = _split_text(table, table.source)
    for rows in batches:
        comment_count = int(rows["is_comment"].sum())
        table.comment_count += comment_count
        table.row_count += rows.height - comment_count
        yield rows if with_comments else rows.filter(~pl.col("is_comment"))


def get_cell(index: int) -> pl.Expr:
    return CELLS.list.get(index, null_on_oob=True).fill_null("")


def join_cells(mask: pl.Expr) -> pl.Expr:
    """Return each row's cells that satisfy `mask`, joined by tabs."""
    return CELLS.list.eval(pl.element().filter(mask)).list.join("\t")


def build_selection_mask(columns: Columns) -> pl.Expr:
    """Return a mask, for use in `CELLS.list.eval`, of the cells that are in `columns`."""
    index = pl.int_range(pl.len())
    mask = index.is_in(columns.indices)
    return mask | (index > columns.indices[-1]) if columns.is_open else mask


def _split_text(table: Table, source: Path | str) -> Iterator[pl.DataFrame]:
    """Polars splits plain lines several times faster than `Table`, which parses all others."""
    text, delimiter = pl.col("text"), table.delimiter or "\0"
    is_comment = text.str.contains(table.comment_pattern) & ~text.str.contains(SPREADSHEET_ERROR)
    is_special = text.str.contains('"', literal=True)
    is_special |= text.str.len_bytes() >= text_files.MAX_COLUMNS
    if delimiter == "\t" and table.term_pattern:
        is_special |= ~text.str.contains("\t", literal=True) & text.str.contains(table.term_pattern)
    for lines in iter_lines(source):
        lines = lines.filter(
            pl.col("line") >= table.first_line, text.str.strip_chars(f"{delimiter} \t\xa0") != ""
        ).with_columns(is_comment=is_comment)
        has_special = lines.select((is_special & ~pl.col("is_comment")).any()).item()
        if has_special or (lines.height and table.format and table.format.line_pattern):
            yield from _batch_rows(table, lines["line"][0])
            return
        plain = text.str.strip_chars().str.replace_all(r"[ \t]+", " ") if delimiter == " " else text
        cells = plain.str.split(delimiter).list.eval(pl.element().str.strip_chars())
        if lines["is_comment"].any():
            cells = pl.when("is_comment").then(text.str.split("\0")).otherwise(cells)
        # A line's size bounds its cells, so that short or empty cells cannot exhaust memory.
        batch_numbers = (lines["text"].str.len_bytes() + 16).cum_sum() // (8 * BATCH_CELLS)
        for batch in lines.with_columns(batch=batch_numbers).partition_by("batch"):
            yield batch.select("line", cells.alias("cells"), "is_comment")


def _batch_rows(table: Table, first_line: int) -> Iterator[pl.DataFrame]:
    def build_frame() -> pl.DataFrame:  # no text holds the NUL that joins the cells
        return pl.DataFrame(batch, SCHEMA, orient="row").with_columns(CELLS.str.split("\0"))

    batch: list[tuple[int, str, bool]] = []
    size = 0
    for line, cells in table.iter_lines(first_line):
        text = cells if isinstance(cells, str) else "\0".join(cells)
        batch.append((line, text, isinstance(cells, str)))
        if (size := size + len(text) + 16) > 8 * BATCH_CELLS:
            yield build_frame()
            batch, size = [], 0
    yield build_frame()


def _convert_table(source: MemoryTable) -> Iterator[pl.DataFrame]:
    row_count = len(source.columns[0]) if source.columns else 0
    step = max(1, BATCH_CELLS // max(1, len(source.columns)))
    for start in range(0, row_count, step):
        series = [_convert_column(values[start : start + step]) for values in source.columns]
        frame = pl.DataFrame({str(index): column for index, column in enumerate(series)})
        frame = frame.select(cells=pl.concat_list(pl.all().str.strip_chars()), is_comment=False)
        yield frame.with_row_index("line", start + 1)


def _convert_column(values: list[Any]) -> pl.Series:
    """`format_cell` for a column, without a Python call for each cell where all have one type."""
    types = set(map(type, values))
    if types == {float}:
        text = pl.Series(values).fill_nan(None).cast(pl.String).fill_null("")
        return text.str.strip_suffix(".0")
    to_text = str if types == {int} else format_cell
    return pl.Series(values if types == {str} else list(map(to_text, values)), dtype=pl.String)
