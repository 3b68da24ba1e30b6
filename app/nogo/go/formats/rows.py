"""The columns, limits and tab-separated parser that the annotation readers share."""

from collections.abc import Iterator, Sequence

import polars as pl

from nogo.errors import InputError
from nogo.go.skipped_rows import ParseReport, drop_rows, format_example
from nogo.tables.batches import iter_lines

# Beside `line`, `id` and `term`. A reader leaves out those that its format lacks.
COLUMN_DEFAULTS = dict.fromkeys(
    ("symbol", "qualifier", "reference", "evidence", "with_from", "name", "synonyms", "type",
     "form"),
    "",
) | {"taxon": None}  # fmt: skip
# Only the token NOT negates: "acts_upstream_of_negative_effect" is a positive.
NEGATION = r"(?i)(^|[|\s,;])NOT([|\s,;]|$)"
# Of two taxa, the first is the gene's own.
TAXON = r"(?i)^(?:(?:NCBI)?taxon:)?\s*([0-9]{1,9})(?:\.0)?\s*(?:\||$)"
MAX_ROWS = 50_000_000


def build_row_limit_error(report: ParseReport) -> InputError:
    return InputError(f"{report.path} has over {MAX_ROWS:,} annotations, which is too many.")


def build_truncation_error(report: ParseReport, line: int) -> InputError:
    return InputError(
        f"{report.path} is incomplete: it breaks off in line {line}. Download or copy it again."
    )


def iter_tsv_batches(
    report: ParseReport, columns: Sequence[str], *, min_width: int, comment: str
) -> Iterator[pl.DataFrame]:
    """Yield batches of rows with fixed `columns`, of which a row must have `min_width`."""
    line = pl.col("text")
    cause = f"not {len(columns)} tab-separated columns"
    example = format_example(pl.format("{} columns", "width"))
    for lines in iter_lines(report.path):
        rows = lines.filter(~line.str.contains(rf'^[\s"\x{{feff}}]*({comment}|$)')).with_columns(
            line.str.split_exact("\t", len(columns) - 1).struct.rename_fields(columns).alias("row"),
            width=line.str.count_matches("\t", literal=True) + 1,
        )
        report.row_count += rows.height
        is_short = pl.col("width") < min_width
        truncated = rows.filter(
            is_short, ~pl.col("ended") | line.str.contains("unexpected end of file")
        )
        if truncated.height:
            raise build_truncation_error(report, truncated["line"][0])
        is_long = pl.col("width") > len(columns)
        if rows.select(is_long.any()).item():
            is_long = line.str.contains(rf"^([^\t]*\t){{{len(columns)}}}\s*\S")
        rows = drop_rows(report.unusable, cause, rows, is_short | is_long, example)
        has_quotes = rows["text"].str.contains('"', literal=True).any()
        cells = pl.col(columns).fill_null("").str.strip_chars()
        if has_quotes:  # a spreadsheet wraps some cells in quotes on saving
            cells = cells.str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
        yield rows.unnest("row").select("line", cells)
