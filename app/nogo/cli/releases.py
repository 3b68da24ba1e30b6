"""`nogo releases` and `nogo migrate`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from nogo.cli import common
from nogo.errors import NotFoundError

if TYPE_CHECKING:
    from nogo.store.reading import ReleaseRecord


@click.group(invoke_without_command=True)
@click.pass_context
def releases(context: click.Context) -> None:
    """List the stored releases, verify them, or drop one."""
    if context.invoked_subcommand is None:
        list_releases.invoke(list_releases.make_context("list", [], context))


@releases.command("list", cls=common.Command)
@click.option("--json", "as_json", is_flag=True, help="Write every detail as JSON.")
def list_releases(as_json: bool) -> None:
    """Show each release with its inputs and size."""
    import orjson

    from nogo.queries.records.organism import OrganismQuery
    from nogo.release.catalog import Catalog

    catalog = Catalog(common.open_database())
    published = catalog.list_releases()
    for organism, name in catalog.damaged_releases:
        common.print_notes([f"{organism} {name} is damaged: run `nogo releases verify`."])
    if as_json:
        records = [OrganismQuery().execute(release).content for release in published]
        common.write_chunks([orjson.dumps(records, option=orjson.OPT_INDENT_2), b"\n"])
    elif published:
        click.echo("\n\n".join(format_release_summary(release.record) for release in published))
    else:
        common.print_notes(
            [f"{catalog.database} has no releases. Run `nogo demo` or `nogo build`."]
        )


@releases.command("drop", cls=common.Command)
@click.argument("organism")
@click.argument("release")
def drop_release(organism: str, release: str) -> None:
    """Delete one release of one organism, or finish a drop that was interrupted."""
    from nogo.release.catalog import Catalog
    from nogo.store.reading import has_tables
    from nogo.store.writing import open_writer

    database = common.open_database(no_timeout=True)
    if not has_tables(database):
        raise NotFoundError(f"{database} has no releases.")
    name = (
        Catalog(database).find_release(organism).organism
        if organism.isdecimal()
        else organism.lower()
    )
    wait_message = f"Waiting for a build of {name} to finish"
    with open_writer(database, name, lambda: common.print_notes([wait_message])) as organism_writer:
        organism_writer.drop(release)
    click.echo(f"Dropped {name} {release}.")


@releases.command("verify", cls=common.Command)
def verify_releases() -> None:
    """Read every release whole, and check it against its checksums."""
    from nogo.release.verification import verify_database

    is_damaged = False
    for message, is_intact in verify_database(common.open_database(no_timeout=True)):
        click.echo(message)
        is_damaged |= not is_intact
    if is_damaged:
        raise click.ClickException("Restore a backup, or drop what is damaged and build it again.")


@click.command(cls=common.Command)
def migrate() -> None:
    """Bring the database to this version's format. A build does this too."""
    from nogo.store import schema

    database = common.open_database(no_timeout=True)
    schema.migrate_database(database)
    click.echo(f"{database} is up to date.")


def format_release_summary(record: "ReleaseRecord") -> str:
    return "\n".join(_iter_summary_lines(record))


def _iter_summary_lines(record: "ReleaseRecord") -> Iterator[str]:
    from nogo.release.summary import ReleaseSummary

    summary = ReleaseSummary.from_dict(record.summary)
    stored, holdout, options = summary.stored, summary.holdout, summary.options
    yield (
        f"{record.organism} {record.name}: {summary.genes:,} genes, {summary.terms:,} terms, "
        f"{summary.pairs:,} gene-term pairs"
    )
    for file in summary.inputs:
        yield f"  {file.role}: {file.file}, {file.date or 'undated'}, {file.read}"
        yield f"    SHA-256 {file.sha256}"
        yield from (f"    {line}" for line in file.notes)
    if holdout:
        yield (
            f"  holdout from {holdout.earlier}: {holdout.genes:,} genes, curves for "
            f"{holdout.terms:,} terms, {holdout.headline_terms:,} headline terms"
        )
        for method in summary.methods:
            quality = holdout.quality[method]["all"]
            area, controlled_area = quality["area"], quality["bias_controlled_area"]
            if area is not None and controlled_area is not None:
                yield f"    {method}: area {area:.3f}, bias-controlled {controlled_area:.3f}"
    else:
        yield "  no holdout, so no error curves: there was no earlier release"
    bytes_per_gene = stored.ranking_bytes / max(stored.ranked_genes, 1)
    yield (
        f"  stored {stored.bytes / 1e6:,.1f} MB: {stored.rankings:,} rankings by "
        f"{', '.join(options.get('store') or summary.methods)}, "
        f"{bytes_per_gene:.2f} bytes a ranked gene"
    )
    doi = f", doi:{summary.doi}" if summary.doi else ""
    yield (
        f"  built {summary.built} by NoGO {summary.version}, seed {options['seed']}, "
        f"--min-positives {options['min_positives']}{doi}"
    )
