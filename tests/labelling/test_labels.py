"""The `labels` query, through Python, the CLI and the API."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest

from helpers import MINI_ONTOLOGY, RNA_BINDING, ROOT, make_gaf_row, run_nogo, write_gaf
from nogo import InputError, connect, from_files

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ARRAY_NAMES = ("label", "target", "weight", "risk")
KINASE, CHLOROPLAST, ROOT_TERM = "GO:0004672", "GO:0009507", "GO:0008150"
GENES = ["gld-1", "no such gene", "T07C4.8", "ced-9", "unc-22"]
TERMS = [KINASE, CHLOROPLAST, RNA_BINDING, "banana", ROOT_TERM, "go_0004672"]


@pytest.fixture(scope="module")
def large_labels(worm):
    return worm.labels(min_positives=100)


@pytest.fixture(scope="module")
def human(human_url):
    with connect(human_url) as db:
        yield db.dataset("human")


def has_equal_arrays(labels, expected_arrays):
    return all(
        np.array_equal(getattr(labels, name), expected_arrays[name], equal_nan=True)
        for name in ARRAY_NAMES
    )


def test_rows_and_columns_follow_the_input_order(db):
    with pytest.warns(UserWarning) as warnings:
        labels = db.labels("worm", GENES, TERMS)
    warning_text = " ".join(str(warning.message) for warning in warnings)
    assert all(name in warning_text for name in ("no such gene", CHLOROPLAST, "banana", ROOT_TERM))
    assert labels.genes.drop(columns="fold").equals(db.resolve("worm", GENES))
    assert labels.terms["input"].tolist() == TERMS
    statuses = ["matched", "absent", "matched", "unknown", "root", "matched"]
    assert labels.terms["status"].tolist() == statuses
    assert (labels.weight == np.outer([1, 0, 1, 1, 1], [1, 0, 1, 0, 0, 1])).all()
    is_masked = labels.weight == 0
    assert not labels.target[is_masked].any() and not labels.label[is_masked].any()
    assert labels.label[0, 2] == labels.label[4, 0] == labels.target[4, 5] == 1
    assert np.array_equal(labels.target[2], labels.target[3])  # two names of one gene
    assert labels.genes["fold"][2] == labels.genes["fold"][3]


@pytest.mark.parametrize(
    ("text", "expected_inputs"),
    [
        ("gene\tx\ngld-1;ced-9\t1\n\t2\nunc-22\t3\nNA\t4\nno such\t5\nunc-22\t6\n",
         ["gld-1;ced-9", "", "unc-22", "NA", "no such", "unc-22"]),
        ("x,gene\n1,gld-1\n2\n3,ced-9\n", ["gld-1", "", "ced-9"]),
        ("gld-1\nced-9;ced-3\nNA\nunc-22\n", ["gld-1", "ced-9;ced-3", "NA", "unc-22"]),
        ("gld-1, ced-9, ced-3,\nunc-22", ["gld-1", "ced-9", "ced-3", "unc-22"]),
    ],
)  # fmt: skip
def test_each_file_row_gives_one_gene_row(worm, tmp_path, text, expected_inputs):
    (path := tmp_path / "genes.txt").write_text(text)
    assert worm.labels(path, [RNA_BINDING]).genes["input"].tolist() == expected_inputs


@pytest.mark.parametrize(
    ("terms", "expected_inputs"),
    [
        (["GO:0003723,GO:005730"], ["GO:0003723", "GO:005730"]),
        ("GO:0003723, foo;GO:0005730", ["GO:0003723", "foo", "GO:0005730"]),
        ("GO:0006355 regulation of transcription, DNA-templated", ["GO:0006355"]),
        ("GO:0003723\nDNA repair\n0005634\n", ["GO:0003723", "DNA repair", "0005634"]),
        ("n\tterm\n1\tGO:0003723\n2\tNA\n3\n4\t0005634\n", ["GO:0003723", "NA", "", "0005634"]),
        ("GO:0003723 GO:0005730\nand GO:0005634\n", ["GO:0003723", "GO:0005730", "GO:0005634"]),
    ],
)
def test_term_without_an_id_keeps_its_index(worm, terms, expected_inputs):
    assert worm.labels(["gld-1"], terms).terms["input"].tolist() == expected_inputs


def test_blank_entries_are_reported_and_distributed_over_folds(worm):
    with pytest.warns(UserWarning, match="30 entries are blank"):
        folds = worm.labels(["gld-1", *[None] * 30], [RNA_BINDING]).genes["fold"]
    assert folds.value_counts().max() == 7


def test_groups_series_may_have_a_numeric_index(tmp_path):
    (path := tmp_path / "a.tsv").write_text(
        "gene\tterm\n" + "".join(f"{70 + index}\tGO:990000{2 + index % 2}\n" for index in range(6))
    )
    groups = pd.Series([0, 1, 0, 1, 0, 1], [70, 73, 71, 74, 72, 75])
    labels = from_files(MINI_ONTOLOGY, path).labels(
        range(70, 76), None, "snob", folds=2, groups=groups
    )
    assert labels.genes["fold"].tolist() in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])


@pytest.mark.parametrize("method", ["ensemble", "netl"])
@pytest.mark.parametrize("term", ["GO:0005739", "GO:0005730"])  # stored, and ranked on demand
def test_column_matches_the_ranking_and_the_training_set(worm, method, term):
    ranked = worm.negatives(term, method, "all")
    labels = worm.labels([*ranked["id"], *worm.positives(term)["id"]], [term], method)
    candidate_count = len(ranked)
    (label, target, _, risk) = (getattr(labels, name)[:, 0] for name in ARRAY_NAMES)
    assert risk[:candidate_count] == pytest.approx(ranked["risk"], rel=0.006)
    assert np.nanmean(risk) == pytest.approx(1, abs=1e-4)
    assert label.tolist() == [-1] * (candidate_count // 2) + [0] * (
        candidate_count - candidate_count // 2
    ) + [1] * (len(label) - candidate_count)
    assert (target[candidate_count:] == 1).all() and 0 < target[:candidate_count].max() <= 0.9
    assert (
        target[: candidate_count // 2].mean()
        < target[candidate_count - 100 : candidate_count].mean() / 10
    )
    training = worm.training_set(term, method).set_index("id").loc[labels.genes["id"]]
    assert (training["target"].to_numpy(np.float32) == target).all()


def test_child_target_never_exceeds_parent_target(worm):
    for evidence in (None, "experimental"):
        labels = worm.labels(min_positives=30, method="snob", evidence=evidence)
        index_by_term = {term: index for index, term in enumerate(labels.terms["id"])}
        edges = [
            (index_by_term[term], index_by_term[parent["id"]])
            for term in list(index_by_term)[::3]
            for parent in worm.term(term)["parents"]
        ]
        children, parents = np.array(edges).T
        assert len(edges) > 100
        assert (labels.target[:, children] <= labels.target[:, parents]).all()


def test_cells_and_folds_are_independent_of_other_terms_and_gene_order(worm, large_labels):
    columns, rows = [40, 7, 200], np.random.default_rng(0).permutation(len(large_labels.genes))
    subset = worm.labels(large_labels.genes["id"][rows], large_labels.terms["id"][columns])
    assert has_equal_arrays(
        subset, {name: getattr(large_labels, name)[rows][:, columns] for name in ARRAY_NAMES}
    )
    assert (subset.genes["fold"].to_numpy() == large_labels.genes["fold"].to_numpy()[rows]).all()


def test_folds_are_stratified_for_rare_terms(worm, large_labels):
    folds = large_labels.genes["fold"].to_numpy()
    assert np.ptp(np.bincount(folds)) < 0.02 * len(folds) / 5
    release = worm._releases[0]
    rare_positives = release.positives[
        np.flatnonzero((release.terms.sizes >= 5) & (release.terms.sizes <= 10))
    ]

    def compute_empty_fold_rate(gene_folds):
        return ((rare_positives @ np.eye(5)[gene_folds]).min(axis=1) == 0).mean()

    assert compute_empty_fold_rate(np.random.default_rng(0).permutation(folds)) > 0.6
    assert compute_empty_fold_rate(folds) < 0.25
    reseeded_folds = worm.labels(terms=[RNA_BINDING], seed=1).genes["fold"]
    assert (reseeded_folds != folds).mean() > 0.5


@pytest.mark.parametrize(
    "input_format", ["list", "series", "dict", "table", "mmseqs", "shuffled", "selected", "frame"]
)
def test_each_group_is_assigned_to_one_fold(worm, large_labels, tmp_path, input_format):
    genes = large_labels.genes["id"][:3000].tolist()
    group_ids = [index // 7 for index in range(len(genes))]
    (path := tmp_path / "clusters.tsv").write_text(
        "".join(
            f"{genes[7 * group_id]}\t{gene}\n"
            for gene, group_id in zip(genes, group_ids, strict=True)
        )
    )
    groups = {
        "list": group_ids,
        "series": pd.Series(group_ids, genes)[::-1],
        "dict": dict(zip(genes, group_ids, strict=True)),
        "table": "cluster,gene,remark\n"
        + "".join(
            f"{group_id},{gene},seen\n" for gene, group_id in zip(genes, group_ids, strict=True)
        ),
        "mmseqs": path,
        "shuffled": "".join(reversed(path.read_text().splitlines(keepends=True))),
        "selected": "".join(
            f"x,{group_id},{gene}\n" for gene, group_id in zip(genes, group_ids, strict=True)
        ),
        "frame": pd.DataFrame({"gene": genes, "cluster": group_ids}),
    }[input_format]
    columns = {"group_column": 2, "gene_column": 3} if input_format == "selected" else {}
    folds = worm.labels(genes, [RNA_BINDING], groups=groups, **columns).genes["fold"]
    assert folds.groupby(group_ids).nunique().max() == 1
    assert folds.value_counts().between(540, 660).all()


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"groups": [1, 2]}, "2 items for 5 genes"),
        ({"groups": {"TP53": 1, "MDM2": 1}}, "hardly any"),
        ({"groups": [1, 1, 2, 2, 2]}, "there are 2"),
        ({"groups": "gld-1 ced-9 unc-22\nunc-54 lin-4 daf-2\n"}, "--group-column"),
        ({"groups": "clusters.tsv"}, "Path"),
        ({"test_fold": 5}, "0 to 4"),
        ({"evidence": "curated"}, "no evidence code"),
        ({"evidence": "IRD"}, "No annotation has"),
        ({"terms": [CHLOROPLAST]}, CHLOROPLAST),
        ({"terms": []}, "no GO id"),
        ({"genes": ["ENSG00000141510"]}, "Nothing in `genes`"),
        ({"branch": "MF"}, "either terms"),
    ],
)
def test_invalid_option_error_names_the_cause(worm, options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        worm.labels(**{"genes": GENES, "terms": TERMS} | options)


def test_curated_not_genes_are_negatives(human):
    not_annotations = human.term(KINASE)["curated_negatives"]
    negated_genes = [gene["id"] for gene in not_annotations if not gene["contradictory"]]
    contradicted_genes = [gene["id"] for gene in not_annotations if gene["contradictory"]]
    assert len(negated_genes) >= 9 and contradicted_genes
    labels = human.labels(negated_genes + contradicted_genes, [KINASE], "snob")
    assert labels.label[:, 0].tolist() == [-1] * len(negated_genes) + [1] * len(contradicted_genes)
    assert not labels.target[: len(negated_genes)].any() and labels.weight.all()
    training = human.training_set(KINASE, "snob", 500).set_index("id")
    assert (training["label"][negated_genes] == -1).all() and (training["label"] == -1).sum() == 500
    verdicts = human.check([(gene, KINASE) for gene in negated_genes], "snob")["verdict"]
    assert set(verdicts) == {"curated NOT"}


def test_contradicted_not_annotation_does_not_propagate(human):
    """MCOLN2 has both plasma membrane and a NOT for it."""
    labels = human.labels(["MCOLN2"], ["GO:0005886", "GO:0005887"], "snob")
    assert labels.label.tolist() == [[1, 0]] and labels.target[0, 1] > 0
    not_annotations = {
        gene["symbol"]: gene for gene in human.term("GO:0005887")["curated_negatives"]
    }
    assert (
        not_annotations["MCOLN2"]["contradictory"] and not not_annotations["SPARC"]["contradictory"]
    )
    assert "MCOLN2" in set(human.likely("GO:0005887", "snob", "all")["symbol"])


def test_excluded_evidence_never_makes_a_negative(human):
    atp_binding = "GO:0005524"
    all_positives = human.positives(atp_binding).set_index("id")
    experimental_ids = human.positives(atp_binding, evidence="experimental")["id"]
    is_experimental = all_positives["evidence"].str.contains("EXP|IDA|IPI|IMP|IGI|IEP|HDA|HMP")
    assert (
        set(experimental_ids) == set(all_positives.index[is_experimental])
        and len(experimental_ids) < len(all_positives) / 5
    )
    labels = human.labels(all_positives.index, [atp_binding], "snob", evidence="experimental")
    assert (labels.label[:, 0] == is_experimental).all() and (
        labels.weight[:, 0] == is_experimental
    ).all()
    unfiltered, filtered = (
        human.training_set(atp_binding, "snob", evidence=evidence).set_index("id")
        for evidence in (None, "experimental")
    )
    assert (filtered["label"][all_positives.index] == is_experimental).all()
    candidates = unfiltered.index.difference(all_positives.index)
    # The ranking uses all evidence.
    assert filtered["target"][candidates].equals(unfiltered["target"][candidates])


def test_evidence_codes_propagate_to_ancestors(tmp_path):
    rows = [
        make_gaf_row("a", 2, evidence="IEA"),
        make_gaf_row("a", 1),
        make_gaf_row("b", 2, evidence="tas"),
    ]
    rows += [make_gaf_row("c", 5), make_gaf_row("d", 2, qualifier="NOT")]
    dataset = from_files(MINI_ONTOLOGY, write_gaf(tmp_path / "a.gaf", rows))
    assert dataset.positives("GO:9900001")["evidence"].tolist() == ["IDA,IEA", "TAS"]
    for evidence, label, weight in (
        ("experimental", [[1, 0], [0, 0]], [[1, 0], [0, 0]]),
        ("no-iea", [[1, 0], [1, 1]], [[1, 0], [1, 1]]),
        (["experimental", "IEA"], [[1, 1], [0, 0]], [[1, 1], [0, 0]]),
    ):
        labels = dataset.labels([*"abd"], ["GO:9900001", "GO:9900002"], "snob", evidence=evidence)
        assert labels.label.tolist() == [*label, [0, -1]]  # d has only a NOT annotation
        assert labels.weight.tolist() == [*weight, [0, 1]]


@pytest.mark.parametrize("method", ["snob", "rocchio"])
def test_test_fold_is_equivalent_to_removing_its_annotations(small, tmp_path, method):
    dataset = from_files(small[0].ontology, small[0].annotations)
    labels = dataset.labels(method=method, min_positives=10, test_fold=2)
    is_test = labels.genes["fold"] == 2
    test_gene_ids = {name.partition(":")[2] for name in labels.genes["id"][is_test]}
    lines = small[0].annotations.read_text().splitlines(keepends=True)
    (path := tmp_path / "a.gaf").write_text(
        "".join(line for line in lines if not test_gene_ids & {*line.split("\t")[1:2]})
    )
    rebuilt = from_files(small[0].ontology, path).labels(
        labels.genes["id"], labels.terms["id"], method
    )
    unmasked = dataset.labels(method=method, min_positives=10)
    assert (rebuilt.genes["status"] == "unknown").equals(is_test)
    masked_error, unmasked_error = (
        np.abs(result.target - rebuilt.target)[~is_test].mean() for result in (labels, unmasked)
    )
    assert masked_error < unmasked_error / 10  # ties are broken in another order
    assert (labels.target[is_test] == (unmasked.label[is_test] == 1)).all()


@pytest.mark.parametrize("method", ["ensemble", "netl"])
def test_fitted_model_ranks_without_the_test_fold(worm, method):
    single_gene_term = worm.terms(max_positives=1, limit=1)["id"][0]
    unmasked = worm.labels(terms=[RNA_BINDING, single_gene_term], method=method)
    fold = unmasked.genes["fold"][unmasked.label[:, 1] == 1].item()
    labels = worm.labels(terms=[RNA_BINDING, single_gene_term], method=method, test_fold=fold)
    is_training = unmasked.genes["fold"] != fold
    masked_risks, unmasked_risks = (
        pd.Series(result.risk[is_training, 0]) for result in (labels, unmasked)
    )
    assert 0.9 < masked_risks.corr(unmasked_risks, "spearman") < 1
    assert not labels.target[is_training, 1].any()  # its only positive is in the test fold


def test_every_interface_and_format_returns_the_same_labels(db, client, sqlite_url, tmp_path):
    labels = db.labels("worm", GENES, TERMS[:3], folds=3, evidence="no-iea")
    body = {"genes": GENES, "terms": TERMS[:3], "folds": 3, "evidence": "no-iea"}
    (genes := tmp_path / "genes.csv").write_text(
        "gene,value\n"
        + "".join(f"{gene},1.5\n" for gene in GENES).replace("no such gene", "nosuchgene")
    )
    options = [
        "--genes",
        genes,
        "--terms",
        ",".join(TERMS[:3]),
        "--folds",
        3,
        "--evidence",
        "no-iea",
    ]
    for output_format in ("json", "tsv", "npz", "parquet"):
        run_nogo("labels", "worm", *options, "-o", tmp_path / f"a.{output_format}", url=sqlite_url)
        response = client.post("/api/worm/labels", json=body | {"format": output_format})
        assert CHLOROPLAST in response.headers["NoGO-Unmatched"]
        for content in (response.content, (tmp_path / f"a.{output_format}").read_bytes()):
            if output_format == "json":
                parsed = json.loads(content)
                folds = [gene["fold"] for gene in parsed["genes"]]
            elif output_format == "npz":
                parsed = np.load(io.BytesIO(content))
                folds = parsed["fold"]
                assert parsed["terms"].tolist() == TERMS[:3] and parsed["gene_symbol"][1] == ""
            else:
                parsed = (
                    pl.read_parquet(content)
                    if output_format == "parquet"
                    else pl.read_csv(content, separator="\t")
                )
                folds = parsed["fold"][::3]
                assert parsed["term"].to_list() == TERMS[:3] * 5
            assert has_equal_arrays(
                labels,
                {name: np.array(parsed[name], np.float32).reshape(5, 3) for name in ARRAY_NAMES},
            )
            assert list(folds) == labels.genes["fold"].tolist()
    assert (
        json.loads(pl.read_parquet_metadata(tmp_path / "a.parquet")["nogo"])["organism"] == "worm"
    )


def test_api_rejects_large_matrices_and_suggests_the_cli(client):
    for query in ("", "?min_positives=1000", "?min_positives=5&format=npz"):
        response = client.get(f"/api/worm/labels{query}")
        assert (
            response.status_code == 422 and "`nogo` command" in response.json()["error"]["message"]
        )


def test_parquet_export_has_the_same_rows_as_tsv(sqlite_url, tmp_path):
    options = ["export", "worm", "--terms", f"{RNA_BINDING},{CHLOROPLAST},{KINASE}", "-n", 50]
    result = run_nogo(*options, url=sqlite_url)
    assert f"Left out. Terms that no gene has (1): {CHLOROPLAST}" in result.stderr
    run_nogo(*options, "-o", tmp_path / "a.parquet", url=sqlite_url)
    expected = pl.read_csv(result.stdout.encode(), separator="\t")
    assert (
        pl.read_parquet(tmp_path / "a.parquet").rows() == expected.rows() and len(expected) == 100
    )
    for invalid_options in (
        ["--layout", "gmt", "-o", tmp_path / "b.parquet"],
        ["-o", tmp_path / "b.feather"],
    ):
        run_nogo(*options, *invalid_options, url=sqlite_url, status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.parquet"]


def test_format_1_release_reports_missing_evidence_codes(tmp_path):
    url = f"sqlite:///{shutil.copy(ROOT / 'tests/formats/0001.sqlite', tmp_path)}"
    run_nogo("migrate", url=url)
    with connect(url) as db:
        assert db.labels("toy").weight.all() and db.labels("toy", test_fold=0).weight.all()
        assert db.positives("toy", "GO:9000000")["evidence"].isna().all()
        with pytest.raises(InputError, match="kept no evidence codes"):
            db.labels("toy", evidence="experimental")
