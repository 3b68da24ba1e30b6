"""`nogo benchmark`."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from nogo.cli import common


def _parse_rankings(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, Path]:
    """Return the path of each [NAME=]FILE in `values`, by name. NAME defaults to FILE's stem."""
    rankings = {}
    for value in values:
        match = re.fullmatch(r"([\w-]+)=(.+)", value)
        path = common.EXISTING_FILE(match[2] if match else value, option, context)
        name = match[1] if match else re.sub(r"[^\w-]", "-", path.name.split(".")[0]) or "own"
        if name in rankings:
            raise click.BadParameter(f"two rankings are called {name}. Write NAME=FILE.")
        rankings[name] = path
    return rankings


@click.command(cls=common.Command)
@common.build_file_options(required=True)
@common.build_file_options("earlier-", required=True)
@common.reading_options
@common.score_column_option
@common.names_option
@common.source_species_options
@common.output_directory_option
@common.methods_option
@click.option(
    "--ranking",
    "rankings",
    multiple=True,
    metavar="[NAME=]FILE",
    callback=_parse_rankings,
    help="Your own ranking of the earlier release, in the long, wide or GMT layout.",
)
@click.option(
    "--network",
    "networks",
    multiple=True,
    type=common.EXISTING_FILE,
    help="Gene pairs, with optional weights.",
)
@click.option(
    "--network-terms",
    type=common.IntegerRange(1),
    default=100,
    show_default=True,
    help="Terms in the classifier test; label propagation takes three times as many.",
)
@click.option(
    "--training-terms",
    type=common.IntegerRange(0),
    default=0,
    help="Run the multi-label test on this many terms, such as 500. It needs PyTorch.",
)
@click.option(
    "--agps-terms",
    type=common.IntegerRange(0),
    default=30,
    show_default=True,
    help="Terms for the AGPS-style method.",
)
@click.option(
    "--paper-count", is_flag=True, help="Also count gains that edits to the ontology made."
)
@click.option("--branch", help="Let the methods see only BP, MF or CC.")
@click.option("--term", help="Study this term with extra known positives.")
@click.option(
    "--hide-reference",
    "hidden_references",
    multiple=True,
    metavar="PMID:N",
    help="For --term: hide rows that cite this, and count their genes as errors.",
)
@click.option(
    "--extra-positives", type=common.EXISTING_FILE, help="For --term: more genes that have it."
)
@click.option("--gold-term", help="Cross-validate this term against a gold standard.")
@click.option(
    "--gold-positives", type=common.EXISTING_FILE, help="[default: the term's later genes]"
)
@click.option("--gold-negatives", type=common.EXISTING_FILE, help="[default: all other genes]")
@common.seed_option
def benchmark(
    ontology: Path, annotations: Path, earlier_ontology: Path, earlier_annotations: Path,
    name_tables: tuple[Path, ...], output: Path, **params: Any,
) -> None:  # fmt: skip
    """Compare ways to choose negatives on two releases."""
    from nogo.benchmark.run import BenchmarkConfig, run_benchmark
    from nogo.build.config import BuildConfig, ReleaseFiles
    from nogo.progress import Progress

    if not params["term"] and (params["hidden_references"] or params["extra_positives"]):
        raise click.UsageError("--hide-reference and --extra-positives need --term.")
    if not params["gold_term"] and (params["gold_positives"] or params["gold_negatives"]):
        raise click.UsageError("--gold-positives and --gold-negatives need --gold-term.")
    later = ReleaseFiles(ontology, annotations, name_tables)
    earlier = ReleaseFiles(earlier_ontology, earlier_annotations, name_tables)
    options = BuildConfig(
        **{
            field.name: params.pop(field.name)
            for field in fields(BuildConfig)
            if field.name in params
        }
    )
    config = BenchmarkConfig(later, earlier, options, **params)
    click.echo(run_benchmark(config, output, Progress()))
