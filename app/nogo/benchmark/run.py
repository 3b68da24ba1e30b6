"""`nogo benchmark`: every comparison that two releases, and any networks, allow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl

from nogo.benchmark import figures
from nogo.benchmark.baselines.method_set import MethodSet, sample_columns
from nogo.benchmark.baselines.rankers import read_user_ranking
from nogo.benchmark.baselines.rules import CURATED, EXPERIMENTAL
from nogo.benchmark.experiments.comparison import run_comparisons
from nogo.benchmark.experiments.error_sections import COUNT_MODES, iter_error_sections
from nogo.benchmark.experiments.list_contents import measure_list_contents
from nogo.benchmark.experiments.propagation import run_label_propagation
from nogo.benchmark.experiments.single_term import run_extra_positives, run_gold_standard
from nogo.benchmark.gene_network import read_network
from nogo.benchmark.report import Section, write_report
from nogo.build.config import BuildConfig, ReleaseFiles
from nogo.build.in_memory import InMemoryRelease
from nogo.build.inputs import build_gene_index, read_release_files
from nogo.build.source_species import attach_source_species
from nogo.errors import InputError
from nogo.go.snapshot import Snapshot
from nogo.progress import Progress
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.genes.lists import describe_unresolved, read_gene_list
from nogo.resolution.terms.ids import find_branch, find_snapshot_term
from nogo.tables.text_files import FileText, read_text
from nogo.validation.holdout import compare_releases


@dataclass(frozen=True)
class BenchmarkConfig:
    """The options of `nogo benchmark`, which supplies their defaults."""

    later: ReleaseFiles
    earlier: ReleaseFiles
    options: BuildConfig
    networks: tuple[Path, ...]
    rankings: dict[str, Path]
    paper_count: bool
    branch: str | None
    term: str | None
    hidden_references: tuple[str, ...]
    extra_positives: Path | None
    gold_term: str | None
    gold_positives: Path | None
    gold_negatives: Path | None
    score_columns: tuple[str, ...]
    network_terms: int
    agps_terms: int
    training_terms: int


def run_benchmark(config: BenchmarkConfig, output_directory: Path, progress: Progress) -> Path:
    """Run the experiments that `config` enables, and return the path of the HTML report."""
    if config.networks and not find_spec("sklearn"):
        raise InputError(
            '--network needs scikit-learn: pip install ".[benchmark]" in NoGO\'s directory.'
        )
    if config.training_terms and not (config.networks and find_spec("torch")):
        raise InputError(
            '--training-terms needs --network, and PyTorch: pip install ".[training]" in '
            "NoGO's directory."
        )
    output_directory.mkdir(parents=True, exist_ok=True)
    options = config.options.normalize_for_organism("")
    with progress.track_step("Reading the releases"):
        earlier, later = (
            read_release_files(files, options) for files in (config.earlier, config.later)
        )
        earlier, source_files = attach_source_species(earlier, config.earlier, options, later)
        if config.gold_term:
            later, _ = attach_source_species(later, config.later, options)
        if config.branch:
            terms = np.flatnonzero(earlier.ontology.branches == find_branch(config.branch))
            earlier = earlier.filter_rows(pl.col("term").is_in(terms))
        gene_index = build_gene_index(earlier, config.earlier.name_tables, options.column_options)
    build_holdout = partial(compare_releases, earlier, later, paper_count=config.paper_count)
    holdouts = {
        "news": build_holdout(paper_count=False),
        "paper": build_holdout(paper_count=True),
        "curated": build_holdout(evidence=CURATED),
        "experimental": build_holdout(evidence=EXPERIMENTAL),
    }
    count_mode = "paper" if config.paper_count else "news"
    holdout = holdouts[count_mode]
    if not len(holdout.headline_columns):
        raise InputError(
            f"No term with 3 to 300 positives gained a gene between {config.earlier.annotations} "
            f"and {config.later.annotations}, so there is nothing to compare."
        )
    notes = [
        f"Ranked from {config.earlier.annotations.name} ({earlier.date or 'undated'}) and checked "
        f"against {config.later.annotations.name} ({later.date or 'undated'}), with seed "
        f"{options.seed}: {holdout.gene_count:,} genes and {len(holdout.headline_columns):,} "
        "headline terms, which have 3 to 300 positives and gained a gene. "
        f"{COUNT_MODES[count_mode]} Observed errors are a lower bound.",
        *(f"The ensemble used {file.file} ({file.date or 'undated'})." for file in source_files),
        *([f"The methods saw the {config.branch} branch alone."] if config.branch else []),
        *(
            f"{snapshot.report.path.name}: {'; '.join(snapshot.report.format_lines())}"
            for snapshot in (earlier, later)
            if snapshot.report.format_lines()
        ),
    ]
    column_options = replace(options.column_options, score=config.score_columns)
    network = None
    if config.networks:
        network = read_network(config.networks, gene_index, options.seed, column_options)
    user_rankings = {
        name: read_user_ranking(path, earlier, gene_index, column_options)
        for name, path in config.rankings.items()
    }
    single_term_sections = list(
        _run_single_term_experiments(config, options, earlier, later, gene_index, notes, progress)
    )

    with progress.track_step("Fitting the methods"):
        methods = MethodSet.fit(earlier, options.methods)
    for name, (ranking, note) in user_rankings.items():
        if name in figures.COLOURS:
            raise InputError(
                f"{name!r} names a built-in method. Write --ranking ANOTHER-NAME=FILE."
            )
        methods.rankers[name] = ranking
        notes.append(f"{name} is from {note} Where a list stops, the rest is in random order.")
        if not np.isin(holdout.headline_columns, list(ranking.genes_by_column)).all():
            methods.column_subsets[name] = np.array(sorted(ranking.genes_by_column))
    if network and config.agps_terms:
        from nogo.benchmark.baselines.agps import Agps

        methods.rules["agps-style"] = Agps(earlier, network)
        methods.column_subsets["agps-style"] = sample_columns(
            holdout.headline_columns, config.agps_terms, options.seed
        )
    comparisons = run_comparisons(methods, holdouts, progress)
    with progress.track_step("Measuring"):
        sections = [
            *iter_error_sections(methods, comparisons, count_mode),
            measure_list_contents(methods, holdout),
            *single_term_sections,
        ]
    if network:
        from nogo.benchmark.experiments.classifier import run_classifier_test  # needs scikit-learn

        notes.append(f"Networks: {', '.join(path.name for path in config.networks)}.")
        with progress.track_step("Propagating labels"):
            sections += [run_label_propagation(methods, holdout, network, 3 * config.network_terms)]
        with progress.track_step("Training classifiers"):
            if section := run_classifier_test(methods, holdout, network, config.network_terms):
                sections.append(section)
    if network and config.training_terms:
        from nogo.benchmark.experiments.multi_label import run_multi_label_test  # needs PyTorch

        build_release = partial(InMemoryRelease, config.earlier, options, "earlier")
        with progress.track_step("Training multi-label networks"):
            sections += run_multi_label_test(
                methods, holdout, network, config.training_terms, build_release
            )
    return write_report(output_directory, "NoGO benchmark", notes, sections)


def _run_single_term_experiments(
    config: BenchmarkConfig,
    options: BuildConfig,
    earlier: Snapshot,
    later: Snapshot,
    gene_index: GeneIndex,
    notes: list[str],
    progress: Progress,
) -> Iterator[Section]:
    """Yield the sections of --term and --gold-term, and add gene list warnings to `notes`."""

    def read_gene_ids(release_index: GeneIndex, option: str, path: Path | None) -> list[str] | None:
        if path is None:
            return None
        texts = [FileText(read_text(path))]
        gene_list = read_gene_list(
            release_index, option, texts, options.column_options.mark_shared("gene")
        )
        gene_list.require_matches()
        notes.extend(
            f"In --{option}: {problem}" for problem in describe_unresolved(gene_list.report)
        )
        return [release_index.genes.ids[gene] for gene in gene_list.genes]

    if config.term:
        term = earlier.term_ids[find_snapshot_term(earlier, config.term)]
        extra_ids = read_gene_ids(gene_index, "extra-positives", config.extra_positives) or []
        references = config.hidden_references
        with progress.track_step(f"Studying {term}"):
            yield run_extra_positives(
                earlier, later, options.methods, term, references, extra_ids, config.paper_count
            )
    if config.gold_term:
        later_index = build_gene_index(later, config.later.name_tables, options.column_options)
        term = later.term_ids[find_snapshot_term(later, config.gold_term)]
        positive_ids = read_gene_ids(later_index, "gold-positives", config.gold_positives)
        negative_ids = read_gene_ids(later_index, "gold-negatives", config.gold_negatives)
        with progress.track_step(f"Cross-validating {term}"):
            yield run_gold_standard(later, options.methods, term, positive_ids, negative_ids)
