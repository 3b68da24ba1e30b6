"""NCBI's gene2go, which holds all species in one file and has no symbols."""

import re
from collections.abc import Iterator

import polars as pl

from nogo.go.formats.rows import iter_tsv_batches
from nogo.go.skipped_rows import ParseReport

COLUMNS = ("taxon", "id", "term", "evidence", "qualifier", "term_name", "pubmed", "category")
HEADER = r'(?i)tax_id"?[\t ]+"?GeneID"?[\t ]+"?GO_ID'
# Users cut their species out with grep, which loses the header.
ROW = r"(?m)^\d+\t\d+\tGO:\d{7}(\t[^\t\n]*){4}\t(Process|Function|Component)\s*$"


def matches_format(head: str) -> bool:
    return bool(re.search(ROW, head[:20_000]) or re.search(HEADER, head[:20_000]))


def iter_annotations(report: ParseReport, head: str) -> Iterator[pl.DataFrame]:
    for rows in iter_tsv_batches(report, COLUMNS, min_width=8, comment="(?i:#|tax_id)"):
        yield rows.with_columns(
            id=pl.col("id").str.replace(r"^(.)", "NCBIGene:$1"),
            symbol="id",
            reference=pl.col("pubmed").str.strip_chars("-").str.replace_all(r"(\d+)", "PMID:$1"),
        )
