"""Write Parquet a batch of rows at a time, in constant memory."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
import polars as pl
from polars.io.plugins import register_io_source

from nogo.output.saving import open_output
from nogo.queries.lists.export import ExportPlan
from nogo.queries.pairs.labels import LabelPlan
from nogo.store.ranking_format import get_rounded_levels

BATCH_ROWS = 500_000


def save_parquet(plan: ExportPlan | LabelPlan, path: Path) -> None:
    with open_output(path) as file:
        write_parquet(plan, file)


def write_parquet(plan: ExportPlan | LabelPlan, file: IO[bytes]) -> None:
    """The file's metadata has the provenance as JSON, under `nogo`."""
    frames = _iter_export_frames(plan) if isinstance(plan, ExportPlan) else _iter_label_frames(plan)
    first, errors = next(frames), []

    def iter_frames(*_: Any) -> Iterator[pl.DataFrame]:
        try:
            yield from chain([first], frames)
        except Exception as error:  # Polars would pass on only its text
            errors.append(error)

    metadata = {"nogo": orjson.dumps(plan.provenance).decode()}
    try:
        register_io_source(iter_frames, schema=first.schema).sink_parquet(file, metadata=metadata)
    except pl.exceptions.ComputeError as error:  # Polars reports a failed write as one
        raise OSError(str(error).rpartition("underlying IO error: ")[2]) from error
    if errors:
        raise errors[0]


def _iter_export_frames(plan: ExportPlan) -> Iterator[pl.DataFrame]:
    """Yield a frame for each term, with the columns of the long layout."""
    release = plan.release
    genes = _build_string_frame(release.genes.tabulate_genes(list(range(release.gene_count))))
    if plan.gene_filter.input_names:
        inputs = [plan.gene_filter.input_names.get(gene) for gene in range(release.gene_count)]
        genes = genes.hstack(_build_string_frame({"input": inputs}))
    terms = _build_string_frame({"term": release.terms.ids})["term"]
    for column, ranking in plan.iter_rankings():
        count, rows = len(ranking.genes), genes[ranking.genes.astype(np.uint32)]
        yield rows.select(
            terms[np.full(count, column)],
            pl.Series("rank", np.arange(1, count + 1, dtype=np.int32)),
            "id",
            "symbol",
            pl.Series("score", get_rounded_levels()[ranking.codes]),
            *(
                pl.repeat(text, count, dtype=pl.String).alias(name)
                for name, text in (("method", plan.method), ("release", release.name))
            ),
            *genes.columns[2:],
        )


def _iter_label_frames(plan: LabelPlan) -> Iterator[pl.DataFrame]:
    """Yield batches with a row for each gene and term, with a gene's rows together."""
    gene_table = {name: plan.genes[name] for name in plan.genes if name not in ("status", "fold")}
    genes = _build_string_frame(gene_table).with_columns(
        fold=pl.Series(plan.genes["fold"], dtype=pl.Int8)
    )
    terms, (height, width) = _build_string_frame({"term": plan.terms["input"]}), plan.shape
    step = max(1, BATCH_ROWS // width)
    for start in range(0, height, step):
        rows = np.arange(start, min(start + step, height), dtype=np.uint32)
        cells = {name: values[rows].ravel() for name, values in plan.arrays.items()}
        term_cells = terms[np.tile(np.arange(width, dtype=np.uint32), len(rows))]
        numbers = pl.DataFrame(cells, nan_to_null=True)
        yield genes[rows.repeat(width)].hstack(term_cells).hstack(numbers)


def _build_string_frame(columns: dict[str, list[Any]]) -> pl.DataFrame:
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
