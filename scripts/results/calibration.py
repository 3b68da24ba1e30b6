"""Check expected errors out of time: estimate on yeast 2014 to 2019, compare with 2019 to 2022."""

import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np

from harness.measuring import get_release_files
from nogo.arrays import Array
from nogo.build.config import BuildConfig
from nogo.build.runner import Builder
from nogo.build.source_species import attach_source_species
from nogo.go.snapshot import read_snapshot
from nogo.methods import fit_method
from nogo.progress import Progress
from nogo.queries.lists.gain_rate import get_gain_rate, get_gene_coverage
from nogo.release.catalog import Catalog
from nogo.release.release import Release
from nogo.store.database import Database
from nogo.validation.false_negatives import compute_error_ranks
from nogo.validation.gain_rate import compute_error_interval
from nogo.validation.holdout import compare_releases
from nogo.validation.risk import compute_risks

LIST_SIZES = np.array([100, 500, 1200, 3000])
HEADER = (
    "Method",
    "n",
    "Expected",
    "Scaled to the shorter period",
    "Observed",
    "Terms within their interval",
    "Within it, of terms with over 100 positives",
)


def _compute_expected_errors(release: Release, method: str, column: int) -> Array:
    ranks = np.arange(release.count_candidates(column))
    cumulative_risks = np.append(
        0,
        compute_risks(method, release.gene_count - len(ranks), release.gene_count, ranks).cumsum(),
    )
    return (get_gain_rate(release, column) or 0) * cumulative_risks[
        np.minimum(LIST_SIZES, len(ranks))
    ]


def iter_calibration_rows(data_directory: Path) -> Iterator[tuple[str, ...]]:
    """Yield a row for each method and list size, summed over the terms live in 2019 and 2022."""
    files = [get_release_files(data_directory, year, "yeast") for year in (2014, 2019, 2022)]
    snapshots = [read_snapshot(pair.ontology, pair.annotations) for pair in files]
    days = np.diff([date.fromisoformat(str(snapshot.date)).toordinal() for snapshot in snapshots])
    snapshot_2019, _ = attach_source_species(snapshots[1], files[1], BuildConfig(), snapshots[2])
    holdout = compare_releases(snapshot_2019, snapshots[2])
    live_columns = np.flatnonzero(holdout.is_live)
    with tempfile.TemporaryDirectory() as directory:
        database = Database(f"sqlite:///{directory}/nogo.sqlite")
        builder = Builder(database, BuildConfig(min_positives=10**6), Progress(quiet=True))
        builder.build_from_files("yeast", files[1], files[0])
        release = Catalog(database).find_release("yeast")
        for method in release.methods:
            errors = compute_error_ranks(
                fit_method(method, snapshot_2019), holdout, holdout.validated_columns
            )
            observed = errors.compute_curves(LIST_SIZES)[live_columns]
            expected = np.array(
                [
                    _compute_expected_errors(release, method, column)
                    for column in live_columns.tolist()
                ]
            )
            low, high = compute_error_interval(expected, LIST_SIZES, get_gene_coverage(release))
            is_covered = (low <= observed) & (observed <= high)
            for index, size in enumerate(LIST_SIZES):
                expected_total = expected[:, index].sum()
                counts = (
                    size,
                    expected_total,
                    expected_total * days[1] / days[0],
                    observed[:, index].sum(),
                )
                coverages = (
                    is_covered[:, index].mean(),
                    is_covered[holdout.positive_counts[live_columns] > 100, index].mean(),
                )
                yield (
                    method,
                    *(f"{count:,.0f}" for count in counts),
                    *(f"{coverage:.1%}" for coverage in coverages),
                )
        database.close()
