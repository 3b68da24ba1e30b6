"""The examples from which the ensemble learns: terms of a real holdout, with sampled genes."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from harness.measuring import get_release_files
from nogo.arrays import Array, get_row_indices
from nogo.benchmark.baselines.method_set import sample_columns
from nogo.build.config import BuildConfig
from nogo.build.inputs import read_release_files
from nogo.build.source_species import attach_source_species
from nogo.go.snapshot import Snapshot
from nogo.methods.ensemble.features import OF_GENES, OF_PAIRS, OF_SETS, Features
from nogo.methods.ensemble.views import fit_views
from nogo.methods.interface import NO_TERM
from nogo.methods.simd import SIMD_WIDTH
from nogo.parallel import map_parallel
from nogo.validation.holdout import HEADLINE_SIZE_RANGE, Holdout, compare_releases

FEATURES = OF_PAIRS | OF_GENES | OF_SETS
CANDIDATE_COUNT, GAINED_COUNT = 320, 32
# The headline terms with most gains carry the measures, so all of them are taken.
SURE_TERMS, LARGE_TERMS, SMALL_TERMS, DEGRADED_TERMS = 900, 250, 150, 250


@dataclass(frozen=True)
class Example:
    features: Array  # the sampled candidates' rows, then the gained genes'
    shares: Array  # 2 x CANDIDATE_COUNT: each candidate's share of all genes, and of all width
    gains: int
    weight: float  # the number of terms that this one represents
    category: str  # "headline", "large" or "other"


def read_holdout(
    data_directory: Path, organism: str, earlier: int | str = 2014, later: int | str = 2019
) -> tuple[Snapshot, Holdout]:
    """The earlier release, with the source species that a build would give it."""
    files = [get_release_files(data_directory, year, organism) for year in (earlier, later)]
    old, new = (read_release_files(release_files, BuildConfig()) for release_files in files)
    old, _ = attach_source_species(old, files[0], BuildConfig(), new)
    return old, compare_releases(old, new)


def sample_examples(earlier: Snapshot, holdout: Holdout) -> list[Example]:
    """Some lack their term, or all evidence and names, as users' lists and tables do."""
    features = Features(earlier.matrix, fit_views(earlier))
    bare = replace(
        earlier,
        rows=earlier.rows.with_columns(
            pl.col("reference", "with_from").str.head(0),
            pl.col("evidence").str.extract("(^ND$)").fill_null(""),
        ),
        genes=earlier.genes.with_columns(
            pl.col("ids", "synonyms").list.head(0), symbol="id", name=pl.lit("")
        ),
    )
    headline = holdout.headline_columns
    sizes = holdout.positive_counts
    least, most = HEADLINE_SIZE_RANGE
    gains = holdout.gain_counts[headline]
    probabilities = np.minimum(1, gains / np.sort(gains)[-SURE_TERMS:][0])
    is_sampled = np.random.default_rng(0).random(len(headline)) < probabilities
    large = sample_columns(
        holdout.validated_columns[sizes[holdout.validated_columns] > most], LARGE_TERMS, 0
    )
    small = sample_columns(
        holdout.validated_columns[sizes[holdout.validated_columns] < least], SMALL_TERMS, 0
    )
    without_term, without_evidence = (
        sample_columns(headline[is_sampled], DEGRADED_TERMS, seed) for seed in (1, 2)
    )
    drawn = _sample_terms(features, holdout, headline[is_sampled], "headline")
    return [
        *(
            replace(example, weight=1 / p)
            for example, p in zip(drawn, probabilities[is_sampled], strict=True)
        ),
        *_sample_terms(features, holdout, large, "large"),
        *_sample_terms(features, holdout, small, "other"),
        *_sample_terms(features, holdout, without_term, "other", with_term=False),
        *_sample_terms(Features(bare.matrix, fit_views(bare)), holdout, without_evidence, "other"),
    ]


def _sample_terms(
    features: Features, holdout: Holdout, columns: Array, category: str, *, with_term: bool = True
) -> list[Example]:
    feature_indices = [
        list(FEATURES).index(name) for name in (*features.of_pairs, *OF_GENES, *OF_SETS)
    ]

    def sample_block(block: Array) -> list[Example]:
        pairs, sets = features(
            holdout.positives[block], block if with_term else np.full(len(block), NO_TERM)
        )
        examples = []
        for index, column in enumerate(block):
            rng, is_candidate = np.random.default_rng(column), holdout.is_retained.copy()
            is_candidate[get_row_indices(holdout.positives, column)] = False
            candidates = np.flatnonzero(is_candidate)
            widths = holdout.gene_weights[candidates]
            # Half uniform and half by width, to serve both measures.
            probabilities = (1 / len(candidates) + widths / widths.sum()) / 2
            sampled_indices = rng.choice(len(candidates), CANDIDATE_COUNT, p=probabilities)
            gained = rng.permutation(get_row_indices(holdout.gained, column))
            genes = np.append(candidates[sampled_indices], gained[:GAINED_COUNT])
            rows = np.zeros((len(genes), len(FEATURES)), np.float16)
            rows[:, feature_indices] = np.vstack(
                [pairs[:, genes, index], features.of_genes[:, genes], sets[:, [index] * len(genes)]]
            ).T
            share = 1 / (probabilities[sampled_indices] * CANDIDATE_COUNT * holdout.gene_count)
            shares = np.array([share, share * widths[sampled_indices]], np.float32)
            examples.append(Example(rows, shares, len(gained), 1, category))
        return examples

    blocks = [
        columns[offset : offset + SIMD_WIDTH] for offset in range(0, len(columns), SIMD_WIDTH)
    ]
    return [example for examples in map_parallel(sample_block, blocks) for example in examples]
