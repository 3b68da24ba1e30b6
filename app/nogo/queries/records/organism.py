"""The description of a release."""

from dataclasses import asdict
from typing import Annotated, Any, Required, cast

from nogo.go.organisms import CORE_ORGANISMS
from nogo.queries.base import Document, Query
from nogo.queries.schemas import Doc, Methods, Record, ReleaseMetadata, describe_release
from nogo.release.release import Release
from nogo.release.summary import Origin


class Quality(Record, total=False):
    area: Annotated[float | None, Doc("Errors over a random choice's, in terms of 3 to 300 genes.")]
    bias_controlled_area: Annotated[float | None, Doc("The area, with no gain by unstudied genes.")]
    area_all_terms: Annotated[float | None, Doc("The area over every term that gained a gene.")]
    mean_area: Annotated[float | None, Doc("The mean of every term's own area.")]
    error_rate: Required[
        Annotated[float | None, Doc("The share that is wrong, of as many negatives as positives.")]
    ]


class Holdout(Record):
    earlier: Annotated[str, Doc("The release from which the holdout ranked.")]
    genes: Annotated[int, Doc("How many genes both releases have.")]
    terms: Annotated[int, Doc("The terms that have a curve.")]
    headline_terms: Annotated[int, Doc("How many terms with 3 to 300 positives gained a gene.")]
    gained_pairs: Annotated[int, Doc("How many genes the headline terms gained in all.")]
    quality: Annotated[dict[str, dict[str, Quality]], Doc("By method, then by branch or all.")]


class Input(Record):
    role: Annotated[str, Doc("What the file was used for.")]
    file: Annotated[str, Doc("The file's name.")]
    date: Annotated[str | None, Doc("The date that the file states, if any.")]
    sha256: Annotated[str, Doc("The file's SHA-256 checksum.")]
    read: Annotated[str, Doc("How many terms or rows were read from it.")]
    notes: Annotated[list[str], Doc("The rows that were skipped or changed, and why.")]


class OrganismResult(ReleaseMetadata):
    species: Annotated[str | None, Doc("The scientific name, if NoGO knows it.")]
    taxa: Annotated[list[int], Doc("The NCBI taxon ids of its annotations.")]
    genes: Annotated[int, Doc("How many genes have an annotation.")]
    terms: Annotated[int, Doc("How many terms a gene has.")]
    pairs: Annotated[int, Doc("How many pairs of a gene and a term there are, ancestors included.")]
    branches: Annotated[dict[str, dict[str, int]], Doc("By branch, how many genes and terms.")]
    methods: Methods
    default_method: Annotated[str, Doc("The method that is used when none is named.")]
    releases: Annotated[list[str], Doc("The names of the organism's releases, the newest first.")]
    doi: Annotated[str | None, Doc("The DOI of GO's release, if it came from GO's archive.")]
    ontology_version: Annotated[str, Doc("The version that the ontology's file states.")]
    origin: Annotated[Origin, Doc("GO's archive, someone's files, or the data bundled with NoGO.")]
    holdout: Annotated[Holdout | None, Doc("How an earlier release's rankings fared, if tested.")]
    inputs: Annotated[list[Input], Doc("The files from which the release was built.")]
    options: Annotated[dict[str, Any], Doc("The options with which the release was built.")]
    stored: Annotated[dict[str, int], Doc("How many rankings are stored, and their size in bytes.")]
    version: Annotated[str, Doc("The version of NoGO that built the release.")]
    built: Annotated[str, Doc("When the release was built.")]


class OrganismQuery(Query[Document[OrganismResult]]):
    """Describe a release: its counts, its inputs and the quality of each method."""

    schema = OrganismResult

    def execute(self, release: Release) -> Document[OrganismResult]:
        organism = CORE_ORGANISMS.get(release.organism)
        # A pinned result is constant.
        siblings = [release] if self.release else release.list_catalog_releases()
        result = {
            **describe_release(release),
            **asdict(release.summary),
            "inputs": list(map(asdict, release.list_inputs())),
            "species": organism.species if organism else None,
            "methods": list(release.methods),
            "default_method": release.resolve_method(None),
            "releases": [other.name for other in siblings if other.organism == release.organism],
        }
        return Document(cast(OrganismResult, result))
