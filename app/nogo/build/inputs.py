"""Parse a build's ontology, annotations and name tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from nogo.build.config import BuildConfig, ReleaseFiles, describe_input
from nogo.build.extraction import extract_gene_names, extract_genes
from nogo.errors import InputError, MultipleSpeciesError
from nogo.go.annotations import read_annotations, split_by_species
from nogo.go.formats.taxonomy import NO_TAXON
from nogo.go.obo import read_ontology
from nogo.go.snapshot import Snapshot, assemble_snapshot, read_snapshot
from nogo.release.contents import OtherNames
from nogo.release.summary import InputFile
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.genes.linking import collect_other_names, link_rows
from nogo.resolution.readers.name_tables import read_name_table
from nogo.tables.schema import ColumnOptions


def read_release_files(files: ReleaseFiles, config: BuildConfig) -> Snapshot:
    if files.parsed_species:
        return assemble_snapshot(*files.parsed_species, config.keep_rna, config.seed)
    if config.taxa == "each":
        raise MultipleSpeciesError(
            "--taxon each is for building your own files. Give one taxon here."
        )
    return read_snapshot(
        files.ontology,
        files.annotations,
        config.taxa or files.default_taxa,
        columns=config.column_options,
        taxonomy=files.taxonomy,
        keep_rna=config.keep_rna,
        seed=config.seed,
    )


def split_files_by_species(
    files: ReleaseFiles, config: BuildConfig
) -> tuple[dict[str, ReleaseFiles], list[str]]:
    """Parse `files` once. Return the files of each species, and notes on the rows of none."""
    if files.name_tables or config.orthologs:
        raise InputError(
            f"--names and --orthologs are for one species, and {files.annotations} has several. "
            "Choose one with --taxon."
        )
    ontology = read_ontology(files.ontology)
    annotations = read_annotations(files.annotations, "each", config.column_options, files.taxonomy)
    if not {*annotations.taxa} - {NO_TAXON}:
        raise InputError(
            f"{files.annotations} names no taxon. Give it a column `taxon`, or give --taxonomy."
        )
    files_by_species = {
        species: replace(files, parsed_species=(ontology, species_annotations))
        for species, species_annotations in split_by_species(annotations).items()
    }
    return files_by_species, annotations.report.format_lines()


def read_name_tables(
    snapshot: Snapshot, paths: Sequence[Path], column_options: ColumnOptions
) -> tuple[OtherNames | None, list[InputFile]]:
    """Return the names in `paths` and their provenance. Names serve only to resolve genes."""
    if not paths:
        return None, []
    genes, gene_names = extract_genes(snapshot), extract_gene_names(snapshot)
    index = GeneIndex(snapshot.report.path.name, genes, gene_names)
    tables = [read_name_table(path, index, snapshot.taxa, column_options) for path in paths]
    rows = [row for table, _ in tables for row in table]
    genes_by_row = link_rows(rows, genes, gene_names, snapshot.genes["locus"].to_list())
    inputs, remaining_links = [], iter(genes_by_row)
    for path, (table, selection) in zip(paths, tables, strict=True):
        links = list(islice(remaining_links, len(table)))
        match_count = len(set().union(*links))
        if 20 * match_count < min(len(table), len(genes.ids)):
            raise InputError(
                f"{path} names only {match_count:,} genes of {index.source} in its {len(table):,} "
                f"rows. A row needs a name that the annotations use, such as {genes.symbols[0]} or "
                f"{genes.ids[0]}."
            )
        notes = [f"read {selection}", f"it names {match_count:,} of the {len(genes.ids):,} genes"]
        if ambiguous_count := sum(len(row_genes) > 1 for row_genes in links):
            notes += [f"{ambiguous_count:,} rows fit several genes, so their names are ambiguous"]
        inputs.append(describe_input("names", path, f"{len(table):,} rows", notes=notes))
    return collect_other_names(rows, genes_by_row, len(genes.ids)), inputs


def build_gene_index(
    snapshot: Snapshot,
    name_tables: Sequence[Path] = (),
    column_options: ColumnOptions | None = None,
) -> GeneIndex:
    other_names, _ = read_name_tables(snapshot, name_tables, column_options or ColumnOptions())
    genes, gene_names = extract_genes(snapshot), extract_gene_names(snapshot)
    return GeneIndex(snapshot.report.path.name, genes, gene_names, other_names)
