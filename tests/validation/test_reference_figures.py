"""Agreement with an independent float64 implementation of the methods, on six real data sets."""

import json

import numpy as np
import pytest

from helpers import FULL_DATA_DIRECTORY, ROOT, needs_full_data
from nogo.benchmark.baselines.rankers import Fewest
from nogo.build.bundled_files import get_bundled_files
from nogo.go.snapshot import read_snapshot
from nogo.go.vocabulary import BRANCHES
from nogo.methods import fit_method
from nogo.methods.sorting import rank_block
from nogo.store.packing import pack_ranking
from nogo.store.ranking_format import SCORE_LEVELS, get_gene_dtype, unpack_ranking
from nogo.validation.false_negatives import compute_error_ranks
from nogo.validation.holdout import compare_releases
from nogo.validation.measures import compute_relative_area

FULL_DATA_CASES = ["paper-yeast", "yeast", "arabidopsis", "mouse", "human"]


@pytest.fixture(
    scope="module",
    params=["worm", *(pytest.param(name, marks=needs_full_data) for name in FULL_DATA_CASES)],
)
def case(request):
    name = request.param
    if name == "worm":  # its data are bundled
        figures = json.loads((ROOT / "tests/worm_figures.json").read_text())
        return *request.getfixturevalue("worm_snapshots"), figures
    if name == "paper-yeast":
        files = [(FULL_DATA_DIRECTORY / name / age, "yeast") for age in ("earlier", "later")]
    else:
        files = [(FULL_DATA_DIRECTORY / year, name) for year in ("2014", "2019")]
    snapshots = [
        read_snapshot(directory / "go.obo.gz", directory / f"{stem}.gaf.gz")
        for directory, stem in files
    ]
    return *snapshots, json.loads((FULL_DATA_DIRECTORY / "expected.json").read_text())[name]


def test_counts(case):
    earlier, later, expected = case
    for snapshot, counts in ((earlier, expected["earlier"]), (later, expected["later"])):
        assert (*snapshot.matrix.shape, snapshot.matrix.nnz) == (
            counts["genes"],
            counts["terms"],
            counts["pairs"],
        )


@pytest.mark.parametrize("name", ["snob", "rocchio"])
def test_scores(case, name):
    _, later, expected = case
    method, gene_dtype = fit_method(name, later), get_gene_dtype(later.matrix.shape[0])
    for term, reference in expected["later"]["scores"].items():
        columns = np.array([later.term_ids.index(term)])
        block = rank_block(method, later.positives[columns], columns)
        assert (later.positive_counts[columns[0]], block.candidate_counts[0]) == (
            reference["positives"],
            reference["candidates"],
        )
        genes = block.genes[0, : block.candidate_counts[0]]
        scores = block.scores[0, : block.candidate_counts[0]]
        stored = SCORE_LEVELS[
            unpack_ranking(*pack_ranking(genes, scores, gene_dtype), gene_dtype, len(genes)).codes
        ]
        for point in reference[name]:
            assert scores[point["rank"] - 1] == pytest.approx(point["score"], rel=0.002)
            assert stored[point["rank"] - 1] == pytest.approx(point["score"], rel=0.007)


def test_areas(case):
    earlier, later, expected = case
    holdout, expected = compare_releases(earlier, later), expected["holdout"]
    headline = holdout.headline_columns
    counts = (holdout.gene_count, len(headline), holdout.gain_counts[headline].sum())
    assert counts == (expected["genes"], expected["terms"], expected["gained_pairs"])
    for name in ("snob", "rocchio", "fewest"):
        method = Fewest(earlier.matrix, {}) if name == "fewest" else fit_method(name, earlier)
        errors = compute_error_ranks(method, holdout, headline)
        actual = {
            "area": compute_relative_area(errors).compute_value(headline),
            "bias_controlled_area": compute_relative_area(
                errors, bias_controlled=True
            ).compute_value(headline),
        }
        for branch_index, branch in enumerate(BRANCHES):
            actual[f"area_{branch}"] = compute_relative_area(errors).compute_value(
                headline[holdout.branches[headline] == branch_index]
            )
        assert actual == pytest.approx(
            expected[name], rel=0.1 if name == "fewest" else 0.03, abs=0.005
        )


@needs_full_data
@pytest.mark.parametrize("year", [2014, 2019])
@pytest.mark.parametrize("organism", ["human", "worm"])
def test_the_bundled_data_parse_like_the_full_files(organism, year):
    files, directory = get_bundled_files(organism, year), FULL_DATA_DIRECTORY / str(year)
    trimmed = read_snapshot(files.ontology, files.annotations)
    full = read_snapshot(directory / "go.obo.gz", directory / f"{organism}.gaf.gz")
    assert trimmed.genes.equals(full.genes)
    assert trimmed.rows.sort(trimmed.rows.columns).equals(full.rows.sort(full.rows.columns))
    assert (trimmed.matrix != full.matrix).nnz == 0
    assert trimmed.ontology.definitions == full.ontology.definitions
    assert trimmed.ontology.synonyms == full.ontology.synonyms
