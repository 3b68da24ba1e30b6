"""The formats in which each type of result can be written, with their options."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from nogo.errors import InputError
from nogo.forks import call_with_polars
from nogo.output import lists
from nogo.output.chunks import group_chunks
from nogo.output.export_matrix import iter_matrix_chunks
from nogo.output.export_text import iter_text_chunks
from nogo.output.saving import get_named_format, is_gzip, is_stream, save_chunks
from nogo.output.tsv import serialize_table
from nogo.queries.base import Document, Table
from nogo.queries.lists.export import ExportPlan
from nogo.queries.lists.negatives import RankedList
from nogo.queries.options.declaration import Options, option
from nogo.queries.options.types import FLAG, build_choice_type

if TYPE_CHECKING:  # a command loads only the query that it runs
    from nogo.queries.lists.training_set import TrainingSet
    from nogo.queries.pairs.labels import LabelPlan
    from nogo.queries.pairs.rescore import RescoreStream
    from nogo.queries.records.gene import GeneResult


class Format(Options, ABC):
    format: str = option(build_choice_type("json"), "The result's format.", default="json")

    @abstractmethod
    def serialize(self, result: Any) -> bytes: ...


class DocumentFormat(Format):
    def serialize(self, result: Document) -> bytes:
        return orjson.dumps(result.content)


class IndentedFormat(Format):
    def serialize(self, result: Document) -> bytes:
        return orjson.dumps(result.content, option=orjson.OPT_INDENT_2)


class GeneFormat(Options):
    format: str | None = option(
        build_choice_type("text", "json"), "By default text with a term, else json.", default=None
    )

    def serialize(self, result: "Document[GeneResult]") -> bytes:
        standing = result.content["standing"]
        if self.format == "json" or not (standing or self.format):
            return IndentedFormat().serialize(result)
        if not standing:
            raise InputError("--format text gives the verdict for one term, so give --term.")
        lines = [standing["summary"], *(f"- {reason}" for reason in standing["reasons"])]
        if position := standing["ranks"].get(result.content["method"]):
            template = "Rank {rank:,} of {total:,} from the safest, with a risk of {risk:g}."
            lines.append(template.format(**position))
        return "\n".join(lines).encode()


class TableFormat(Format):
    format: str = option(build_choice_type("json", "tsv"), "The result's format.", default="json")

    def serialize(self, result: Any) -> bytes:
        if self.format == "tsv":
            return serialize_table(result.columns)
        return orjson.dumps(result.metadata | {result.rows_key: result.get_rows()})


class _IdsOption(Options):
    ids: str = option(
        build_choice_type("symbol", "id", "input"),
        "How to name genes where there is room for one name. With input, they have the names of "
        "your list `genes`, and TSV gains a column of those.",
        default="symbol",
    )


class GeneTableFormat(_IdsOption, TableFormat):
    def serialize(self, result: Table) -> bytes:
        if self.ids == "input" and "input" not in result.columns:
            raise InputError(lists.MISSING_INPUT_NAMES)
        if self.format == "tsv" and self.ids != "input":
            columns = {name: cells for name, cells in result.columns.items() if name != "input"}
            result = replace(result, columns=columns)
        return super().serialize(result)


class TrainingSetFormat(_IdsOption, TableFormat):
    def serialize(self, result: "TrainingSet") -> bytes:
        from nogo.output import training_sets

        if self.ids == "input" and not result.gene_filter.input_names:
            raise InputError(lists.MISSING_INPUT_NAMES)
        if self.format == "tsv":
            return training_sets.serialize_tsv(result, self.ids)
        return training_sets.serialize_json(result)


class ListFormat(_IdsOption, Format):
    format: str = option(
        build_choice_type("json", "tsv", "list"),
        "The result's format: list is one gene a line.",
        default="json",
    )
    details: bool = option(FLAG, "Give TSV the risk and every other column of JSON.", default=False)

    def serialize(self, result: RankedList) -> bytes:
        if self.format == "tsv":
            return lists.serialize_tsv(result, self.ids, details=self.details)
        if self.format == "list":
            return lists.serialize_names(result, self.ids)
        return lists.serialize_json(result)


class StreamFormat(Format):
    """For a result that may be too large to hold as text."""

    @abstractmethod
    def iter_chunks(self, result: Any) -> Iterator[bytes]: ...

    def serialize(self, result: Any) -> bytes:
        return b"".join(self.iter_chunks(result))

    def save(self, result: Any, path: Path) -> None:
        """The extension of `path` overrides `format`."""
        named_format = get_named_format(path)
        is_supported = named_format in self.declarations["format"].type.json_schema["enum"]
        options = replace(self, format=str(named_format)) if is_supported else self
        save_chunks(options.iter_chunks(result), path, formats=(options.format,))


class LabelsFormat(StreamFormat):
    format: str = option(
        build_choice_type("json", "tsv", "npz", "parquet"),
        "The result's format. A file's name, if it ends in one of these, decides.",
        default="json",
    )

    def iter_chunks(self, result: "LabelPlan") -> Iterator[bytes]:
        from nogo.output import labels

        if self.format == "parquet":
            from nogo.output.parquet import write_parquet

            write_parquet(result, file := io.BytesIO())
            return iter([file.getvalue()])
        writers = {"json": labels.iter_json, "tsv": labels.iter_tsv, "npz": labels.iter_npz}
        return group_chunks(writers[self.format](result))

    def save(self, result: "LabelPlan", path: Path) -> None:
        if get_named_format(path) == "parquet":
            _save_parquet(result, path)
        else:
            super().save(result, path)


class PredictionsFormat(StreamFormat):
    format: str = option(
        build_choice_type("json", "tsv"),
        "The result's format: tsv is your own table again.",
        default="json",
    )

    def iter_chunks(self, result: "RescoreStream") -> Iterator[bytes]:
        from nogo.output.predictions import iter_tsv

        if self.format == "tsv":
            return iter_tsv(result)
        return iter([TableFormat().serialize(result.read_table())])


class TextLayoutOptions(_IdsOption):
    layout: str = option(
        build_choice_type("long", "wide", "gmt"), "The file's layout.", default="long"
    )


class MatrixOption(Options):
    consistent: bool = option(
        FLAG, "In a matrix, pass negatives down to a term's descendants.", default=False
    )


class ExportFormat(MatrixOption, _IdsOption):
    layout: str | None = option(
        build_choice_type("long", "wide", "gmt", "matrix"),
        "By default matrix for a .npz file, gmt for .gmt, and else long.",
        default=None,
    )

    def iter_chunks(self, plan: ExportPlan, layout: str | None = None) -> Iterator[bytes]:
        if (layout := layout or self.layout or "long") == "matrix":
            return iter_matrix_chunks(plan, consistent=self.consistent)
        if self.consistent:
            raise InputError(f"Only the matrix layout can be made consistent, and not {layout}.")
        return iter_text_chunks(plan, layout, self.ids)

    def save(self, plan: ExportPlan, path: Path) -> None:
        named_format = get_named_format(path)
        layout = self.layout or {"npz": "matrix", "gmt": "gmt"}.get(named_format or "", "long")
        _reject_release_input(plan, path)
        if named_format == "parquet":
            if layout != "long" or self.consistent:
                raise InputError("Parquet has the long layout. For a matrix, use `nogo labels`.")
            _save_parquet(plan, path)
            return
        formats = {"matrix": ("npz",), "gmt": ("gmt", "tsv")}.get(layout, ("tsv",))
        save_chunks(self.iter_chunks(plan, layout), path, plan.provenance, formats)
        if layout == "wide" and not is_stream(path):  # it has no column for its release
            sidecar = orjson.dumps(plan.provenance, option=orjson.OPT_INDENT_2)
            save_chunks([sidecar], path.with_name(f"{path.name}.json"), formats=("json",))


def _save_parquet(plan: "ExportPlan | LabelPlan", path: Path) -> None:
    from nogo.output.parquet import save_parquet  # Polars is slow to load

    if is_gzip(path):
        raise InputError(f"Cannot write {path}: Parquet is compressed. End the name in .parquet.")
    call_with_polars(save_parquet, plan, path)


def _reject_release_input(plan: ExportPlan, path: Path) -> None:
    """A release records its input files' names and digests, and not their paths."""
    digests = [file.sha256 for file in plan.release.summary.inputs if file.file == path.name]
    if digests and path.is_file():
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() in digests:
                raise InputError(f"Cannot write {path}: it is an input file. Choose another name.")
