"""The layout of GO's release archive: the URL of each file, by organism and release date."""

import re
from bisect import bisect
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal

from nogo import settings
from nogo.errors import DownloadError, InputError
from nogo.go.download import MissingFileError, Validator, fetch_file, fetch_text
from nogo.go.organisms import CORE_ORGANISMS, find_organism
from nogo.progress import Progress
from nogo.tables import text_files

RELEASE_HOST = "https://release.geneontology.org"
NCBI_HOST = "https://ftp.ncbi.nlm.nih.gov/gene/DATA"
CURRENT_HOST = "https://current.geneontology.org"
DATE = r"\d{4}-\d\d-\d\d"
UNIPROT_CODES_SINCE = "2026-06-19"  # the first release with files named by UniProt code
REBUILT_UNTIL = "2018-03"  # older releases were rebuilt from version control
RICE_UNTIL = "2019-11-22"  # from here to UNIPROT_CODES_SINCE, rice has no file of its own
# By the prefix of a release date: the affected organism (None for all), and the fault.
KNOWN_FAULTS = {
    "2019-04": ("human", "it lacks over 50,000 of human's IBA rows"),
    "2020-01-01": ("yeast", "its yeast file has no qualifiers, so NOT rows pass for positives"),
    "2020-02": ("yeast", "its yeast file has no qualifiers, so NOT rows pass for positives"),
    "2024-01-17": ("arabidopsis", "it lacks TAIR's IEA rows"),
    "2024-06-10": (None, "its ontology has cycles"),
}
SHARED_FILES = ("cgd", "xenbase")  # old files of several species
HOLDOUT_PERIOD = timedelta(days=3 * 365)
MIN_HOLDOUT_PERIOD = timedelta(days=365)


class Archive:
    def __init__(self, progress: Progress) -> None:
        mirror = settings.get_go_url()
        self._archive_url = mirror or RELEASE_HOST
        self._current_url = f"{mirror}/current" if mirror else CURRENT_HOST
        self._progress = progress

    @cached_property
    def current_release(self) -> str:
        """The latest release date. Files come from the archive, since old names here are stale."""
        try:
            text = fetch_text(f"{self._current_url}/metadata/date.txt")
        except MissingFileError:
            text = fetch_text(f"{self._current_url}/metadata/release-date.json")  # not valid JSON
        if text.lstrip().startswith("<") or not (match := re.search(DATE, text)):
            raise DownloadError(
                f"GO's server did not say which release is current: it sent {text[:40]!r}. "
                "Try later."
            )
        return match[0]

    @cached_property
    def releases(self) -> list[str]:
        listing = fetch_text(f"{self._archive_url}/index.html")
        return sorted(set(re.findall(rf"""href=["']?[^"'>]*?({DATE})""", listing, re.IGNORECASE)))

    def resolve_release(self, period: str, organism: str) -> str:
        """Return the first release in the day, month or year `period`, preferring a valid one."""
        if not re.fullmatch(r"\d{4}(-\d\d){0,2}", period):
            raise InputError(f"{period!r} is not a release of GO. Write 2012-10-01, or 2012-10.")
        if re.fullmatch(DATE, period):
            return period
        if matches := [release for release in self.releases if release.startswith(period)]:
            return min(matches, key=lambda release: bool(describe_known_fault(release, organism)))
        index = bisect(self.releases, period)
        nearest = self.releases[max(index - 1, 0) : index + 1]
        raise DownloadError(f"GO has no release in {period}. The nearest: {', '.join(nearest)}.")

    def list_holdout_releases(self, organism: str, later: str) -> list[str]:
        """Return up to four releases for a holdout, best first: three years before `later`."""
        day = date.fromisoformat(later)
        # Rice changed source, and its gene ids with it. Unknown species had no file of their own.
        has_stable_ids = find_organism(organism) and organism != "rice"
        first = UNIPROT_CODES_SINCE if later >= UNIPROT_CODES_SINCE and not has_stable_ids else ""
        last = str(day - MIN_HOLDOUT_PERIOD)
        if first > last:
            return []
        candidates = [
            release
            for release in self.releases
            if first <= release <= last and not describe_known_fault(release, organism)
        ]
        old_enough = [release for release in candidates if release <= str(day - HOLDOUT_PERIOD)]
        return (old_enough[::-1] + candidates[len(old_enough) :])[:4]

    def fetch_doi(self, release: str) -> str | None:
        if release < REBUILT_UNTIL:
            return None
        try:
            text = fetch_text(f"{self._archive_url}/{release}/metadata/release-archive-doi.json")
        except MissingFileError:
            return None
        match = re.search(r"10\.\d+/[\w.]+", text)
        return match[0] if match else None

    def fetch_ontology(self, release: str) -> Path:
        from nogo.go.obo import read_ontology

        legacy_names = ["go.obo", "gene_ontology.obo"] if release < REBUILT_UNTIL else []
        names = [f"ontology/{name}" for name in ("go-basic.obo", *legacy_names)]
        return self._fetch_first(release, names, read_ontology)

    def fetch_annotations(self, organism: str, release: str) -> Path:
        entry = find_organism(organism)
        if release >= UNIPROT_CODES_SINCE:
            code = entry.code if entry else organism.upper()
            stems = [f"gaf/{code}-mod", f"gaf/{code}-uniprot"]
            if entry:  # prefer the file that has the same source as its old one
                others = [] if entry.name in CORE_ORGANISMS else stems
                stems = list(dict.fromkeys([f"gaf/{entry.file}", *others]))
        elif entry and (organism != "rice" or release < RICE_UNTIL):
            stems = [entry.old_file]
        else:
            raise MissingFileError(
                f"NoGO knows no file for {organism} in GO's release {release}. "
                "Pass files with --ontology and --annotations."
            )
        names = [f"annotations/{stem}.gaf.gz" for stem in stems]
        return self._fetch_first(release, names, _check_gaf)

    def fetch_gene_info(self, organism: str, release: str) -> Path | None:
        """Return NCBI's gene_info, cached for each `release`, or None for an unknown `organism`."""
        if not (entry := find_organism(organism)):
            return None
        url = f"{settings.get_ncbi_url() or NCBI_HOST}/GENE_INFO/{entry.gene_info_path}"
        target = (
            settings.get_data_directory() / "downloads" / release / Path(entry.gene_info_path).name
        )
        return fetch_file(url, target, _check_gene_info, self._progress, attempts=2)

    def _fetch_first(self, release: str, names: list[str], validate: Validator) -> Path:
        """Return the first of the files `names` that `release` has, preferring a cached one."""
        directory = settings.get_data_directory() / "downloads" / release
        errors = []
        for name in sorted(names, key=lambda name: not (directory / Path(name).name).exists()):
            try:
                url = f"{self._archive_url}/{release}/{name}"
                return fetch_file(url, directory / Path(name).name, validate, self._progress)
            except MissingFileError as error:
                errors.append(error)
        raise MissingFileError(
            " ".join(map(str, errors)), is_certain=all(e.is_certain for e in errors)
        )


def describe_known_fault(release: str, organism: str) -> str | None:
    for prefix, (affected, fault) in KNOWN_FAULTS.items():
        if release.startswith(prefix) and affected in (None, organism):
            return f"GO's release {release} is known to be faulty: {fault}"
    return None


def get_file_taxa(organism: str, release: str) -> tuple[int, ...] | Literal["any"]:
    """Return the taxa to read from the file of `organism`: "any" unless species share it."""
    entry = find_organism(organism)
    if entry and release < UNIPROT_CODES_SINCE and entry.old_file in SHARED_FILES:
        return entry.taxa
    return "any"


def _check_gene_info(path: Path) -> None:
    if "tax_id" not in text_files.read_head(path)[:100]:
        raise InputError(f"{path} is not NCBI's gene_info; it may be an error page.")
    _check_complete(path)


def _check_gaf(path: Path) -> None:
    from nogo.go.formats import gaf

    if not gaf.matches_format(text_files.read_head(path)):
        raise InputError(f"{path} is not a GAF; it may be an error page.")
    _check_complete(path)


def _check_complete(path: Path) -> None:
    if not text_files.ends_with_newline(path):
        raise InputError(f"{path} is incomplete: it breaks off within a line.")
