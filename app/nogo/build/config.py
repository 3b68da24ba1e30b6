"""The description of a build, which is validated before any file is parsed."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nogo.errors import InputError
from nogo.go.organisms import CORE_ORGANISMS, Taxa
from nogo.methods import METHODS, normalize_method_name
from nogo.release.summary import InputFile, Origin
from nogo.tables.schema import ColumnOptions

if TYPE_CHECKING:
    from nogo.go.annotations import Annotations
    from nogo.go.ontology import Ontology

# The site's top-level URL paths, which an organism's pages would shadow.
RESERVED_NAMES = ("about", "api", "docs", "download", "downloads", "healthz", "methods",
                  "organisms", "search", "static")  # fmt: skip


@dataclass(frozen=True)
class ReleaseFiles:
    """The input files of one release."""

    ontology: Path
    annotations: Path
    name_tables: tuple[Path, ...] = ()
    taxonomy: Path | None = None
    # For files from GO's archive: the release's date, the taxa to keep if `BuildConfig.taxa` is
    # None, and a function that downloads another species' annotations of the same release.
    go_release: str | None = None
    default_taxa: Taxa = None
    download_source: Callable[[str], Path | None] | None = None
    # For multi-species files: the parsed ontology, and the annotations of one species.
    parsed_species: "tuple[Ontology, Annotations] | None" = None

    @property
    def paths(self) -> list[Path]:
        return [self.ontology, self.annotations, *self.name_tables, *filter(None, [self.taxonomy])]


@dataclass(frozen=True)
class BuildConfig:
    """A build's options. The field names are stored keys, and are part of the fingerprint."""

    taxa: Taxa = None
    methods: tuple[str, ...] = tuple(METHODS)
    min_positives: int = 1
    store: tuple[str, ...] = ()  # the methods whose rankings are stored; empty means all
    keep_rna: bool = False
    seed: int = 0
    gene_columns: tuple[str, ...] = ()
    term_columns: tuple[str, ...] = ()
    borrow_from: tuple[str, ...] = ()  # organisms and paths, or "none"; empty means the defaults
    orthologs: str = ""  # a path

    @property
    def column_options(self) -> ColumnOptions:
        return ColumnOptions(self.gene_columns, self.term_columns)

    @property
    def stored_methods(self) -> tuple[str, ...]:
        return self.store or self.methods

    def normalize_for_organism(self, organism: str) -> "BuildConfig":
        """Return a validated copy in canonical form. `taxa` defaults to those of `organism`."""
        taxa = self.taxa
        if taxa is None and organism in CORE_ORGANISMS:
            taxa = CORE_ORGANISMS[organism].taxa
        methods = set(map(normalize_method_name, self.methods))
        if not methods:
            raise InputError(f"--methods is empty. Choose at least one from {', '.join(METHODS)}.")
        stored = set(map(normalize_method_name, self.store))
        if stored - methods:
            raise InputError(f"--store names {min(stored - methods)}, which --methods leaves out.")
        if "none" in self.borrow_from and (len(self.borrow_from) > 1 or self.orthologs):
            raise InputError(
                "--borrow-from none cannot be combined with another species or with --orthologs, "
                f"got {', '.join(filter(None, [*self.borrow_from, self.orthologs]))}."
            )
        return replace(
            self,
            taxa=tuple(sorted(set(taxa))) if isinstance(taxa, tuple) else taxa,
            methods=tuple(method for method in METHODS if method in methods),
            store=tuple(method for method in METHODS if method in stored and stored != methods),
        )

    def to_dict(self, format_path: Callable[[Path], str]) -> dict[str, Any]:
        """Return the fields, with `format_path` applied to each one that is a path."""
        return asdict(self) | {
            "borrow_from": tuple(
                source if is_organism_name(source) else format_path(Path(source))
                for source in self.borrow_from
            ),
            "orthologs": self.orthologs and format_path(Path(self.orthologs)),
        }

    def compute_fingerprint(self, input_ids: str | list[str]) -> str:
        """Hash the options and `input_ids`. Builds that would store the same data hash equally."""
        options = self.to_dict(compute_checksum)
        non_empty = {name: value for name, value in options.items() if value not in ((), "")}
        return hashlib.sha256(json.dumps([non_empty, input_ids]).encode()).hexdigest()


@dataclass(frozen=True)
class BuildPlan:
    """Everything that `prepare_release` needs besides the parsed annotations."""

    files: ReleaseFiles
    config: BuildConfig
    release_name: str = ""  # starts with a date; empty for a release that is not stored
    origin: Origin = "files"
    earlier_files: ReleaseFiles | None = None  # for the holdout
    requires_holdout: bool = True  # if False, unusable `earlier_files` are skipped with a note
    doi: str | None = None
    ncbi_name_table: Path | None = None  # downloaded by default, so skipped if it is unusable
    warnings: tuple[str, ...] = ()


def is_organism_name(source: str) -> bool:
    """Return whether a value of `borrow_from` is an organism's name rather than a path."""
    return bool(re.fullmatch(r"[A-Za-z0-9]+", source)) and not Path(source).is_file()


def parse_organism_name(text: str) -> str:
    name = text.lower()
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name) or name in RESERVED_NAMES:
        raise InputError(
            f"{text!r} cannot name an organism. Use up to 40 letters, digits, - and _, starting "
            f"with a letter, and none of: {', '.join(RESERVED_NAMES)}."
        )
    return name


def parse_release_name(text: str) -> str:
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d[\w.-]{0,40}", text, re.ASCII):
            date.fromisoformat(text[:10])
            return text
    raise InputError(
        f"{text!r} cannot name a release. Give a date with an optional suffix, such as 2019-01-14 "
        "or 2019-01-14-curated."
    )


def compute_checksum(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Save the data to a file and give that.")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def describe_input(
    role: str, path: Path, count_text: str, file_date: str | None = None, notes: Sequence[str] = ()
) -> InputFile:
    """Return the provenance of `path`. `count_text` says what was read, such as "60 pairs"."""
    return InputFile(role, path.name, file_date, compute_checksum(path), count_text, list(notes))
