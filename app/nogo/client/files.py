"""Rank directly from files, with no database."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from nogo import settings
from nogo.build.config import BuildConfig, ReleaseFiles
from nogo.client.dataset import Dataset
from nogo.errors import InputError
from nogo.forks import call_with_polars
from nogo.go.organisms import parse_taxa
from nogo.queries.options.types import Columns
from nogo.tables.data_frames import format_cell

FilePath: TypeAlias = str | PathLike[str]


def from_files(
    ontology: FilePath,
    annotations: FilePath,
    *,
    taxon: int | str | list[int] | None = None,
    taxonomy: FilePath | None = None,
    gene_column: Columns | None = None,
    term_column: Columns | None = None,
    names: FilePath | list[FilePath] | None = None,
    borrow_from: FilePath | list[FilePath] | None = None,
    orthologs: FilePath | None = None,
    keep_rna: bool = False,
    seed: int = 0,
) -> Dataset:
    """Read an OBO and an annotation file. Each method is fitted when it is first used.

    The rankings are those that `nogo build` would store. Skipped rows raise a warning.
    `gene_column` and `term_column` are headings or numbers from 1, for a table of annotations.
    A table of several species is ranked within each, by its column `taxon` or by `taxonomy`, a
    table of each gene's taxon.
    `names` has tables of the genes' other names, such as NCBI's gene_info.
    `borrow_from` has the organisms or files from which the ensemble borrows, or "none", and
    `orthologs` is a table that pairs their genes with these.
    """
    if not 0 <= seed <= settings.MAX_SEED or seed != int(seed):
        raise InputError(f"seed must be an integer from 0 to {settings.MAX_SEED:,}, got {seed}.")
    config = BuildConfig(
        parse_taxa(_to_list(taxon)),
        keep_rna=keep_rna,
        seed=int(seed),
        gene_columns=tuple(map(format_cell, _to_list(gene_column))),
        term_columns=tuple(map(format_cell, _to_list(term_column))),
        borrow_from=tuple(map(str, _to_list(borrow_from))),
        orthologs=str(orthologs or ""),
    ).normalize_for_organism("")
    name_tables = tuple(map(Path, _to_list(names)))
    taxonomy_path = Path(taxonomy) if taxonomy else None
    files = ReleaseFiles(Path(ontology), Path(annotations), name_tables, taxonomy_path)
    from nogo.build.in_memory import read_releases  # slow to load, and `connect` needs none of it

    releases, notes = call_with_polars(read_releases, files, config)
    if notes:
        warnings.warn("\n  ".join([f"{annotations}:", *notes]), stacklevel=2)
    return Dataset(*releases)


def _to_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value] if value else []
