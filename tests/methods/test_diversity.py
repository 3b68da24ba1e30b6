"""No family of genes fills the top of the ensemble's lists."""

import numpy as np
import pytest
from scipy import sparse

from nogo.build.bundled_files import get_bundled_files
from nogo.go.snapshot import read_snapshot
from nogo.methods.ensemble import Ensemble
from nogo.methods.ensemble.variety import Variety
from nogo.methods.sorting import rank_block


def compute_max_term_fraction(matrix, order, list_lengths):
    specific_terms = matrix[:, np.bincount(matrix.indices) <= matrix.shape[0] / 10]
    return max(specific_terms[order[:length]].sum(axis=0).max() / length for length in list_lengths)


@pytest.mark.slow
def test_human_lists_are_diversified_within_their_safest_half():
    files = get_bundled_files("human", 2014)
    human = read_snapshot(files.ontology, files.annotations)
    columns, model = np.arange(0, len(human.terms), 600), Ensemble.fit(human)
    uncapped = {name: value for name, value in model.items() if name != "cap"}
    diversified, unconstrained = (
        rank_block(Ensemble(human.matrix, variant), human.positives[columns], columns)
        for variant in (model, uncapped)
    )
    list_lengths = [100, 101, 137, 250, 500, 777, 1500, human.matrix.shape[0] // 5]
    assert (
        max(
            compute_max_term_fraction(human.matrix, order, list_lengths)
            for order in diversified.genes
        )
        <= 0.3
    )
    assert (
        np.median(
            [compute_max_term_fraction(human.matrix, order, [500]) for order in unconstrained.genes]
        )
        > 0.5
    )
    for diversified_order, original_order, half in zip(
        diversified.genes, unconstrained.genes, diversified.candidate_counts // 2, strict=True
    ):
        assert (diversified_order[half:] == original_order[half:]).all()
        assert set(diversified_order[:half]) == set(original_order[:half])


@pytest.mark.parametrize("other_gene_count", [0, 60, 150])
def test_the_cap_is_exceeded_only_after_other_genes_are_exhausted(other_gene_count):
    """The first genes are one family, and the safest half has only `other_gene_count` others."""
    in_family = np.arange(5000) < 300 - other_gene_count
    reorderer = Variety(sparse.csr_array(in_family[:, None]), {"cap": 0.29, "capped": [0]})
    order = np.arange(5000, dtype=np.uint32)[None]
    reorderer.reorder(order, np.array([600]))
    assert sorted(order[0, :300]) == list(range(300))
    for length in range(100, 301):
        assert in_family[order[0, :length]].sum() <= max(
            0.3 * length, length - other_gene_count + 2
        )


def test_user_lists_and_unstored_terms_are_diversified(db, worm_snapshots):
    worm = worm_snapshots[1]
    index_by_id = {gene_id: gene for gene, gene_id in enumerate(worm.genes["id"])}
    for negatives in (
        db.negatives_for("worm", "unc-22 unc-54"),
        db.negatives("worm", "GO:0006096"),
    ):
        order = np.array([index_by_id[gene_id] for gene_id in negatives["id"]])
        assert compute_max_term_fraction(worm.matrix, order, [100, 500]) <= 0.3
