"""A release that is never stored: it fits methods and ranks terms on request."""

import pickle
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from nogo.build.config import BuildConfig, BuildPlan, ReleaseFiles
from nogo.build.inputs import read_release_files, split_files_by_species
from nogo.build.preparation import prepare_release
from nogo.build.source_species import attach_source_species
from nogo.errors import MultipleSpeciesError
from nogo.forks import call_with_polars
from nogo.go.snapshot import Snapshot
from nogo.methods import load_method
from nogo.progress import Progress
from nogo.release.cache import Cache
from nogo.release.contents import FittedModel, SafestTerms
from nogo.release.release import ContentT, Release
from nogo.release.summary import InputFile


class InMemoryRelease(Release):
    def __init__(
        self,
        files: ReleaseFiles,
        config: BuildConfig,
        organism: str,
        snapshot: Snapshot | None = None,
    ) -> None:
        """Pass `snapshot` if `files` are already parsed, with their source species attached."""
        # Source species take some seconds to read, so the default ones are read on demand.
        self._defers_sources = not (snapshot or config.borrow_from or config.orthologs)
        prepared = prepare_release(
            snapshot or read_release_files(files, config),
            BuildPlan(files, config),
            Progress(quiet=True),
            attach_sources=not (snapshot or self._defers_sources),
        )
        super().__init__(organism, prepared.snapshot.date or "undated", prepared.summary, Cache())
        report = prepared.snapshot.report
        self.warnings = report.format_lines() if report.needs_attention else []
        self._contents: dict[str, Any] = {
            content.get_key(): content for content in prepared.contents
        }
        no_terms = SafestTerms(*np.empty((2, self.gene_count, 0), int))
        self._contents |= {SafestTerms.get_key(method): no_terms for method in self.methods}
        # A forked process must not touch Polars' frames, so none is kept except as bytes.
        self._pickled_snapshot = pickle.dumps(prepared.snapshot)
        self._files, self._config = replace(files, parsed_species=None), config

    def read_content(self, content_type: type[ContentT], method: str = "") -> ContentT:
        key = content_type.get_key(method)
        if content_type is FittedModel and key not in self._contents:
            self._contents[key] = call_with_polars(self._fit_model, method)
        return self._contents[key]

    def list_inputs(self) -> list[InputFile]:
        return self.summary.inputs + self._deferred_inputs

    @cached_property
    def _deferred_inputs(self) -> list[InputFile]:
        return call_with_polars(self._describe_sources) if self._defers_sources else []

    def _describe_sources(self) -> list[InputFile]:
        return attach_source_species(
            pickle.loads(self._pickled_snapshot), self._files, self._config
        )[1]

    def _fit_model(self, method: str) -> FittedModel:
        method_class, snapshot = load_method(method), pickle.loads(self._pickled_snapshot)
        if self._defers_sources and method_class.uses_source_species:
            snapshot, _ = attach_source_species(snapshot, self._files, self._config)
        return FittedModel(method_class.fit(snapshot))


def read_releases(
    files: ReleaseFiles, config: BuildConfig
) -> tuple[list[InMemoryRelease], list[str]]:
    """Return a release for each species in `files`, and the warnings from parsing them."""
    try:
        release = InMemoryRelease(files, config, files.annotations.name)
        return [release], release.warnings
    except MultipleSpeciesError:
        files_by_species, warnings = split_files_by_species(files, config)
    releases = [
        InMemoryRelease(species_files, config, species)
        for species, species_files in files_by_species.items()
    ]
    for release in releases:
        warnings += [f"{release.organism}: {warning}" for warning in release.warnings]
    return releases, warnings
