"""The data of a release other than its rankings. The build writes it, and the queries read it.

A *gene* is an index into `Genes`, and a *column* is an index into `Terms`. Field names are stored
keys, so changing one changes the database format: see docs/architecture.md.
"""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np

from nogo.arrays import Array

UNSTORED = -1


@dataclass(frozen=True)
class Content:
    """One row of the table `contents`. The key of a per-method content includes the method."""

    NAME: ClassVar[str]

    @classmethod
    def get_key(cls, method: str = "") -> str:
        return f"{cls.NAME} {method}".strip()

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        return {spec.name: getattr(self, spec.name) for spec in fields(self) if spec.init}


@dataclass(frozen=True)
class Terms(Content):
    """The terms that have a gene, by column."""

    NAME = "terms"
    ids: list[str]
    names: list[str]
    branches: Array
    sizes: Array  # the number of positives
    column_by_id: dict[str, int] = field(init=False, default_factory=dict)  # by GO id; not stored

    def __post_init__(self) -> None:
        self.column_by_id.update(zip(self.ids, range(len(self.ids)), strict=True))


@dataclass(frozen=True)
class OntologyContent(Content):
    """Term indices run over the columns, then the roots, then the terms without a gene."""

    NAME = "ontology"
    ids: list[str]  # of the terms after the columns
    names: list[str]  # parallel to `ids`
    definitions: list[str]  # of the columns and the roots
    synonyms: list[str]  # parallel to `definitions`, tab-separated
    starts: Array  # CSR offsets into `parents`
    parents: Array
    aliases: dict[str, list[str]]  # former id -> current ids
    obsolete: dict[str, list[str]]  # id with no replacement -> GO's suggestions


@dataclass(frozen=True)
class Genes(Content):
    """The matrix's genes, then the unannotated ones, which `term_counts` and `known` exclude."""

    NAME = "genes"
    ids: list[str]
    symbols: list[str]
    term_counts: Array
    known: Array  # branches x genes: whether the gene has a term there

    def describe_gene(self, gene: int) -> dict[str, Any]:
        return {"id": self.ids[gene], "symbol": self.symbols[gene]}

    def tabulate_genes(self, genes: list[int]) -> dict[str, list[Any]]:
        """Return the ids and symbols of `genes`, as the columns of a table."""
        ids, symbols = self.ids, self.symbols
        return {"id": [ids[gene] for gene in genes], "symbol": [symbols[gene] for gene in genes]}


@dataclass(frozen=True)
class GeneNames(Content):
    """By gene, the names that a list of negatives does not need."""

    NAME = "gene_names"
    names: list[str]
    ids: list[str]  # tab-separated
    synonyms: list[str]  # tab-separated


@dataclass(frozen=True)
class OtherNames(Content):
    """By gene and tab-separated, the names from name tables. Absent if the build had none."""

    NAME = "other_names"
    ids: list[str]
    symbols: list[str]
    synonyms: list[str]


@dataclass(frozen=True)
class AnnotationContent(Content):
    """The propagated matrix, and the file's NOT rows."""

    NAME = "annotations"
    starts: Array  # CSR offsets into `columns`, by gene
    columns: Array
    not_genes: Array
    not_terms: Array  # term indices of `OntologyContent`
    not_sources: list[list[str]]  # the evidence code and the reference


@dataclass(frozen=True)
class Evidence(Content):
    """The file's positive rows, unpropagated and in order of column. Format 0001 had none."""

    NAME = "evidence"
    genes: Array
    columns: Array
    kinds: Array  # indices into `codes`
    codes: list[str]  # blank for rows that have none


@dataclass(frozen=True)
class HoldoutCurves(Content):
    """The holdout's error counts. Terms are indexed by their columns in the earlier release."""

    NAME = "holdout"
    sizes: Array  # the list lengths at which errors were counted
    earlier_columns: Array  # by column of this release; -1 for a new term
    positives: Array
    gains: Array
    pool_terms: Array  # branches x size classes: how many terms each pool has
    curves: dict[str, Array]  # by method, and "random": terms x sizes
    pools: dict[str, Array]  # by the same keys: branches x size classes x moments x sizes

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {"curves": {}, "pools": {}}
        for key, value in values.items():
            name, _, method = key.partition(" ")
            if method:
                nested[name][method] = value
            else:
                nested[name] = value
        return cls(**nested)

    def to_dict(self) -> dict[str, Any]:
        flat = super().to_dict()
        for name in ("curves", "pools"):
            flat |= {f"{name} {method}": array for method, array in flat.pop(name).items()}
        return flat


@dataclass(frozen=True)
class FittedModel(Content):
    """The arrays that a method's `fit` returned."""

    NAME = "model"
    arrays: dict[str, Array]

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return cls(values)

    def to_dict(self) -> dict[str, Any]:
        return self.arrays


@dataclass(frozen=True)
class RankingIndex(Content):
    """The index of a method's stored rankings. Terms with identical rankings share a row."""

    NAME = "index"
    stored_as: Array  # by column: the column whose stored ranking serves it, or UNSTORED
    checksums: Array  # columns x checksum depths

    def is_stored(self, column: int) -> bool:
        return self.stored_as[column] != UNSTORED


def find_stored_columns(stored_as: Array) -> Array:
    """Return the columns that have a row in the table `rankings`."""
    return np.flatnonzero(stored_as == np.arange(len(stored_as)))


@dataclass(frozen=True)
class SafestTerms(Content):
    """For each gene, the terms ranked at build time in which its relative rank is lowest."""

    NAME = "best"
    columns: Array  # genes x slots, padded with UNSTORED
    ranks: Array  # genes x slots, from 1
