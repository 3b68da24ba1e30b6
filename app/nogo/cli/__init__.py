"""The `nogo` command. Commands import what they need when they run, so that --help is quick."""

import click

from nogo.cli import benchmark, build, demo, evaluate, queries, releases, serve
from nogo.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="nogo")
def main() -> None:
    """Negative examples for Gene Ontology terms. Start with `nogo demo`."""


for command in (
    build.build, serve.serve, demo.demo, releases.releases, releases.migrate,
    *map(queries.QueryCommand, queries.CLASS_NAMES), benchmark.benchmark, evaluate.evaluate,
):  # fmt: skip
    main.add_command(command)
