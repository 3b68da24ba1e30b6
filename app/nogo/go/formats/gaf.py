"""GO's annotation format, versions 1.0 to 2.2."""

import re
from collections.abc import Iterator
from datetime import date

import polars as pl

from nogo.go.formats.rows import iter_tsv_batches
from nogo.go.id_patterns import GO_ID
from nogo.go.skipped_rows import ParseReport, drop_rows, format_example

COLUMNS = (
    "db", "id", "symbol", "qualifier", "term", "reference", "evidence", "with_from", "aspect",
    "name", "synonyms", "type", "taxon", "date", "assigned_by", "extension", "form",
)  # fmt: skip
VERSIONS = ("1.0", "2.0", "2.1", "2.2")
VERSION_LINE = re.compile(r"!\s*gaf-version:\s*([\w.]+)", re.IGNORECASE)
# A GO id in column 5 and a one-letter aspect in column 9, however they are separated, then a
# taxon or a date.
ROW = re.compile(
    r'^(?:[^\t,;\n]*[\t,;]){4}[" ]*GO:\d{7}[" ]*[\t,;](?:[^\t\n]*?[\t,;]){3}[" ]*[PFC][" ]*'
    r"[\t,;](?:.*taxon:|(?:[^\t]*\t){4}\d{8}\t)",
)
DATES = (
    r"(?P<year>\d{4})-?(?P<month>\d\d)-?(?P<day>\d\d)",
    r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})",  # GO's own stamps, until 2018
)


def matches_format(head: str) -> bool:
    rows = [line[:2000] for line in head.split("\n", 300)[:300]]
    return bool(VERSION_LINE.search(head)) or any(ROW.match(row) for row in rows)


def parse_header_date(head: str) -> str | None:
    """Return the first valid creation date in the header lines of `head`, in ISO format."""
    for value in re.findall(r"(?im)^![\w -]*?\b(?:date|generated)\b[\w -]*:\s*(.*)", head):
        for pattern in DATES:
            if match := re.match(pattern, value):
                try:
                    return date(**{k: int(v) for k, v in match.groupdict().items()}).isoformat()
                except ValueError:
                    continue
    return None


def iter_annotations(report: ParseReport, head: str) -> Iterator[pl.DataFrame]:
    version = VERSION_LINE.search(head)
    if version and version[1] not in VERSIONS:
        report.warnings.append(f"GAF version {version[1]} is unknown, and was read as 2.2")
    is_invalid, example = ~pl.col("term").str.contains(f"^{GO_ID}$"), format_example(pl.col("term"))
    for rows in iter_tsv_batches(report, COLUMNS, min_width=15, comment="[!#]"):
        rows = drop_rows(report.unusable, "column 5 is not a GO id", rows, is_invalid, example)
        has_id = (pl.col("db") != "") & (pl.col("id") != "")
        yield rows.with_columns(
            id=pl.when(has_id).then(pl.format("{}:{}", "db", "id")).otherwise(pl.lit("")),
            symbol=pl.when(pl.col("symbol") != "").then("symbol").otherwise("id"),
        )
