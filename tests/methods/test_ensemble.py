from dataclasses import replace

import numpy as np
import pytest

from nogo.build.bundled_files import get_bundled_files
from nogo.errors import DatabaseError
from nogo.go.snapshot import read_snapshot
from nogo.methods.ensemble import Ensemble
from nogo.methods.ensemble.features import OF_GENES, OF_PAIRS, OF_SETS
from nogo.methods.ensemble.groups import GROUPS, group_of
from nogo.methods.ensemble.network import shipped_weights

COLUMNS = np.arange(0, 6400, 160)  # one full SIMD vector, and part of another


@pytest.fixture(scope="module")
def fitted_worm(worm_snapshots):
    return worm_snapshots[0], Ensemble.fit(worm_snapshots[0])


def compute_scores(fitted_worm, **model_overrides):
    snapshot, model = fitted_worm
    return Ensemble(snapshot.matrix, model | model_overrides).score(
        snapshot.positives[COLUMNS], COLUMNS
    )


@pytest.mark.parametrize(
    ("taxon", "group"),
    [
        (9606, "mammals"),
        (10090, "mammals"),
        (10116, "mammals"),
        (4932, "yeast"),
        (559292, "yeast"),
        (6239, "worm"),
        (3702, "arabidopsis"),
    ],
)
def test_the_taxon_selects_the_network_that_held_it_out(worm_snapshots, taxon, group):
    assert group_of(replace(worm_snapshots[0], taxa=(1, taxon))) == group


@pytest.mark.slow
def test_without_a_taxon_the_group_is_inferred_from_the_terms(worm_snapshots):
    files = get_bundled_files("human", 2014)
    human = read_snapshot(files.ontology, files.annotations)
    groups = [group_of(replace(snapshot, taxa=())) for snapshot in (human, *worm_snapshots)]
    assert groups == ["mammals", "worm", "worm"]


def test_a_model_has_the_weights_that_left_its_group_out(fitted_worm):
    matching_groups = [
        group
        for group in GROUPS
        if (shipped_weights(group)["inputs"] == fitted_worm[1]["inputs"]).all()
    ]
    assert matching_groups == ["worm"]


def test_the_network_matches_a_numpy_implementation(fitted_worm):
    snapshot, model = fitted_worm
    features = Ensemble(snapshot.matrix, model).features
    pair_features, set_features = features(snapshot.positives[COLUMNS], COLUMNS)
    for set_index, actual in enumerate(compute_scores(fitted_worm)):
        values = dict.fromkeys(OF_PAIRS, 0) | dict(
            zip(features.of_pairs, pair_features[:, :, set_index], strict=True)
        )
        values |= dict(zip(OF_GENES, features.of_genes, strict=True))
        values |= dict(zip(OF_SETS, set_features[:, set_index], strict=True))
        inputs = np.array(np.broadcast_arrays(*(values[name] for name in model["features"])), float)
        expected = model["outputs"] @ np.maximum(model["inputs"] @ inputs, 0)
        np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_weights_are_matched_to_features_by_name(fitted_worm):
    names, inputs = fitted_worm[1]["features"], fitted_worm[1]["inputs"]
    assert (
        compute_scores(fitted_worm, features=names[::-1], inputs=inputs[:, ::-1])
        == compute_scores(fitted_worm)
    ).all()
    with pytest.raises(DatabaseError, match="lacks: orthologs"):
        compute_scores(fitted_worm, features=np.append(names[1:], "orthologs"))
