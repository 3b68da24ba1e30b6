import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import hypergeom
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from harness.measuring import make_file_arguments
from helpers import MINI_ONTOLOGY, make_gaf_row, require_torch, run_nogo, write_gaf
from nogo import from_files
from nogo.benchmark.baselines.agps import Agps
from nogo.benchmark.baselines.method_set import MethodSet
from nogo.benchmark.baselines.rules import Rules
from nogo.benchmark.experiments.classifier import run_classifier_test
from nogo.benchmark.experiments.list_contents import compute_negative_frequency
from nogo.benchmark.experiments.metrics import compute_metrics, compute_roc_auc
from nogo.benchmark.experiments.single_term import run_gold_standard
from nogo.benchmark.gene_network import GeneNetwork, read_network
from nogo.build.inputs import build_gene_index
from nogo.go.snapshot import read_snapshot
from nogo.tables.schema import ColumnOptions
from nogo.validation.holdout import compare_releases


def select_symbols(snapshot, rule, term):
    columns = np.array([snapshot.term_ids.index(f"GO:99000{term:02}")])
    mask = Rules(snapshot).get_rules_by_name()[rule](columns)[0]
    return "".join(sorted(snapshot.genes["symbol"].head(len(mask)).filter(mask)))


def test_rules_select_the_expected_genes(tmp_path):
    genes = {"a": [2, 11], "b": [3], "c": [5, 11], "d": [5], "e": [21], "f": [21, 12]}
    rows = [make_gaf_row(gene, term) for gene, terms in genes.items() for term in terms]
    snapshot = read_snapshot(
        MINI_ONTOLOGY,
        write_gaf(
            tmp_path / "a.gaf", [*rows, make_gaf_row("g", 2, evidence="IEA"), make_gaf_row("g", 5)]
        ),
    )
    assert select_symbols(snapshot, "all-non-positive", 2) == "bcdef"
    assert select_symbols(snapshot, "sibling", 2) == "b"
    assert select_symbols(snapshot, "sibling", 5) == "ab"  # the parent is the root
    assert select_symbols(snapshot, "sibling", 21) == "abcdg"  # no sibling has a gene
    assert select_symbols(snapshot, "1-dnf", 2) == "e"  # 1, 5 and 11 are more frequent in a and g
    # g has term 2 only by IEA, so 5 never co-occurs with it.
    assert select_symbols(snapshot, "albneg", 2) == "bd"


def test_geneplexus_rule_matches_scipy_hypergeometric_test(worm_snapshots):
    snapshot = worm_snapshots[0]
    matrix, sizes = snapshot.matrix.astype(int), snapshot.positive_counts
    columns = np.flatnonzero(sizes > 2)[::700]
    negative_masks = Rules(snapshot).select_geneplexus(columns)
    for column, negative_mask in zip(columns, negative_masks, strict=True):
        is_positive = snapshot.positives[[column]].toarray()[0]
        p_values = hypergeom.sf(is_positive @ matrix - 1, matrix.shape[0], sizes[column], sizes)
        is_related = (p_values < 0.05) & (sizes >= 10) & (sizes <= 200)
        assert (negative_mask == ((matrix @ is_related == 0) & ~is_positive)).all()


def test_negative_frequency_and_roc_auc():
    assert compute_negative_frequency(np.array([[1, 1, 0], [1, 0, 0]], bool)) == 1.5
    assert compute_roc_auc(np.array([1, 2, 2, 3]), np.array([False, True, False, True])) == 0.875


def test_propagation_solves_its_equation():
    weights = sparse.random_array((40, 40), density=0.2, rng=0)
    weights = (weights + weights.T).tocsr()
    labels = np.random.default_rng(0).normal(size=(40, 2))
    expected = np.linalg.solve(np.diag(1 + weights.sum(axis=1)) - weights.toarray(), labels)
    assert GeneNetwork(weights, 40, 0).propagate_labels(labels) == pytest.approx(expected, abs=1e-3)


def test_held_out_gene_loses_ancestors_implied_only_by_the_term(tmp_path, monkeypatch):
    genes = {f"p{n}": [2, 11] for n in range(5)} | {f"n{n}": [21] for n in range(5)}
    snapshot, fitted_sizes = read_snapshot(MINI_ONTOLOGY, write_gaf(tmp_path / "a.gaf", genes)), []
    original_fit = MethodSet.fit

    def record_fit(reduced, method_names):
        fitted_sizes.append(dict(zip(reduced.term_ids, reduced.positive_counts, strict=True)))
        return original_fit(reduced, method_names)

    monkeypatch.setattr(MethodSet, "fit", record_fit)
    table = run_gold_standard(snapshot, ("snob",), "GO:9900002", None, None).table
    assert (
        fitted_sizes == [{"GO:9900001": 4, "GO:9900002": 4, "GO:9900011": 5, "GO:9900021": 5}] * 5
    )
    assert table.filter(method="snob")["auc"][0] == 1


@pytest.fixture(scope="module")
def planted_modules(tmp_path_factory):
    """Three modules of 130 genes. In the first, 100 have term 1, and the other 30 gain it."""
    directory = tmp_path_factory.mktemp("modules")
    terms = {f"g{n}": [(11, 21, 22)[n // 130]] for n in range(390)}
    snapshots = []
    for positive_count in (100, 130):
        rows = terms | {f"g{n}": [11, 2 if n < 5 else 1] for n in range(positive_count)}
        snapshots.append(
            read_snapshot(MINI_ONTOLOGY, write_gaf(directory / f"{positive_count}.gaf", rows))
        )

    def build_network(within_module_probability):
        module = np.arange(390) // 130
        probabilities = np.where(module[:, None] == module, within_module_probability, 0.02)
        edges = np.argwhere(np.random.default_rng(0).random((390, 390)) < probabilities)
        (directory / "edges.txt").write_text("".join(f"g{a} g{b}\n" for a, b in edges))
        return read_network(
            [directory / "edges.txt"], build_gene_index(snapshots[0]), 0, ColumnOptions()
        )

    return *snapshots, build_network


@pytest.mark.slow
def test_the_classifier_finds_a_planted_module_and_nothing_in_noise(planted_modules):
    earlier, later, build_network = planted_modules
    planted, noise = build_network(0.05), build_network(0.02)
    methods, holdout = MethodSet.fit(earlier, ("snob",)), compare_releases(earlier, later)
    planted_table, noise_table = (
        run_classifier_test(methods, holdout, network, 5).table for network in (planted, noise)
    )
    aucs = dict(planted_table.select("negatives", "auc").rows())
    assert min(aucs.values()) > 0.65

    # The baseline again, by scikit-learn's own cross-validation.
    gene_numbers = (
        earlier.genes["symbol"].str.slice(1).cast(int).to_numpy()[planted.connected_genes]
    )
    is_positive = gene_numbers < 100
    folds = PredefinedSplit(
        np.where(is_positive, is_positive.cumsum(), (~is_positive).cumsum()) % 5
    )
    model = LogisticRegression(C=0.01, class_weight="balanced")
    scores = cross_val_predict(
        model, planted.embedding, is_positive, cv=folds, method="decision_function"
    )
    expected = roc_auc_score(gene_numbers[~is_positive] < 130, scores[~is_positive])
    assert aucs["all non-positive"] == pytest.approx(expected, abs=0.001)
    assert expected < 0.999
    assert planted_table["change_in_auc"].to_numpy() == pytest.approx(
        planted_table["auc"].to_numpy() - aucs["all non-positive"]
    )
    assert noise_table["auc"].is_between(0.3, 0.7).all()


def test_agps_selects_negatives_outside_the_module(planted_modules):
    earlier, _, build_network = planted_modules
    columns = np.array([earlier.term_ids.index(f"GO:990000{term}") for term in (1, 2)])
    parent_mask, child_mask = Agps(earlier, build_network(0.5))(columns)
    gene_numbers = earlier.genes["symbol"].str.slice(1).cast(int).to_numpy()
    assert parent_mask[gene_numbers >= 130].mean() > 0.5
    assert parent_mask[(gene_numbers >= 100) & (gene_numbers < 130)].mean() < 0.2
    assert not parent_mask[gene_numbers < 100].any()
    assert (child_mask == parent_mask).all()  # a small term inherits its parent's negatives


@pytest.fixture(scope="module")
def report_directory(tmp_path_factory, small):
    directory, (later, earlier) = tmp_path_factory.mktemp("report"), small
    dataset = from_files(earlier.ontology, earlier.annotations)
    dataset.export(directory / "copy.tsv.gz", "snob")
    dataset.export(directory / "part.tsv", "snob", layout="gmt", branch="MF")
    dataset.export(directory / "short.tsv", "snob", 1, layout="wide")
    rng = np.random.default_rng(0)
    edges = [
        (gene, gene // 12 * 12 + rng.integers(12)) for gene in range(600) for _ in range(3)
    ] + [(gene, rng.integers(620)) for gene in range(600)]
    (directory / "network.txt").write_text("".join(f"gene{a} gene{b}\n" for a, b in edges))
    run_nogo(
        "benchmark", *make_file_arguments(later, earlier), "-o", directory,
        *(f"--ranking={directory / name}" for name in ("copy.tsv.gz", "part.tsv", "short.tsv")),
        "--network", directory / "network.txt", "--network-terms", 3, "--agps-terms", 3,
        "--term", "GO:9000020", "--hide-reference", "PMID:7", "--gold-term", "GO:9000020",
    )  # fmt: skip
    return directory


def read_table(report_directory, name):
    return pd.read_csv(report_directory / f"{name}.tsv", sep="\t")


@pytest.mark.slow
def test_summary_matches_the_stored_holdout_quality(report_directory, sqlite_url):
    release = json.loads(run_nogo("releases", "list", "--json", url=sqlite_url).stdout)[0]
    quality = release["holdout"]["quality"]
    for row in (
        read_table(report_directory, "summary")
        .query("method in ('ensemble', 'snob', 'rocchio', 'netl')")
        .to_dict("records")
    ):
        expected = quality[row["method"]][row["branch"]]
        assert {key: row[key] for key in expected} == pytest.approx(expected, rel=1e-4)
        assert row["area_low"] <= row["area"] <= row["area_high"]


@pytest.mark.slow
def test_user_ranking_is_evaluated_like_a_built_in_method(report_directory):
    areas = read_table(report_directory, "summary").set_index(["method", "branch"])["area"]
    assert areas["copy", "all"] == areas["snob", "all"]
    assert areas["part", "all"] == areas["snob", "MF"]
    assert 0.7 < areas["short", "all"] < 1.3  # truncation gives no advantage


@pytest.mark.slow
def test_report_has_every_section(report_directory):
    assert set(read_table(report_directory, "errors")["method"]) > {
        "random",
        "fewest",
        "all-non-positive",
        "sibling",
        "1-dnf",
        "albneg",
        "geneplexus",
    }
    aucs = (
        read_table(report_directory, "propagation")
        .query("branch == 'all'")
        .set_index("method")["auc"]
    )
    assert aucs["snob"] > 0.6
    assert "agps-style" in set(read_table(report_directory, "errors-agps-style")["method"])
    assert "snob, top 20%" in set(read_table(report_directory, "classifier")["negatives"])
    html = (report_directory / "report.html").read_text()
    for figure in (
        "Figure 1",
        "Figure 2",
        "Figure 3",
        "Figure 4",
        "Figures 5 and S2",
        "Figure S1",
        "Figure S3",
        "Figure S4",
        "Figure S5",
        "Table 1",
        "stand-in",
        "seeded sample",
    ):
        assert figure in html
    assert "<script src" not in html


def test_fmax_matches_a_worked_example():
    """At the best threshold, the two genes have precisions of 1/2 and 1, and all is recalled."""
    scores = np.array([[0.9, 0.8], [0.7, 0.2], [1.0, 1.0]])
    is_positive = np.array([[0, 1], [1, 0], [0, 0]], bool)
    metrics = compute_metrics(scores, is_positive, np.ones((3, 2), bool))
    assert metrics["fmax"].value == pytest.approx(2 * 0.75 / 1.75)


@pytest.mark.slow
def test_the_multi_label_test_finds_a_planted_module(report_directory, small, monkeypatch):
    require_torch()
    monkeypatch.setattr("nogo.benchmark.experiments.neural_network.EPOCHS", (5, 15))
    directory = report_directory / "multi-label"
    run_nogo(
        "benchmark", *make_file_arguments(*small), "-o", directory, "--methods", "ensemble,snob",
        "--network", report_directory / "network.txt", "--network-terms", 1, "--agps-terms", 0,
        "--training-terms", 20,
    )  # fmt: skip
    table, settings = (
        read_table(directory, "multi-label"),
        read_table(directory, "multi-label-settings"),
    )
    aucs = table.set_index("labels")["auc"]
    assert aucs.min() > 0.55
    assert table["auc_change"].to_numpy() == pytest.approx(aucs - aucs["all unlabelled"], abs=1e-4)
    assert (settings.groupby("labels")["auc"].max()[aucs.index] == aucs).all()
    folds = read_table(directory, "folds").set_index("labels")["auc_change"]
    assert abs(folds["soft targets"]) < folds["soft targets, test fold in view"]


def test_swapped_releases_are_rejected(small, tmp_path):
    result = run_nogo("benchmark", *make_file_arguments(*small[::-1]), "-o", tmp_path, status=1)
    assert "Swap the two releases" in result.stderr
