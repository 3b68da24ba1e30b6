"""`nogo build`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nogo.cli import common
from nogo.cli.releases import format_release_summary
from nogo.errors import MultipleSpeciesError, NogoError
from nogo.go.organisms import CORE_ORGANISMS

if TYPE_CHECKING:
    from nogo.build.runner import BuildResult


@click.command(cls=common.ShortCommand)
@click.argument("names", nargs=-1)
@click.option("--all", "build_all", is_flag=True, help=f"Build {', '.join(CORE_ORGANISMS)}.")
@common.build_file_options()
@common.build_file_options("earlier-")
@common.reading_options
@click.option(
    "--taxonomy", type=common.EXISTING_FILE, help="A table of each gene's taxon, as CAFA has."
)
@common.names_option
@common.source_species_options
@click.option("--release", metavar="DATE", help="GO's release to download, or a name for files.")
@click.option("--earlier", metavar="DATE|none", help="GO's release to download for the holdout.")
@common.methods_option
@click.option(
    "--min-positives",
    type=common.IntegerRange(1, 10**9),
    default=1,
    show_default=True,
    help="Store rankings only for terms with this many genes; rank the others on request.",
)
@click.option(
    "--store",
    default="",
    metavar="METHODS",
    callback=common.split_methods,
    help="Store only these methods' rankings; rank by the others on request.  [default: all]",
)
@click.option("--keep-rna", is_flag=True, help="Count RNAs as genes.")
@common.seed_option
def build(
    names: tuple[str, ...],
    build_all: bool,
    ontology: Path | None,
    annotations: Path | None,
    earlier_ontology: Path | None,
    earlier_annotations: Path | None,
    taxonomy: Path | None,
    release: str | None,
    earlier: str | None,
    name_tables: tuple[Path, ...],
    **config_fields: Any,
) -> None:
    """Rank, validate and publish organisms, from GO's archive or from your own files.

    NAMES are organisms such as human or fly, or UniProt species codes such as DROME. With files,
    give one name of your choice.
    """
    from nogo.build.config import BuildConfig, ReleaseFiles
    from nogo.build.runner import Builder
    from nogo.progress import Progress

    if bool(ontology) != bool(annotations):
        raise click.UsageError("Give --ontology and --annotations together.")
    if bool(earlier_ontology) != bool(earlier_annotations):
        raise click.UsageError("Give --earlier-ontology and --earlier-annotations together.")
    files = earlier_files = None
    if ontology and annotations:
        files = ReleaseFiles(ontology, annotations, name_tables, taxonomy)
    if earlier_ontology and earlier_annotations:
        earlier_files = ReleaseFiles(earlier_ontology, earlier_annotations, taxonomy=taxonomy)
    config = BuildConfig(**config_fields)
    names = tuple(dict.fromkeys([*names, *(CORE_ORGANISMS if build_all else ())]))
    if not names:
        raise click.UsageError("Name an organism, such as human, or use --all.")
    if files and (len(names) > 1 or earlier):
        raise click.UsageError("With files, give one name, and no --all or --earlier.")
    if earlier_files and not files:
        raise click.UsageError("Earlier files need --ontology and --annotations too.")
    if name_tables and len(names) > 1:
        raise click.UsageError(f"--names is for one organism, got {len(names)}. Build each alone.")
    if not files and (config.gene_columns or config.term_columns):
        raise click.UsageError("--gene-column and --term-column are for a table in --annotations.")
    if not files and (taxonomy or config.taxa == "each"):
        raise click.UsageError("--taxonomy and --taxon each are for a file in --annotations.")
    builder = Builder(common.open_database(no_timeout=True), config, Progress(), release)
    if files:
        try:
            _print_result(builder.build_from_files(names[0], files, earlier_files))
        except MultipleSpeciesError:
            for result in builder.build_each_species(names[0], files, earlier_files):
                _print_result(result)
            common.print_notes([f"For labels, check and rescore, {names[0]} means all of these."])
        return

    from nogo.go.archive import Archive

    archive, failed_names = Archive(builder.progress), []
    for name in names:
        try:
            result = builder.build_from_archive(archive, name, earlier, name_tables)
        except (NogoError, OSError, MemoryError) as error:
            common.print_notes([f"Error: {name}: {error}"])
            failed_names.append(name)
        else:
            _print_result(result)
    if failed_names:
        common.print_notes([f"Not built: {', '.join(failed_names)}"])
        raise SystemExit(1)


def _print_result(result: "BuildResult") -> None:
    if result.is_new:
        click.echo(format_release_summary(result.record))
    else:
        click.echo(f"{result.record.organism} {result.record.name} is already built.")
