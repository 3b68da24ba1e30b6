import numpy as np
import pytest

from helpers import MINI_ONTOLOGY, get_genes_by_term, make_gaf_row, write_gaf
from nogo.benchmark.baselines.rules import CURATED
from nogo.errors import InputError
from nogo.go.snapshot import read_snapshot
from nogo.methods import fit_method
from nogo.validation.false_negatives import compute_error_ranks, compute_random_curves
from nogo.validation.holdout import compare_releases
from nogo.validation.measures import compute_relative_area


def read_releases(tmp_path, earlier, later, later_ontology=MINI_ONTOLOGY):
    return (
        read_snapshot(MINI_ONTOLOGY, write_gaf(tmp_path / "old.gaf", earlier)),
        read_snapshot(later_ontology, write_gaf(tmp_path / "new.gaf", later)),
    )


def test_an_edit_to_the_ontology_is_no_gain(tmp_path):
    edited = tmp_path / "edited.obo"
    edited.write_text(
        MINI_ONTOLOGY.read_text().replace("name: guarding\n", "name: guarding\nis_a: GO:9900001\n")
    )
    earlier, later = read_releases(
        tmp_path, {"a": [1], "b": [5], "c": [11]}, {"a": [1], "b": [5], "c": [11, 1]}, edited
    )
    assert get_genes_by_term(earlier, compare_releases(earlier, later).gained) == {
        "GO:9900001": ["DEMO:c"]
    }
    by_paper = compare_releases(earlier, later, paper_count=True)
    assert get_genes_by_term(earlier, by_paper.gained) == {"GO:9900001": ["DEMO:b", "DEMO:c"]}


def test_genes_match_by_id_then_symbol_and_removed_genes_are_not_ranked(tmp_path):
    earlier_rows = {"p": [5, 21], "gone": [12], "renamed": [11], "silent": [11, 1], "near": [21]}
    later_rows = [
        make_gaf_row("p", 5),
        make_gaf_row("new-id", 5, symbol="renamed", evidence="IEA"),
        make_gaf_row("silent", "GO:0008150", evidence="ND"),
        make_gaf_row("near", 5),
    ]
    earlier, later = read_releases(tmp_path, earlier_rows, later_rows)
    holdout, column = compare_releases(earlier, later), earlier.term_ids.index("GO:9900005")
    assert (holdout.gene_count, holdout.candidate_counts[column]) == (4, 3)
    errors = compute_error_ranks(fit_method("snob", earlier), holdout, holdout.validated_columns)
    sizes = np.array([0, 2, 3, 9])
    assert errors.compute_curves(sizes)[column].tolist() == [0, 1, 2, 2]  # "near" is last
    assert compute_random_curves(holdout, sizes)[column] == pytest.approx([0, 4 / 3, 2, 2])
    curated = compare_releases(earlier, later, evidence=CURATED)
    assert get_genes_by_term(earlier, curated.gained) == {"GO:9900005": ["DEMO:near"]}


def test_releases_of_different_genes_are_rejected(tmp_path):
    earlier, later = read_releases(tmp_path, {"a": [5], "b": [1], "c": [1]}, {"a": [5], "x": [1]})
    with pytest.raises(InputError, match="Only 1 of the 3 genes"):
        compare_releases(earlier, later)


@pytest.mark.slow
def test_snob_and_netl_beat_chance_on_worm(worm_snapshots):
    earlier, later = worm_snapshots
    holdout, areas = compare_releases(earlier, later), {}
    for name in ("snob", "netl"):
        errors = compute_error_ranks(fit_method(name, earlier), holdout, holdout.headline_columns)
        areas[name] = np.array(
            [
                compute_relative_area(errors, bias_controlled=is_controlled).compute_value(
                    holdout.headline_columns
                )
                for is_controlled in (False, True)
            ]
        )
    assert areas["snob"] == pytest.approx([0.1009, 0.1956], rel=0.03)
    assert (areas["netl"] < 0.35).all()
