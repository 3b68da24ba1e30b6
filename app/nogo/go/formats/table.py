"""Plain tables of genes and terms, as CAFA, annotation pipelines and spreadsheets write them."""

import re
from collections.abc import Iterator

import polars as pl

from nogo.go.formats.rows import MAX_ROWS, build_row_limit_error, build_truncation_error
from nogo.go.formats.table_layout import FALSE_PATTERN, TERMS, TRUE_PATTERN, Layout, find_layout
from nogo.go.id_patterns import GO_ID
from nogo.go.skipped_rows import ParseReport, drop_rows, format_example, record_rows
from nogo.tables import text_files
from nogo.tables.batches import CELLS, build_selection_mask, get_cell, iter_batches, join_cells
from nogo.tables.cells import MISSING
from nogo.tables.columns import build_column_error, describe_selection
from nogo.tables.schema import ColumnOptions

RELATIONS = "enables|contributes|involved|acts|located|is.active|part.of|colocalizes"
NEGATION_CELL = rf"^NOT[|\s]*$|^(?i:NOT[|\s]+({RELATIONS}))"  # fly has a gene called not
# Here NOT is a name, or the three COG categories N, O and T.
NON_QUALIFIER_HEADINGS = r"cog.*|.*(name|symbol|description)"
# Anything that starts like a GO id, so that a damaged one is reported.
TERM = r"(?i)\bGO(?::\s*[0-9a-z]*|_?\d{3,})"
CATEGORY = r"(?i)\bGO: ?(BP|MF|CC|biological|molecular|cellular)\b"  # a branch
NO_TERM = rf"(?i)^({MISSING}|na|nan|unknown|(no|not|un)[ _a-z].*|terms?)$"
# As in tables that also have pathways, domains and keywords.
OTHER_TERM = r"^(?:[A-FH-Za-fh-z]|G[^Oo]|GOCC)[\w-]*[:.]?[0-9]"
IS_MISSING = pl.element().str.contains(f"^({MISSING})$")


def iter_annotations(report: ParseReport, options: ColumnOptions) -> Iterator[pl.DataFrame]:
    layout = find_layout(report.path, options)
    table = layout.table
    report.columns = describe_selection(table, layout.selection)
    if any("negatives for " in " ".join(row[1:2]) for row in table.sample):
        report.warnings.append("its sets are described as negatives, and were read as positives")
    preamble = " ".join([*table.titles, *table.header])
    _report_unread(report, "above the table", pl.DataFrame({"line": 1, "text": preamble}))
    last_row, has_terms = pl.DataFrame(), False
    for batch in iter_batches(table, with_comments=True):
        comments = batch.filter("is_comment").select("line", text=get_cell(0))
        _report_unread(report, "in a comment", comments)
        rows = _extract_terms(report, layout, batch.filter(~pl.col("is_comment")))
        last_row, has_terms = batch.tail(1), has_terms or rows.height > 0
        yield _extract_genes(report, layout, rows)
    is_truncated = last_row.height and re.search(r"(?i)\bGO(:\d{0,6})?$", last_row["cells"][0][-1])
    if is_truncated and not text_files.ends_with_newline(report.path):
        raise build_truncation_error(report, last_row["line"][0])
    if not has_terms and not any(cause.startswith("not labelled") for cause in report.excluded):
        problem = "has no GO id such as GO:0003723. Its ids may lack GO: in a selected column."
        raise build_column_error(table, TERMS, problem)


def _report_unread(report: ParseReport, location: str, rows: pl.DataFrame) -> None:
    """Count the GO ids in the column `text` of `rows`, which are not taken as annotations."""
    ids = rows.select("line", id=pl.col("text").str.extract_all(GO_ID))
    ids = ids.explode("id", empty_as_null=False)
    report.row_count += ids.height
    record_rows(report.excluded, f"GO ids {location}", ids, format_example(pl.col("id")))


def _extract_terms(report: ParseReport, layout: Layout, rows: pl.DataFrame) -> pl.DataFrame:
    """Add each row's list of terms. Every GO id of a row becomes one of them, or is reported."""
    table, genes, terms = layout.table, layout.selection["gene"], layout.selection["term"]
    index, is_gene = pl.int_range(pl.len()), build_selection_mask(genes)
    if terms.rule in ("option", "format"):
        is_term, reason = build_selection_mask(terms), "outside the selected columns of terms"
    else:
        is_term = ~index.is_in(layout.excluded_indices)
        labels = " and ".join(map(table.describe_column, layout.excluded_indices[:3]))
        reason = f"in {labels}, whose heading says that they are not the gene's own"
    if terms.rule in ("option", "format") or layout.excluded_indices:
        _report_unread(report, reason, rows.select("line", text=join_cells(~is_term & ~is_gene)))

    text = join_cells(is_term & ~is_gene & ~index.is_in(layout.bare_id_indices))
    for bare_index in layout.bare_id_indices:
        text += " " + get_cell(bare_index).str.replace_all(r"(^|[\s,;|])([0-9]+)", "$1 GO:$2")
    may_negate = ~is_gene & ~index.is_in(table.find_headings(NON_QUALIFIER_HEADINGS))
    is_negated = CELLS.list.eval(may_negate & pl.element().str.contains(NEGATION_CELL)).list.any()
    rows = rows.with_columns(
        **{name: get_cell(column) for name, column in layout.attribute_indices.items()}
    )
    qualifier = pl.col("qualifier") if "qualifier" in layout.attribute_indices else pl.lit("")
    rows = rows.with_columns(
        id=join_cells(is_gene & ~IS_MISSING),
        qualifier=pl.when(is_negated).then(pl.lit("NOT")).otherwise(qualifier),
        term=text.str.replace_all(r"_(GO)|([0-9]{7})_", "$2 $1")
        .str.replace_all(CATEGORY, "")
        .str.extract_all(TERM),
    )
    report.row_count += rows.select(pl.col("term").list.len().clip(1).sum()).item()
    has_no_term, example = pl.col("term").list.len() == 0, format_example(CELLS.list.join(" | "))
    cause = f"a GO id in {table.describe_column(genes.first)}, among the genes"
    rows = drop_rows(report.unusable, cause, rows, pl.col("id").str.contains(GO_ID), example)
    is_blank = get_cell(terms.first).str.contains(NO_TERM)
    rows = drop_rows(report.excluded, "no term", rows, has_no_term & is_blank)
    is_other = has_no_term & get_cell(terms.first).str.contains(OTHER_TERM)
    rows = drop_rows(report.excluded, "a term that is not GO's", rows, is_other, example)
    rows = drop_rows(report.unusable, "no GO id", rows, has_no_term, example)
    for label_index, yes_is_positive in layout.labels.items():
        label, column = get_cell(label_index), table.describe_column(label_index)
        is_yes = label.str.contains(TRUE_PATTERN)
        is_no = label.str.contains(f"{FALSE_PATTERN}|^({MISSING})$")
        is_unclear, is_negative = ~is_yes & ~is_no, is_no if yes_is_positive else is_yes
        rows = drop_rows(
            report.unusable, f"an unclear label in {column}", rows, is_unclear, example
        )
        rows = drop_rows(report.excluded, f"not labelled positive in {column}", rows, is_negative)
    return rows.drop("cells")


def _extract_genes(report: ParseReport, layout: Layout, rows: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each gene and each term of `rows`."""
    gene, attributes = pl.col("id"), layout.attribute_indices
    rows = rows.with_columns(
        # Enrichr writes TP53,1.0, and Affymetrix TP53 /// MDM2.
        id=gene.str.replace_all(r",[01]\.[0-9]+(\t|$)| /{2,} ", "\t")
        .str.replace(r"^(?:c\(|[\[{])(.*)[])}]$|^\(('.*)\)$", "$1$2")  # as R or Python prints lists
        .str.extract_all(layout.gene_pattern)
        .list.eval(pl.element().str.strip_chars(' "\n').str.replace("^'(.*)'$", "$1"))
        .list.eval(pl.element().filter(~IS_MISSING))
    )
    gene_count = gene.list.len().cast(pl.Int64)
    if rows.select((gene_count * pl.col("term").list.len()).sum()).item() > MAX_ROWS:
        raise build_row_limit_error(report)
    if "symbol" in attributes:  # it cannot be the symbol of several genes
        rows = rows.with_columns(
            symbol=pl.when(gene_count == 1).then("symbol").otherwise(pl.lit(""))
        )
    rows = rows.explode("id", empty_as_null=True).explode("term", empty_as_null=True)
    rows = rows.with_columns(gene.fill_null("").str.replace(r"^([0-9]+)\.0$", "$1"))
    prefix = pl.format("{}:", "db") if "db" in attributes else pl.lit(layout.id_prefix)
    is_complete = gene.str.contains("^$|:") | (prefix == ":")
    full_id = pl.when(is_complete).then(gene).otherwise(prefix + gene)
    name = pl.when(prefix == "UniProtKB:").then(gene.str.replace(r"-\d+$", "")).otherwise(gene)
    symbol = pl.col("symbol") if "symbol" in attributes else name
    implied_type = full_id.str.extract("^(Complex|RNA)(?:Portal|central):").fill_null("")
    return rows.with_columns(
        pl.col("term").str.replace(r"\s+", ""),
        id=full_id,
        symbol=pl.when(symbol.str.contains(f"^({MISSING})$")).then(name).otherwise(symbol),
        type=pl.col("type") if "type" in attributes else implied_type,
    )
