"""The options, output and error handling that the commands share."""

import atexit
import errno
import gc
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nogo import settings
from nogo.errors import InputError, NogoError
from nogo.go.organisms import Taxa, parse_taxa
from nogo.methods import METHODS

if TYPE_CHECKING:
    from nogo.store.database import Database

Decorator = Callable[[Any], Any]
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Command(click.Command):
    """Reports a NogoError or an OSError as one message, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        from nogo.output.saving import protect_inputs

        inputs = [value for name, value in ctx.params.items() if name != "output"]
        try:
            with protect_inputs([*inputs, Path("/dev/stdin")]):
                return super().invoke(ctx)
        except NogoError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # as under `| head`, which Click handles
                raise
            raise click.ClickException(str(error)) from error


class IntegerRange(click.IntRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(settings.expand_exponent(value), param, ctx)


class ShortCommand(Command):
    """A command that exits by itself. Imports take much of its time, and leave little garbage."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        return super().parse_args(ctx, args)


def combine_decorators(*decorators: Decorator) -> Decorator:
    def apply_decorators(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply_decorators


def _parse_taxon_option(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> Taxa:
    try:
        return parse_taxa(values)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


def split_methods(context: click.Context, option: click.Parameter, value: str) -> tuple[str, ...]:
    return tuple(value.replace(",", " ").split())


def build_file_options(prefix: str = "", *, required: bool = False) -> Decorator:
    suffix = " of an earlier release, for the holdout" if prefix else ""
    return combine_decorators(
        click.option(
            f"--{prefix}ontology", type=EXISTING_FILE, required=required, help=f"OBO file{suffix}."
        ),
        click.option(
            f"--{prefix}annotations",
            type=EXISTING_FILE,
            required=required,
            help=f"GAF, gene2go or gene-to-term table{suffix}.",
        ),
    )


reading_options = combine_decorators(
    click.option(
        "--taxon",
        "taxa",
        multiple=True,
        metavar="N|any|each",
        callback=_parse_taxon_option,
        help="Taxa to keep. With each, a build gives every species its own release.",
    ),
    *(
        click.option(
            f"--{role}-column",
            f"{role}_columns",
            multiple=True,
            metavar="NAME|NUMBER",
            help=f"In a table of annotations, a column of {role}s. For another table, put the name "
            "of its option first, as in orthologs:2.",
        )
        for role in ("gene", "term")
    ),
)
score_column_option = click.option(
    "--score-column",
    "score_columns",
    multiple=True,
    metavar="NAME|NUMBER",
    help="In a table of gene pairs or a ranking, the column of scores.",
)
names_option = click.option(
    "--names",
    "name_tables",
    multiple=True,
    type=EXISTING_FILE,
    help="A table of the genes' other names, such as NCBI's gene_info.",
)
source_species_options = combine_decorators(
    click.option(
        "--borrow-from",
        multiple=True,
        metavar="ORGANISM|FILE|none",
        help="Other species from which the ensemble learns.  [default: those that suit]",
    ),
    click.option(
        "--orthologs",
        type=EXISTING_FILE,
        callback=lambda context, option, value: str(value or ""),
        help="A table that pairs your genes with theirs.",
    ),
)
seed_option = click.option(
    "--seed",
    type=IntegerRange(0, settings.MAX_SEED),
    default=0,
    show_default=True,
    help="Random seed.",
)
methods_option = click.option(
    "--methods",
    default=",".join(METHODS),
    show_default=True,
    callback=split_methods,
    help="The methods to use.",
)
OUTPUT_SETTINGS: dict[str, Any] = {
    "type": click.Path(dir_okay=False, path_type=Path),
    "callback": lambda context, option, value: None if str(value) == "-" else value,
    "help": "Write to this file, compressed if its name ends in .gz.",
}
output_directory_option = click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for report.html and its tables.",
)


def open_database(*, no_timeout: bool = False) -> "Database":
    """Return the default database, which closes with the command."""
    from nogo.store.database import Database

    database = Database(timeout_seconds=None) if no_timeout else Database()
    click.get_current_context().call_on_close(database.close)
    return database


@contextmanager
def exit_on_sigterm() -> Iterator[None]:
    """A cluster's scheduler ends a job with SIGTERM, on which Python would skip every `finally`."""
    previous_handler = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def write_chunks(chunks: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(chunks)
    sys.stdout.buffer.flush()


def print_notes(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line, err=True)
