"""`nogo evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nogo.cli import common
from nogo.evaluate import GENOME_RATIO, GENOME_RATIO_CAVEAT, compute_precision
from nogo.tables.schema import ColumnOptions

if TYPE_CHECKING:
    from nogo.evaluate.standard import GoldStandard

standard_options = common.combine_decorators(
    common.build_file_options(required=True),
    common.reading_options,
    click.option("--specific", type=common.EXISTING_FILE, help="Terms whose genes are related."),
    click.option(
        "--votes", type=common.EXISTING_FILE, help="Experts' votes, in place of --specific."
    ),
    click.option(
        "--min-votes", type=common.IntegerRange(1), help="[default: two thirds of the experts]"
    ),
    click.option(
        "--broad",
        type=common.EXISTING_FILE,
        required=True,
        help="Terms that an unrelated pair does not share.",
    ),
    click.option("--process", metavar="TERM", help="Keep the pairs of this process only."),
)
ratio_option = click.option(
    "--genome-ratio",
    type=click.FloatRange(0, 1e12, min_open=True),
    default=GENOME_RATIO,
    show_default=True,
    help="Negatives to each positive in the genome.",
)


@click.group()
def evaluate() -> None:
    """Judge a predictor of related gene pairs (Myers et al. 2006)."""


def _load_standard(
    ontology: Path, annotations: Path, specific: Path | None, votes: Path | None,
    min_votes: int | None, broad: Path, process: str | None, **reading_params: Any,
) -> tuple["GoldStandard", list[str]]:  # fmt: skip
    from nogo.build.config import BuildConfig, ReleaseFiles
    from nogo.build.inputs import read_release_files
    from nogo.evaluate.standard import GoldStandard
    from nogo.evaluate.votes import read_term_list, read_votes
    from nogo.resolution.terms.ids import find_snapshot_term

    source = specific or votes
    if not source or (specific and votes):
        raise click.UsageError("Give either --specific or --votes.")
    options = BuildConfig(**reading_params)
    snapshot = read_release_files(ReleaseFiles(ontology, annotations), options)
    terms, column_options = snapshot.ontology, options.column_options.mark_shared("term")
    if votes:
        is_specific, specific_notes = read_votes(votes, terms, min_votes, column_options)
    else:
        is_specific, specific_notes = read_term_list(source, "specific", terms, column_options)
    is_broad, broad_notes = read_term_list(broad, "broad", terms, column_options)
    process_column = find_snapshot_term(snapshot, process) if process else None
    standard = GoldStandard(snapshot, is_specific, is_broad, process_column)
    notes = [f"{annotations.name}: {line}" for line in snapshot.report.format_lines()]
    return standard, notes + specific_notes + broad_notes


@evaluate.command("standard", cls=common.Command)
@standard_options
@click.option(
    "--ids",
    type=click.Choice(["symbol", "id"]),
    default="symbol",
    show_default=True,
    help="How to name genes.",
)
@click.option("--output", "-o", **common.OUTPUT_SETTINGS)
def write_standard(ids: str, output: Path | None, **params: Any) -> None:
    """Write the gold standard: gene pairs labelled 1 or -1."""
    from nogo.output.saving import save_chunks

    standard, notes = _load_standard(**params)
    common.print_notes(
        [*notes, "{:,} positive and {:,} negative pairs".format(*standard.pair_counts)]
    )
    chunks = standard.iter_tsv_chunks(ids)
    if output:
        with common.exit_on_sigterm():
            save_chunks(chunks, output)
    else:
        common.write_chunks(chunks)


@evaluate.command("score", cls=common.Command)
@click.argument("pairs", type=common.EXISTING_FILE)
@standard_options
@common.score_column_option
@common.names_option
@ratio_option
@common.output_directory_option
def score_predictions(
    pairs: Path,
    genome_ratio: float,
    output: Path,
    name_tables: tuple[Path, ...],
    score_columns: tuple[str, ...],
    **params: Any,
) -> None:
    """Score predicted pairs against the gold standard.

    PAIRS has two genes a line, and a score if there is one: higher means more related.
    """
    from nogo.benchmark.report import write_report
    from nogo.evaluate.scoring import score_pairs

    standard, notes = _load_standard(**params)
    column_options = ColumnOptions(gene=params["gene_columns"], score=score_columns)
    sections, summary = score_pairs(pairs, name_tables, standard, genome_ratio, column_options)
    output.mkdir(parents=True, exist_ok=True)
    report_path = write_report(output, f"How good is {pairs.name}?", summary + notes, sections)
    common.print_notes([*notes, f"Wrote {report_path}"])
    click.echo("\n".join(summary))


@evaluate.command("precision", cls=common.Command)
@click.option("--sensitivity", type=click.FloatRange(0, 1, min_open=True), required=True)
@click.option("--specificity", type=click.FloatRange(0, 1), required=True)
@click.option(
    "--positives", type=common.IntegerRange(1, 10**18), required=True, help="In the standard."
)
@click.option(
    "--negatives", type=common.IntegerRange(1, 10**18), required=True, help="In the standard."
)
@ratio_option
def print_precision(
    sensitivity: float, specificity: float, positives: int, negatives: int, genome_ratio: float
) -> None:
    """Turn a published sensitivity and specificity into precision."""
    for name, ratio in (("standard", negatives / positives), ("genome", genome_ratio)):
        precision = compute_precision(sensitivity, specificity, ratio)
        click.echo(f"Precision at the {name}'s ratio, 1 to {ratio:.3g}: {precision:.1%}")
    click.echo(GENOME_RATIO_CAVEAT)
