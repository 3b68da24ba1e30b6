"""A release's metadata: counts, inputs and method quality. Field names are stored keys."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

Origin: TypeAlias = Literal["archive", "files", "starter"]
# By method, branch and measure.
QualityByMethod: TypeAlias = dict[str, dict[str, dict[str, float | None]]]


@dataclass(frozen=True)
class InputFile:
    role: str
    file: str
    date: str | None
    sha256: str
    read: str  # a count with its unit, such as "60 pairs"
    notes: list[str]


@dataclass(frozen=True)
class HoldoutSummary:
    earlier: str
    genes: int
    terms: int
    headline_terms: int
    gained_pairs: int
    quality: QualityByMethod


@dataclass(frozen=True)
class StorageSummary:
    rankings: int = 0
    ranked_genes: int = 0
    ranking_bytes: int = 0
    bytes: int = 0


@dataclass(frozen=True)
class ReleaseSummary:
    """Stored, and served, as JSON with these keys."""

    version: str
    inputs: list[InputFile]
    taxa: list[int]
    ontology_version: str
    genes: int
    terms: int
    pairs: int
    branches: dict[str, dict[str, int]]  # by branch, its numbers of genes and terms
    methods: list[str]
    options: dict[str, Any]  # the fields of `BuildConfig`
    built: str
    origin: Origin = "files"
    doi: str | None = None
    holdout: HoldoutSummary | None = None
    stored: StorageSummary = field(default_factory=StorageSummary)

    @property
    def has_other_names(self) -> bool:
        return any(file.role == "names" for file in self.inputs)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "inputs": [InputFile(**file) for file in values["inputs"]],
            "holdout": HoldoutSummary(**values["holdout"]) if values["holdout"] else None,
            "stored": StorageSummary(**values["stored"]),
        }
        return cls(**values | nested)
