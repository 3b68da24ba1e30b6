"""Read one organism's rows from an annotation file of any supported format."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from nogo.errors import InputError, MultipleSpeciesError
from nogo.go.formats import gaf, gene2go, table
from nogo.go.formats.rows import COLUMN_DEFAULTS, MAX_ROWS, NEGATION, TAXON, build_row_limit_error
from nogo.go.formats.taxonomy import NO_TAXON, assign_taxa, read_taxonomy
from nogo.go.id_patterns import GO_ID
from nogo.go.organisms import ALL_ORGANISMS, Taxa, expand_strains
from nogo.go.skipped_rows import ParseReport, drop_rows, format_example, record_rows
from nogo.tables import text_files
from nogo.tables.schema import ColumnOptions

GPAD = r"(?im)^!\s*gpad?-version|^([^\t\n]*\t){3}GO:\d{7}\t[^\t\n]*\tECO:\d+(\t[^\t\n]*){6}$"


@dataclass(frozen=True)
class Annotations:
    rows: pl.DataFrame  # line, id, term, negated and the columns of `COLUMN_DEFAULTS`
    taxa: tuple[int, ...]  # most frequent first; the requested ones if the file names none
    date: str | None
    report: ParseReport


def read_annotations(
    path: Path,
    taxa: Taxa = None,
    columns: ColumnOptions | None = None,
    taxonomy: Path | None = None,
) -> Annotations:
    """Read the rows of `taxa` from `path`. `taxonomy` is a table of each gene's taxon."""
    head = text_files.read_head(path)
    _check_file_type(path, head)
    report = ParseReport(path)
    taxon_counts: Counter[int] = Counter()
    batches: list[pl.DataFrame] = []
    columns = columns or ColumnOptions()
    gene_taxa = read_taxonomy(taxonomy, columns) if taxonomy else None

    def is_mixed() -> bool:
        return taxa is None and not set(taxon_counts) <= expand_strains(list(taxon_counts)[:1])

    for rows in _iter_batches(report, head, columns):
        defaults = {k: pl.lit(v, pl.String) for k, v in COLUMN_DEFAULTS.items() if k not in rows}
        rows = rows.with_columns(**defaults).select("line", "id", "term", *COLUMN_DEFAULTS)
        if gene_taxa is not None:
            rows = assign_taxa(rows, gene_taxa)
        rows = _filter_taxa(rows, taxa, taxon_counts, report)
        if not is_mixed():  # otherwise an error follows, once all taxa are counted
            batches.append(_filter_gene_rows(rows, report))
        if sum(batch.height for batch in batches) > MAX_ROWS:
            raise build_row_limit_error(report)
    taxon_summary = ", ".join(f"{taxon} ({n:,} rows)" for taxon, n in taxon_counts.most_common(20))
    if is_mixed():
        is_table = not (gaf.matches_format(head) or gene2go.matches_format(head))
        raise (MultipleSpeciesError if is_table else InputError)(
            f"{path} mixes {len(taxon_counts):,} taxa: {taxon_summary}. If they are one species "
            "and its strains, keep all with --taxon any. If not, give --taxon for those that you "
            "want, or build every species separately with --taxon each."
        )
    if taxonomy and 2 * taxon_counts[NO_TAXON] > taxon_counts.total():
        raise InputError(
            f"{taxonomy} has no taxon for most genes of {path}. Use the same ids in both."
        )
    if taxonomy and (missing_count := taxon_counts[NO_TAXON]):
        report.warnings.append(f"{taxonomy.name} has no taxon for {missing_count:,} of the rows")
    file_taxa = [taxon for taxon, _ in taxon_counts.most_common()]
    if (
        taxa == "any"
        and sum(bool({*organism.taxa} & {*file_taxa}) for organism in ALL_ORGANISMS) > 1
    ):
        report.warnings.append("several species are ranked as one: use --taxon each to part them")
    report.check_unusable_fraction()
    if not any(rows.height for rows in batches):
        hint = f". Its taxa are {taxon_summary}; choose with --taxon" if taxon_counts else ""
        raise report.build_error(f"has no usable rows for this organism{hint}")
    requested = () if isinstance(taxa, str) else tuple(map(int, taxa or ()))
    for strain in sorted(expand_strains(requested).intersection(file_taxa).difference(requested)):
        report.warnings.append(f"taxon {strain} is the same species: add --taxon {strain}")
    kept_taxa = tuple(taxon for taxon in file_taxa if not requested or taxon in requested)
    return Annotations(
        pl.concat(batches), kept_taxa or requested, gaf.parse_header_date(head), report
    )


def _iter_batches(report: ParseReport, head: str, columns: ColumnOptions) -> Iterator[pl.DataFrame]:
    for reader in (gaf, gene2go):
        if reader.matches_format(head):
            if any(any(columns.get_selectors(name, "annotations")) for name in ("gene", "term")):
                report.warnings.append("its format fixes its columns, so none could be chosen")
            return reader.iter_annotations(report, head)
    return table.iter_annotations(report, columns)


def _check_file_type(path: Path, head: str) -> None:
    if not head.strip():
        raise InputError(f"{path} is empty.")
    if text_files.looks_like_markup(head):
        raise InputError(f"{path} looks like a web page, not annotations. Download it again.")
    if re.search(GPAD, head[:20_000]):
        raise InputError(
            f"{path} is GPAD, which has no symbols or taxa. Use the GAF of the same release."
        )
    if re.search(r"(?m)^\[Term\]", head):
        raise InputError(f"{path} is an ontology. Give it as --ontology, not as annotations.")


def _filter_taxa(
    rows: pl.DataFrame, taxa: Taxa, taxon_counts: Counter[int], report: ParseReport
) -> pl.DataFrame:
    rows = rows.with_columns(taxon_id=pl.col("taxon").str.extract(TAXON).cast(pl.Int32))
    taxon_counts.update(dict(rows["taxon_id"].drop_nulls().value_counts().sort("taxon_id").rows()))
    is_unreadable = pl.col("taxon_id").is_null() & pl.col("taxon").is_not_null()
    example = format_example(pl.col("taxon"))
    if taxa is None or isinstance(taxa, str):
        record_rows(report.retained, "unreadable taxon", rows.filter(is_unreadable), example)
    else:
        rows = drop_rows(report.unusable, "unreadable taxon", rows, is_unreadable, example)
        is_other = ~pl.col("taxon_id").is_in(list(taxa))
        rows = drop_rows(report.excluded, "other taxa", rows, is_other, pl.format("{}", "taxon_id"))
    return rows.drop("taxon").rename({"taxon_id": "taxon"})


def _filter_gene_rows(rows: pl.DataFrame, report: ParseReport) -> pl.DataFrame:
    object_type, term = pl.col("type"), pl.col("term")
    rows = drop_rows(report.excluded, "complexes", rows, object_type.str.contains("(?i)complex"))
    rows = drop_rows(report.unusable, "no gene id", rows, pl.col("id") == "", format_example(term))
    is_invalid = ~term.str.contains(f"^{GO_ID}$")
    rows = drop_rows(report.unusable, "not a GO id", rows, is_invalid, format_example(term))
    return rows.with_columns(
        pl.col("evidence").str.to_uppercase(),
        term="GO:" + term.str.slice(3),
        negated=pl.col("qualifier").str.contains(NEGATION),
    )


POOLED_NAME = "others"
# A species is ranked separately if it has this many genes, or this fraction of all genes.
MIN_GENES, MIN_GENE_FRACTION = 200, 0.01


def split_by_species(annotations: Annotations) -> dict[str, Annotations]:
    """Split `annotations` by taxon, largest first. Small species are pooled under POOLED_NAME."""
    strains = {strain: organism.taxa[0] for organism in ALL_ORGANISMS for strain in organism.taxa}
    species = pl.col("taxon").max().over("id").fill_null(NO_TAXON).replace(strains)
    rows = annotations.rows.with_columns(
        species=pl.col("taxon").fill_null(species).replace(strains)
    )
    counts = rows.group_by("species").agg(genes=pl.col("id").n_unique())
    counts = counts.sort("genes", "species", descending=True)
    min_gene_count = min(MIN_GENES, MIN_GENE_FRACTION * int(counts["genes"].sum()))
    names = {
        taxon: str(taxon) if gene_count >= min_gene_count and taxon != NO_TAXON else POOLED_NAME
        for taxon, gene_count in counts.rows()
    }
    rows = rows.with_columns(pl.col("species").replace_strict(names))
    parts = rows.partition_by("species", as_dict=True)

    def build_part(name: str) -> Annotations:
        part_rows = parts[name,]
        taxa = sorted({*part_rows["taxon"].drop_nulls().unique()} - {NO_TAXON})
        report = ParseReport(annotations.report.path, part_rows.height)
        return replace(annotations, rows=part_rows.drop("species"), taxa=tuple(taxa), report=report)

    return {
        name: build_part(name)
        for name in sorted(dict.fromkeys(names.values()), key=POOLED_NAME.__eq__)
    }
