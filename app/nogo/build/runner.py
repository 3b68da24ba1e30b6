"""Run a build from files or from GO's archive, unless the database already has its result."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nogo.build.config import (
    BuildConfig,
    BuildPlan,
    ReleaseFiles,
    compute_checksum,
    parse_organism_name,
    parse_release_name,
)
from nogo.errors import DownloadError, InputError
from nogo.go.organisms import CORE_ORGANISMS, find_organism
from nogo.progress import Progress
from nogo.release.summary import Origin, ReleaseSummary
from nogo.store.database import Database
from nogo.store.reading import ReleaseRecord, read_published_records
from nogo.store.schema import migrate_database
from nogo.store.writing import open_writer

if TYPE_CHECKING:
    from nogo.go.archive import Archive


@dataclass(frozen=True)
class BuildResult:
    record: ReleaseRecord
    is_new: bool  # False if the database already had the release


@dataclass(frozen=True)
class Builder:
    database: Database
    config: BuildConfig
    progress: Progress
    release: str | None = None  # the value of --release

    def build_from_files(
        self,
        organism: str,
        files: ReleaseFiles,
        earlier: ReleaseFiles | None = None,
        origin: Origin = "files",
    ) -> BuildResult:
        organism = parse_organism_name(organism)
        config = self.config.normalize_for_organism(organism)
        paths = files.paths + (earlier.paths if earlier else [])
        fingerprint = config.compute_fingerprint(list(map(compute_checksum, paths)))
        name = parse_release_name(self.release) if self.release else get_default_release_name(files)
        requires_holdout = not files.parsed_species
        plan = BuildPlan(files, config, name, origin, earlier, requires_holdout)

        def has_requested_name(record: ReleaseRecord) -> bool:
            # Without --release any name matches, or undated files would be rebuilt each day.
            return not self.release or record.name == name

        return self._build_if_absent(organism, name, fingerprint, has_requested_name, lambda: plan)

    def build_each_species(
        self, collection: str, files: ReleaseFiles, earlier: ReleaseFiles | None
    ) -> Iterator[BuildResult]:
        """Build each species as the organism `collection`-TAXON, such as cafa-9606."""
        from nogo.build.inputs import split_files_by_species

        name = parse_organism_name(f"{collection}-others").removesuffix("-others")
        if read_published_records(self.database, name):
            raise InputError(f"{name} is one organism already. Give these species another name.")
        with self.progress.track_step(f"Reading {files.annotations.name}"):
            files_by_species, notes = split_files_by_species(files, self.config)
            earlier_by_species, earlier_notes = (
                split_files_by_species(earlier, self.config) if earlier else ({}, [])
            )
        for note in notes + earlier_notes:
            self.progress.log_message(note)
        builder = replace(self, config=replace(self.config, taxa="each"))
        for species, species_files in files_by_species.items():
            earlier_files = earlier_by_species.get(species)
            yield builder.build_from_files(f"{name}-{species}", species_files, earlier_files)

    def build_from_archive(
        self, archive: "Archive", organism: str, earlier: str | None, name_tables: tuple[Path, ...]
    ) -> BuildResult:
        """`earlier` is the date of the holdout's release, "none", or None for the default."""
        from nogo.go.archive import describe_known_fault, get_file_taxa
        from nogo.go.download import MissingFileError

        names_by_code = {entry.code.lower(): name for name, entry in CORE_ORGANISMS.items()}
        organism = parse_organism_name(names_by_code.get(organism.lower(), organism))
        if not find_organism(organism) and not re.fullmatch(r"[a-z0-9]{3,5}", organism):
            raise InputError(
                f"GO has no file for {organism!r}. Choose from {', '.join(CORE_ORGANISMS)}, give a "
                "UniProt species code such as DROME, or pass --ontology and --annotations."
            )
        config = self.config.normalize_for_organism(organism)
        release, log_message = self.release, self.progress.log_message
        name = parse_release_name(
            archive.resolve_release(release, organism) if release else archive.current_release
        )
        earlier_name = (
            archive.resolve_release(earlier, organism) if earlier and earlier != "none" else None
        )
        if earlier_name and earlier_name >= name:
            raise InputError(f"--earlier must come before the release, {name}, got {earlier_name}.")
        warnings = []
        for go_release in filter(None, [name, earlier_name]):
            if defect := describe_known_fault(go_release, organism):
                warnings.append(defect)
                log_message(f"Warning: {defect}.")
        # GO's releases never change, so a date identifies the inputs without a download. NCBI's
        # table changes daily, so it is excluded.
        input_ids = [name, *map(compute_checksum, name_tables)] if name_tables else name
        fingerprint = config.compute_fingerprint(input_ids)

        def has_requested_holdout(record: ReleaseRecord) -> bool:
            holdout = ReleaseSummary.from_dict(record.summary).holdout
            return not earlier or (holdout.earlier if holdout else None) == earlier_name

        def download_source(go_release: str, species: str) -> Path | None:
            try:
                has_defect = describe_known_fault(go_release, species)
                return None if has_defect else archive.fetch_annotations(species, go_release)
            except MissingFileError as error:
                if not error.is_certain:
                    raise
                log_message(f"Nothing can be borrowed from {species}. {error}")
                return None

        def download_files(go_release: str) -> ReleaseFiles:
            return ReleaseFiles(
                annotations=archive.fetch_annotations(organism, go_release),
                ontology=archive.fetch_ontology(go_release),
                go_release=go_release,
                default_taxa=get_file_taxa(organism, go_release),
                download_source=partial(download_source, go_release),
            )

        def download_earlier_files() -> ReleaseFiles | None:
            if earlier:
                return download_files(earlier_name) if earlier_name else None
            for go_release in archive.list_holdout_releases(organism, name):
                try:
                    return download_files(go_release)
                except MissingFileError as error:
                    if not error.is_certain:
                        message = f"{error} Try again, or choose with --earlier."
                        raise DownloadError(message) from error
                    log_message(str(error))
            log_message(f"GO's archive has no earlier release of {organism} to validate against.")
            return None

        def download_name_table() -> Path | None:
            try:
                return archive.fetch_gene_info(organism, name)
            except DownloadError as error:
                log_message(f"Going on without NCBI's table of names. {error}")
                warnings.append("NCBI's table of names could not be fetched")
                return None

        def download_inputs() -> BuildPlan:
            return BuildPlan(
                replace(download_files(name), name_tables=name_tables),
                config,
                name,
                origin="archive",
                earlier_files=download_earlier_files(),
                # Other species' gene ids may have changed since their earlier files.
                requires_holdout=bool(earlier) or organism in CORE_ORGANISMS,
                doi=archive.fetch_doi(name),
                ncbi_name_table=download_name_table(),
                warnings=tuple(warnings),
            )

        return self._build_if_absent(
            organism, name, fingerprint, has_requested_holdout, download_inputs
        )

    def _build_if_absent(
        self,
        organism: str,
        release_name: str,
        fingerprint: str,
        is_reusable: Callable[[ReleaseRecord], bool],
        create_plan: Callable[[], BuildPlan],
    ) -> BuildResult:
        """Publish a release, unless `organism` has one with `fingerprint` that `is_reusable`."""
        migrate_database(self.database)
        on_wait = partial(
            self.progress.log_message, f"Waiting for another build of {organism} to finish"
        )
        with open_writer(self.database, organism, on_wait) as organism_writer:
            organism_writer.delete_unpublished()
            records = read_published_records(self.database, organism)
            for record in records:
                if record.fingerprint == fingerprint and is_reusable(record):
                    return BuildResult(record, is_new=False)
            if any(record.name == release_name for record in records):
                raise InputError(
                    f"{organism} already has a release {release_name}, built from other files or "
                    f"options. Run `nogo releases drop {organism} {release_name}` first. Files can "
                    "also take another name with --release."
                )
            from nogo.build.publishing import publish_release  # too slow to load for a no-op

            self.progress.log_message(f"Building {organism} {release_name}")
            publish_release(organism_writer, create_plan(), fingerprint, self.progress)
            records = read_published_records(self.database, organism)
            (record,) = (record for record in records if record.name == release_name)
            return BuildResult(record, is_new=True)


def get_default_release_name(files: ReleaseFiles) -> str:
    """Return the date in the header of `files.annotations`, or else today's."""
    from nogo.go.formats import gaf
    from nogo.tables import text_files

    return (
        gaf.parse_header_date(text_files.read_head(files.annotations)) or date.today().isoformat()
    )
