"""Derive a command from each query, with a parameter for each of its options."""

import inspect
import re
import shutil
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from nogo.cli import common
from nogo.tables.text_files import MAX_LIST_CHARACTERS

if TYPE_CHECKING:
    from nogo.queries.options.declaration import Option

# By command, its query in `nogo.queries` and its format in `nogo.output.formats`. They are named
# and not imported, so that `nogo --help` loads none of them.
CLASS_NAMES = {
    "negatives": ("lists.negatives:NegativesQuery", "ListFormat"),
    "likely": ("lists.likely:LikelyQuery", "ListFormat"),
    "custom": ("lists.custom:CustomNegativesQuery", "ListFormat"),
    "training-set": ("lists.training_set:TrainingSetQuery", "TrainingSetFormat"),
    "profile": ("lists.profile:ProfileQuery", "IndentedFormat"),
    "errors": ("lists.expected_errors:ExpectedErrorsQuery", "IndentedFormat"),
    "export": ("lists.export:ExportQuery", "ExportFormat"),
    "positives": ("records.positives:PositivesQuery", "GeneTableFormat"),
    "resolve": ("records.resolve:ResolveQuery", "TableFormat"),
    "terms": ("records.term_search:TermSearchQuery", "TableFormat"),
    "genes": ("records.gene_search:GeneSearchQuery", "TableFormat"),
    "term": ("records.term:TermQuery", "IndentedFormat"),
    "gene": ("records.gene:GeneQuery", "GeneFormat"),
    "describe": ("records.organism:OrganismQuery", "IndentedFormat"),
    "validation": ("records.validation:ValidationQuery", "IndentedFormat"),
    "labels": ("pairs.labels:LabelsQuery", "LabelsFormat"),
    "check": ("pairs.check:CheckQuery", "TableFormat"),
    "rescore": ("pairs.rescore:RescoreQuery", "PredictionsFormat"),
}
SHORT_HELP = {
    "negatives": "List the genes least likely to have a term.",
    "likely": "List the candidates most likely to have a term.",
    "custom": "List negatives for your own genes.",
    "training-set": "Label every gene for a term, with folds.",
    "profile": "Say what is in a list.",
    "errors": "Estimate the errors in a list.",
    "export": "Write many terms' negatives as one file.",
    "positives": "List the genes that have a term.",
    "resolve": "Say which gene each name of a list means.",
    "terms": "Search terms by id, name or synonym.",
    "genes": "Search genes by id, symbol or synonym.",
    "term": "Describe a term, with its curated NOT genes.",
    "gene": "Describe a gene, or judge it for a term.",
    "describe": "Describe an organism's release.",
    "validation": "Give a term's error curves.",
    "labels": "Write targets for your genes and terms.",
    "check": "Judge pairs that you mean to use as negatives.",
    "rescore": "Combine your predictor's scores with the risk.",
}
ORGANISM_HELP = "ORGANISM may be several, as in human,mouse."
EXTRA_HELP = {
    "custom": "POSITIVES_FILE has ids, symbols or synonyms. Write - for standard input.",
    "labels": f"{ORGANISM_HELP} The name of --output may end in .npz, .parquet, .tsv or .json.",
    "check": f"{ORGANISM_HELP} PAIRS_FILE is a table. Write - for standard input.",
    "rescore": f"{ORGANISM_HELP} PREDICTIONS_FILE is a table. Write - for standard input.",
    "resolve": "NAMES_FILE is a list or a table. Write - for standard input.",
}
FLAGS = {"method": ["--method", "-m"], "n": ["-n"]}
METAVARS = {"n": "N|all", "terms": "IDS|FILE", "q": "[WORDS]..."}


class QueryCommand(common.ShortCommand):
    def __init__(self, name: str) -> None:
        super().__init__(name, short_help=SHORT_HELP[name], callback=self._execute)
        query_name, format_name = CLASS_NAMES[name]
        self._class_names = f"nogo.queries.{query_name}", f"nogo.output.formats:{format_name}"

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if not self.params:
            query_class, format_class = map(resolve_name, self._class_names)
            extra_help = EXTRA_HELP.get(str(self.name), "")
            self.help = f"{inspect.getdoc(query_class)}\n\n{extra_help}".strip()
            options = query_class.declarations | format_class.declarations
            self.params = [click.Argument(["organism"])]
            self.params += map(_build_parameter, options, options.values())
            if hasattr(format_class, "save"):
                self.params.append(click.Option(["--output", "-o"], **common.OUTPUT_SETTINGS))
        return super().get_params(ctx)

    def _execute(self, organism: str, output: Path | None = None, **params: Any) -> None:
        from nogo.release.catalog import Catalog

        query, writer = (resolve_name(name).from_params(params) for name in self._class_names)
        releases = Catalog(common.open_database()).find_releases(organism, query.release)
        result = query.execute_all(releases)
        common.print_notes(early_notes := result.notes)
        if output:
            with common.exit_on_sigterm():
                writer.save(result, output)
        elif hasattr(writer, "iter_chunks"):
            common.write_chunks(writer.iter_chunks(result))
        else:
            content = writer.serialize(result)
            common.write_chunks([content, b"\n" if content[-1:] not in (b"", b"\n") else b""])
        common.print_notes(self._summarize(result))
        # A stream has its notes only at its end.
        common.print_notes(result.notes[len(early_notes) :])
        metadata = getattr(result, "metadata", {})
        reports = [metadata, *metadata.get("filters", {}).values()]
        common.print_notes(report["read"] for report in reports if report.get("read"))

    def _summarize(self, result: Any) -> list[str]:
        source = "{organism} {release} by {method}"
        if self.name == "export":
            return [f"Wrote {len(result.columns):,} terms of {source.format(**result.provenance)}."]
        if self.name == "labels":
            shape = "{:,} genes x {:,} terms".format(*result.shape)
            return [f"Wrote {shape} of {source.format(**result.metadata)}."]
        if self.name in ("check", "rescore"):
            counts = (f"{name} {count:,}" for name, count in result.metadata["verdicts"].items())
            return [f"Pairs read: {result.metadata['total']:,} ({', '.join(counts)})."]
        return []


def _build_parameter(name: str, option: "Option") -> click.Parameter:
    from nogo.queries.options import types

    schema, metavar = option.type.json_schema, METAVARS.get(name)
    if name == "q":
        return click.Argument([name], nargs=-1, metavar=metavar, callback=_join_words)
    if option.is_required and option.type is types.NAMES:
        return click.Argument([name], metavar=f"{name.upper()}_FILE", callback=_open_list)
    if option.type is types.PAIRS:
        return click.Argument([name], metavar=f"{name.upper()}_FILE", callback=_spool_table)
    if option.is_required:
        return click.Argument([name])
    kwargs: dict[str, Any] = {"help": option.help, "metavar": metavar}
    if option.type is types.NAMES:
        kwargs |= {"multiple": True, "metavar": metavar or "FILE", "callback": _open_lists}
    elif option.type is types.COLUMNS:
        kwargs |= {"multiple": True, "metavar": "NAME|NUMBER"}
    elif option.type is types.CODES:
        kwargs |= {"multiple": True, "metavar": "CODES", "callback": lambda c, p, v: v or None}
    elif option.type is types.GROUPS:
        kwargs |= {"metavar": "FILE", "callback": _spool_table}
    elif option.type is types.FLAG:
        kwargs["is_flag"] = True
    elif "enum" in schema:
        kwargs["type"] = click.Choice(schema["enum"])
    elif schema.get("type") in ("integer", "number"):
        kwargs["metavar"] = schema["type"].upper()
    # A table suits a terminal or a pipe better than JSON.
    default = "tsv" if "tsv" in schema.get("enum", ()) else option.default
    if default is not None and option.type is not types.FLAG:
        kwargs |= {"default": str(default), "show_default": True}
    return click.Option(FLAGS.get(name, [f"--{name.replace('_', '-')}"]), **kwargs)


def _join_words(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    return " ".join(words)


def _open_list(
    context: click.Context, parameter: click.Parameter, value: str
) -> str | bytes | Path:
    """Return `value` as a path, or standard input's content for -. Terms may also be literal."""
    if parameter.name == "terms" and re.match(r"(?i)(GO[:_]?)?[0-9]{7}([,; ]|$)|GO:", value):
        return value
    if value == "-":
        return sys.stdin.buffer.read(MAX_LIST_CHARACTERS + 1)
    return common.EXISTING_FILE(value, parameter, context)


def _open_lists(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> list[str | bytes | Path] | None:
    return [_open_list(context, parameter, value) for value in values] or None


def _spool_table(
    context: click.Context, parameter: click.Parameter, value: str | None
) -> Path | None:
    """Return a regular file. A table is read twice, so a pipe is copied to a temporary one."""
    if value is None:
        return None
    if value != "-" and (path := common.EXISTING_FILE(value, parameter, context)).is_file():
        return path
    context.with_resource(common.exit_on_sigterm())
    path = Path(context.with_resource(tempfile.TemporaryDirectory())) / "input"
    with click.open_file(value, "rb") as source, path.open("wb") as file:
        shutil.copyfileobj(source, file)
    return path
