"""Select and read the source species, whose annotations the ensemble transfers.

A source must not be later than the release being ranked, or of the same species. The sources of a
holdout's earlier release must also predate the later release.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from nogo.build import bundled_files
from nogo.build.config import BuildConfig, ReleaseFiles, describe_input, is_organism_name
from nogo.build.inputs import build_gene_index
from nogo.errors import InputError
from nogo.go.annotations import read_annotations
from nogo.go.formats.gaf import parse_header_date
from nogo.go.organisms import CORE_ORGANISMS, expand_strains, find_organism
from nogo.go.snapshot import Snapshot, SourceSpecies, assemble_snapshot
from nogo.go.vocabulary import BRANCHES
from nogo.methods import load_method
from nogo.methods.ensemble.groups import group_of
from nogo.release.summary import InputFile
from nogo.resolution.readers.orthologs import read_orthologs
from nogo.tables import text_files

# By the group that the target species resembles. The target itself is skipped.
DEFAULT_SOURCES = {
    "mammals": ("human", "mouse"),
    "worm": ("human", "mouse", "worm"),
    "yeast": ("human", "mouse", "yeast", "arabidopsis"),
    "arabidopsis": ("arabidopsis",),
}
BEST_ANNOTATED_SPECIES = ("human", "mouse")  # transfer makes their rankings worse
NUCLEUS_TERM = "GO:0005634"
MIN_GENES, MIN_ONTOLOGY_TERMS = 500, 10_000
# By taxon, the gene ids that are specific to it and that its file from GO may lack.
ID_PATTERNS = {9606: r"ENS[GTP]\d{11}|HGNC:", 10090: r"ENSMUS|MGI:", 6239: "WBGene", 559292: "SGD:"}


@dataclass(frozen=True)
class _SourceFile:
    species: str  # an organism's name, or the path that the user gave
    path: Path
    date: str | None  # "" for a file of the target's own GO release, None if it is unknown
    name_tables: tuple[Path, ...] = ()


def attach_source_species(
    snapshot: Snapshot,
    files: ReleaseFiles,
    config: BuildConfig,
    later: Snapshot | None = None,
    release_name: str = "",
) -> tuple[Snapshot, list[InputFile]]:
    """Return `snapshot` with its source species attached, and their provenance.

    Pass `later` if `snapshot` is the earlier release of a holdout. `release_name` is that of the
    release being built, and starts with its date.
    """
    method_classes = map(load_method, config.methods)
    if config.borrow_from == ("none",) or not any(
        method.uses_source_species for method in method_classes
    ):
        return snapshot, []
    is_explicit = bool(config.borrow_from)
    cutoff_date = _get_cutoff_date(snapshot, later, release_name)
    source_files = [
        source_file
        for species in config.borrow_from or _select_default_sources(snapshot)
        for source_file in _list_source_files(species, files, is_explicit=is_explicit)
    ]
    source_files.sort(key=lambda source_file: source_file.date or "", reverse=True)
    oldest_files = {source_file.species: source_file for source_file in source_files}
    sources: dict[_SourceFile, Snapshot] = {}
    for source_file in source_files:
        if source_file.date is None and later is not None:
            continue  # it might postdate the earlier release
        if source_file.date and (cutoff_date is None or source_file.date > cutoff_date):
            if is_explicit and later is None and source_file is oldest_files[source_file.species]:
                raise InputError(
                    f"{source_file.path.name} is dated {source_file.date}, which is later than "
                    f"your annotations ({cutoff_date or 'undated'}). Give --borrow-from a file "
                    "that is no later."
                )
            continue
        if any(source_file.species == selected.species for selected in sources):
            continue
        organism = find_organism(source_file.species)
        annotations = read_annotations(source_file.path, organism.taxa if organism else "any")
        source = assemble_snapshot(snapshot.ontology, annotations, is_strict=False)
        if _is_same_species(snapshot, source, source_file.name_tables):
            message = f"{source_file.path.name} seems to be of the same species, so it cannot lend"
            message += "" if snapshot.taxa else ". If it is not, give your own with --taxon"
            if is_explicit:
                raise InputError(f"{message}.")
            if message not in snapshot.report.warnings and not snapshot.taxa:
                snapshot.report.warnings.append(message)
            if source_file.species in BEST_ANNOTATED_SPECIES:
                return snapshot, []
        elif not any(_is_same_species(selected, source) for selected in sources.values()):
            sources[source_file] = source
    return _link_sources(snapshot, sources, files, config, is_earlier=later is not None)


def _get_cutoff_date(snapshot: Snapshot, later: Snapshot | None, release_name: str) -> str | None:
    """Return the latest date that a source file may have, or None if `snapshot` has no known age.

    A table has no date, so its ontology's is used, unless `later` has the same ontology.
    """
    version = snapshot.ontology.version
    is_older = later is None or version < later.ontology.version
    date = snapshot.date or (version if is_older and re.fullmatch(r"[\d-]{10}", version) else None)
    if date is None or later is None:
        return date and min(date, release_name[:10] or date)
    later_date = _get_cutoff_date(later, None, release_name) or release_name[:10]
    # A date that is not before the later release's cannot be the age of the earlier annotations.
    return None if later_date and date >= later_date else date


def _select_default_sources(snapshot: Snapshot) -> list[str]:
    """Return none for a GO slim, or for a prokaryote, which eukaryotes are not shown to help."""
    taxa, term_ids = expand_strains(snapshot.taxa), snapshot.term_ids
    target_names = {name for name, organism in CORE_ORGANISMS.items() if taxa & {*organism.taxa}}
    nuclear_count = (
        snapshot.positive_counts[term_ids.index(NUCLEUS_TERM)] if NUCLEUS_TERM in term_ids else 0
    )
    is_prokaryote = 100 * nuclear_count < snapshot.known_in_branch[BRANCHES.index("CC")].sum()
    is_small = snapshot.matrix.shape[0] < MIN_GENES
    is_slim = len(snapshot.ontology.ids) < MIN_ONTOLOGY_TERMS
    if is_small or is_slim or is_prokaryote or target_names & {*BEST_ANNOTATED_SPECIES}:
        return []
    return [name for name in DEFAULT_SOURCES[group_of(snapshot)] if name not in target_names]


def _list_source_files(
    species: str, files: ReleaseFiles, *, is_explicit: bool
) -> list[_SourceFile]:
    """Return the files of `species`: a user's own, or from GO's archive, or the bundled ones."""
    if not is_organism_name(species):
        return [
            _SourceFile(
                species, Path(species), parse_header_date(text_files.read_head(Path(species)))
            )
        ]
    organism = find_organism(species)
    name = organism.name if organism else species.lower()
    dates: dict[Path, str | None] = {}
    if files.download_source:
        dates = {path: ""} if (path := files.download_source(name)) else {}
    elif name in bundled_files.SOURCE_SPECIES:
        paths = [
            bundled_files.get_bundled_files(name, year).annotations for year in bundled_files.YEARS
        ]
        dates = {
            path: parse_header_date(next(text_files.iter_chunks(path, 10_000))) for path in paths
        }
    if is_explicit and not dates:
        raise InputError(
            f"There are no annotations of {species} to borrow. Give a file, or with your own files "
            f"one of {', '.join(bundled_files.SOURCE_SPECIES)}."
        )
    name_tables = bundled_files.find_name_tables(name)
    return [_SourceFile(name, path, date, name_tables) for path, date in dates.items()]


def _is_same_species(target: Snapshot, source: Snapshot, name_tables: Sequence[Path] = ()) -> bool:
    """Compare taxa and gene ids. If a taxon is missing, also symbols and `source`'s `name_tables`.

    A cow's symbols equal human's, so a cow without a taxon counts as human, which is the safe side.
    """
    ids = pl.concat_list("ids", "locus").explode().drop_nulls().str.replace("^[^:]*:", "")
    target_ids, source_ids = (
        snapshot.genes.select(ids).to_series().unique() for snapshot in (target, source)
    )
    shared_id_count = target_ids.is_in(source_ids.implode()).sum()
    if expand_strains(target.taxa) & {*source.taxa} or shared_id_count > len(target_ids) / 5:
        return True
    if target.taxa and source.taxa:
        return False
    index = build_gene_index(source, name_tables)
    patterns = [ID_PATTERNS[taxon] for taxon in source.taxa if taxon in ID_PATTERNS]

    def is_source_gene(name: str) -> bool:
        # Tp53 resolves to TP53, but is another species' spelling.
        symbols = [index.genes.symbols[gene] for gene in index.look_up(name)]
        is_match = any(symbol == name or symbol.lower() != name.lower() for symbol in symbols)
        return is_match or any(re.match(pattern, name) for pattern in patterns)

    sample = target.genes.select("id", "symbol").head(2000).rows()  # the order is random
    return 2 * sum(any(map(is_source_gene, names)) for names in sample) > len(sample)


def _link_sources(
    snapshot: Snapshot,
    sources: dict[_SourceFile, Snapshot],
    files: ReleaseFiles,
    config: BuildConfig,
    *,
    is_earlier: bool,
) -> tuple[Snapshot, list[InputFile]]:
    """Attach `sources` to `snapshot`, each with its pairs from `config.orthologs`."""
    prefix = "earlier " if is_earlier else ""
    role = f"{prefix}borrowed annotations"
    inputs = [
        describe_input(role, file.path, f"{source.matrix.shape[0]:,} genes", source.date)
        for file, source in sources.items()
    ]
    pairs: list[list[tuple[str, str]]] = [[] for _ in sources]
    if config.orthologs:
        path = Path(config.orthologs)
        indexes = [build_gene_index(source, file.name_tables) for file, source in sources.items()]
        target_index = build_gene_index(snapshot, files.name_tables, config.column_options)
        # The species in the table may be too late to be a source for the earlier release.
        pairs, note = read_orthologs(
            path, target_index, indexes, config.column_options, must_match=not is_earlier
        )
        count_text = f"{sum(map(len, pairs)):,} pairs"
        inputs.append(describe_input(f"{prefix}orthologs", path, count_text, notes=[note]))
    return replace(
        snapshot, source_species=tuple(map(SourceSpecies, sources.values(), pairs))
    ), inputs
