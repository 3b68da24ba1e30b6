"""Every gene has a risk, and no default list extends past the safest half."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from helpers import MINI_ONTOLOGY, RNA_BINDING, make_gaf_row, run_nogo, write_gaf
from nogo import InputError, from_files
from nogo.methods import METHODS
from nogo.validation.gain_rate import compute_error_interval, estimate_gains
from nogo.validation.risk import compute_risks

TERM_PATH = f"/api/worm/{RNA_BINDING}"


@pytest.fixture(scope="module")
def bacterium(tmp_path_factory):
    """520 candidates for GO:9900002, of which the last 40 share a parent with its genes."""
    rows = [make_gaf_row(f"p{n}", 2) for n in range(30)] + [
        make_gaf_row(f"l{n}", 1) for n in range(40)
    ]
    rows += [make_gaf_row(f"s{n}", (11, 21, 5)[n % 3]) for n in range(480)]
    rows += [make_gaf_row("l0", 2, qualifier="NOT"), make_gaf_row("l1", 1, qualifier="NOT")]
    return from_files(MINI_ONTOLOGY, write_gaf(tmp_path_factory.mktemp("small") / "a.gaf", rows))


@pytest.mark.parametrize("method", [*METHODS, "unmeasured"])
@pytest.mark.parametrize(
    ("positive_count", "gene_count"), [(1, 2), (3, 20_000), (300, 520), (9000, 20_000)]
)
def test_risk_rises_and_its_mean_is_one(method, positive_count, gene_count):
    actual = compute_risks(
        method, positive_count, gene_count, np.arange(gene_count - positive_count)
    )
    assert actual.mean() == pytest.approx(1)
    assert actual.min() > 0
    assert (np.diff(actual) > -1e-6).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_filter_or_the_other_end_keeps_each_genes_risk(db, method):
    full_list = db.negatives("worm", RNA_BINDING, method, "all").set_index("id")["risk"]
    assert full_list.mean() == pytest.approx(1, rel=0.005)
    assert full_list.iloc[: len(full_list) // 2].mean() < 0.6
    positives = db.positives("worm", RNA_BINDING)["id"]
    for subset in (
        db.negatives("worm", RNA_BINDING, method, known_in_branch=True),
        db.negatives("worm", RNA_BINDING, method, "all", genes=full_list.index[::7]),
        db.likely("worm", RNA_BINDING, method, exclude=full_list.index[-3:]),
        db.negatives_for("worm", positives, method, term=RNA_BINDING, exclude=full_list.index[:90]),
    ):
        assert subset["risk"].tolist() == full_list[subset["id"]].tolist()
    standing = db.gene("worm", full_list.index[700], term=RNA_BINDING)["standing"]
    assert standing["ranks"][method]["risk"] == full_list.iloc[700]


def test_details_add_the_columns_of_json(client, db, sqlite_url):
    frame = db.negatives("worm", RNA_BINDING, "snob", 50)
    text = client.get(f"{TERM_PATH}/snob?n=50&format=tsv&details=true").text
    assert pd.read_csv(io.StringIO(text), sep="\t").to_dict("records") == frame.to_dict("records")
    assert client.get(f"{TERM_PATH}/snob?n=50").json()["negatives"] == frame.to_dict("records")
    command = ["negatives", "worm", RNA_BINDING, "-m", "snob", "-n", 50, "--details"]
    assert run_nogo(*command, url=sqlite_url).stdout == text


def test_limits_by_risk_and_by_percentage(db, tmp_path):
    full_list = db.negatives("worm", RNA_BINDING, "snob", "all")
    limit = full_list["risk"][3000]
    low_risk = db.negatives("worm", RNA_BINDING, "snob", max_risk=limit)
    assert low_risk.equals(full_list[full_list["risk"] <= limit])
    assert len(db.negatives("worm", RNA_BINDING, "snob", max_risk=99)) == len(full_list) // 2
    assert len(db.negatives("worm", RNA_BINDING, "snob", "all", max_risk=1)) > len(full_list) // 2
    assert len(db.negatives("worm", RNA_BINDING, "snob", "2.5%")) == round(len(full_list) / 40)
    assert len(db.negatives("worm", RNA_BINDING, "snob", "10%", genes=full_list["id"][:200])) == 20
    assert len(db.negatives_for("worm", "unc-22", "snob", "1%")) == 139
    for options in ({"n": "1%"}, {"max_risk": limit, "known_in_branch": True}):
        listed = db.negatives("worm", RNA_BINDING, "snob", **options)["id"].tolist()
        path = db.export(
            "worm", tmp_path / "a", "snob", terms=RNA_BINDING, layout="wide", ids="id", **options
        )
        assert path.read_text().split()[1:] == listed
    with pytest.raises(InputError, match="percentage"):
        db.negatives("worm", RNA_BINDING, n="101%")


@pytest.mark.parametrize("method", METHODS)
def test_no_default_exceeds_the_safest_half(bacterium, method, tmp_path):
    full_list = bacterium.negatives("GO:9900002", method, "all")["id"].tolist()
    safe, risky = full_list[:260], full_list[260:]
    assert bacterium.negatives("GO:9900002", method)["id"].tolist() == safe
    assert (
        bacterium.negatives("GO:9900002", method, genes=full_list[250:])["id"].tolist()
        == safe[250:]
    )
    user_genes = [f"p{n}" for n in range(30)]
    assert bacterium.negatives_for(user_genes, method, term="GO:9900002")["id"].tolist() == safe
    negated = {"DEMO:l0"}  # the NOT of l1 is contradicted
    assert set(bacterium.likely("GO:9900002", method)["id"]) == set(risky) - negated
    labels = bacterium.training_set("GO:9900002", method, genes=[*user_genes, *full_list[255:]])
    assert set(labels.query("label == -1")["id"]) == set(safe[255:]) | negated
    matrix = scipy.sparse.load_npz(bacterium.export(tmp_path / "a.npz", method, terms="GO:9900002"))
    assert (matrix < 0).sum() == 260


def test_a_training_set_needs_a_safe_candidate(bacterium):
    likely = bacterium.likely("GO:9900002", n=50)["id"]
    with pytest.raises(InputError, match="0 candidates of its safest half"):
        bacterium.training_set("GO:9900002", genes=["p1", *likely])


def test_risks_for_user_genes_are_normalised_over_the_terms_candidates(db):
    listed = db.negatives_for("worm", "unc-22 unc-54", "snob", "all", term="GO:0016020")
    assert listed["risk"].mean() == pytest.approx(1, rel=0.005)


def test_without_a_holdout_there_is_a_share(bacterium):
    half, full_list = (bacterium.expected_errors("GO:9900002", n=n) for n in (None, "all"))
    assert (half["n"], half["expected"], full_list["share"]) == (260, None, 1)
    assert 0.05 < half["share"] < 0.3
    with pytest.raises(InputError, match="max_risk"):
        bacterium.negatives("GO:9900002", max_errors=1)


def test_errors_are_summed_over_the_genes_that_are_listed(db):
    def get_estimate_and_list(**options):
        estimate = db.expected_errors("worm", "GO:0005737", "snob", **options)
        return estimate, db.negatives("worm", "GO:0005737", "snob", **options)

    (unfiltered, top), full_list = get_estimate_and_list(), get_estimate_and_list(n="all")[1]
    filtered, subset = get_estimate_and_list(genes=full_list["id"][::10])
    ratio = subset["risk"].sum() / top["risk"].sum()
    assert filtered["expected"] / unfiltered["expected"] == pytest.approx(ratio, rel=0.01)
    assert ratio > 1.1
    estimate, listed = get_estimate_and_list(known_in_branch=True, max_errors=3)
    assert estimate["n"] == len(listed)
    assert 2.9 < estimate["expected"] <= 3
    assert get_estimate_and_list(max_errors=10**6)[0]["n"] == top.attrs["total"] // 2


def test_an_interval_covers_the_observed_errors(db):
    coverage = db.expected_errors("worm", "GO:0009987")["gene_coverage"]
    for point in db.validation("worm", "GO:0009987")[1:8].itertuples():
        estimate = db.expected_errors("worm", "GO:0009987", "snob", round(point.n / coverage))
        assert estimate["high"] >= 0.99 * point.snob / coverage - 1


def test_expected_gains_sum_to_the_holdouts_total():
    earlier_sizes = np.repeat([3, 30, 300], 200)
    gains, branches = np.repeat([1, 5, 20], 200), np.tile([0, 1], 300)
    expected = estimate_gains(2 * earlier_sizes, branches, 10_000, earlier_sizes, gains, 10_000)
    assert expected.sum() == pytest.approx(gains.sum(), rel=0.01)
    assert expected[::200] == pytest.approx([1, 5, 20], rel=0.2)


@pytest.mark.parametrize("expected", [0.002, 0.83, 3, 250])
def test_an_interval_contains_its_estimate(expected):
    low, high = compute_error_interval(expected, 5000, coverage=1)
    assert low <= expected <= high


def test_low_coverage_widens_the_interval():
    (low, high), (wide_low, wide_high) = (
        compute_error_interval(2000, 10**5, coverage) for coverage in (1, 0.1)
    )
    assert wide_low < low / 1.5 and wide_high > 1.5 * high
