import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from helpers import RNA_BINDING, run_nogo
from nogo import InputError, NotFoundError, from_files
from nogo.methods import METHODS

TERM_URL = f"/api/worm/{RNA_BINDING}"


def parse_tsv(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def test_api_cli_and_python_return_the_same_results(client, db, sqlite_url):
    def run_command(name, *arguments, **options):
        return run_nogo(name, "worm", *arguments, url=sqlite_url, **options).stdout

    api_result = client.get(f"{TERM_URL}/snob").json()
    frame = db.negatives("worm", RNA_BINDING, method="snob", n=500)
    assert frame.to_dict("records") == api_result["negatives"]
    assert frame.attrs["release"] == "2019-01-14"
    assert (
        json.loads(run_command("negatives", RNA_BINDING, "--method", "snob", "--format", "json"))
        == api_result
    )
    assert (
        run_command("negatives", RNA_BINDING) == client.get(f"{TERM_URL}/ensemble?format=tsv").text
    )
    assert parse_tsv(run_command("likely", RNA_BINDING))["id"].equals(
        db.likely("worm", RNA_BINDING)["id"]
    )
    assert parse_tsv(run_command("custom", "-", stdin="unc-22"))["id"].equals(
        db.negatives_for("worm", ["unc-22"])["id"]
    )
    assert parse_tsv(run_command("training-set", RNA_BINDING)).equals(
        db.training_set("worm", RNA_BINDING).astype({"label": int})
    )
    assert (
        run_command("training-set", RNA_BINDING)
        == client.get(f"{TERM_URL}/training-set?format=tsv").text
    )
    assert parse_tsv(run_command("terms", "rna", "bind")).equals(db.terms("worm", "rna bind"))
    assert (
        db.positives("worm", RNA_BINDING).to_dict("records")
        == client.get(f"{TERM_URL}/positives").json()["positives"]
    )
    assert (
        db.validation("worm", RNA_BINDING)["snob"].tolist()
        == client.get(f"{TERM_URL}/validation").json()["errors"]["snob"]
    )
    for name, query_method in (("errors", db.expected_errors), ("profile", db.profile)):
        assert (
            json.loads(run_command(name, RNA_BINDING))
            == query_method("worm", RNA_BINDING)
            == client.get(f"{TERM_URL}/default/{name}").json()
        )
    for name, query_method in (("term", db.term), ("describe", db.describe)):
        term = [RNA_BINDING] if name == "term" else []
        api_result = client.get("/".join(["/api/worm", *term])).json()
        assert json.loads(run_command(name, *term)) == query_method("worm", *term) == api_result
    assert (
        json.loads(run_command("validation", RNA_BINDING))
        == client.get(f"{TERM_URL}/validation").json()
    )
    assert (
        run_command("positives", RNA_BINDING) == client.get(f"{TERM_URL}/positives?format=tsv").text
    )
    assert parse_tsv(run_command("genes", "unc-2")).fillna("").equals(db.genes("worm", "unc-2"))
    assert (
        json.loads(run_command("profile", RNA_BINDING, "--max-errors", 1))
        == db.profile("worm", RNA_BINDING, max_errors=1)
        == client.get(f"{TERM_URL}/default/profile?max_errors=1").json()
    )
    assert (
        json.loads(run_command("gene", "unc-22"))
        == db.gene("worm", "unc-22")
        == client.get("/api/worm/genes/unc-22").json()
    )


@pytest.mark.parametrize("method", METHODS)
def test_from_files_ranks_like_a_stored_release(db, small, method):
    dataset = from_files(small[0].ontology, small[0].annotations)
    assert dataset.negatives("GO:9000020", method, "all").equals(
        db.negatives("toy", "GO:9000020", method, "all")
    )


def test_training_set_labels_folds_and_gene_filter(db):
    ranking = db.negatives("worm", RNA_BINDING, n="all")["id"]
    genes = db.training_set("worm", RNA_BINDING)
    ids_by_label = genes.groupby("label")["id"].agg(set)
    assert len(genes) == 13_885
    assert ids_by_label[1] == set(db.positives("worm", RNA_BINDING)["id"])
    assert len(ids_by_label[-1]) == 13_885 // 5
    curated_negatives = {gene["id"] for gene in db.term("worm", RNA_BINDING)["curated_negatives"]}
    assert ids_by_label[-1] - curated_negatives < set(ranking[: len(ranking) // 2])
    assert ids_by_label[-1] - set(ranking[: len(ranking) // 3])  # not just the top
    fold_sizes = genes.value_counts(["label", "fold"]).groupby("label")
    assert (fold_sizes.max() - fold_sizes.min()).max() <= 1
    assert genes.equals(db.training_set("worm", RNA_BINDING))
    assert not genes.equals(db.training_set("worm", RNA_BINDING, seed=1))

    user_genes = [*sorted(ids_by_label[1])[:10], *ranking[::10]]
    filtered_set = db.training_set("worm", RNA_BINDING, genes=user_genes, n=50)
    assert (set(filtered_set["id"]), (filtered_set["label"] == -1).sum()) == (set(user_genes), 50)
    with pytest.raises(InputError, match="0 positives"):
        db.training_set("worm", RNA_BINDING, genes=ranking[:50])


def test_mutating_a_result_does_not_affect_later_queries(db):
    db.describe("worm")["methods"].clear()
    db.term("worm", RNA_BINDING)["methods"].clear()
    assert db.negatives("worm", RNA_BINDING, known_in_branch=None).attrs["method"] == "ensemble"
    assert db.terms("worm", "zzzzqq")["name"].str.upper().empty


def test_invalid_input_raises_or_prints_one_line(db, sqlite_url):
    with pytest.raises(NotFoundError, match="Choose from toy, worm"):
        db.negatives("fish", RNA_BINDING)
    with pytest.raises(InputError, match="whole number"):
        db.negatives("worm", RNA_BINDING, n=0)
    result = run_nogo("negatives", "worm", "kinase", url=sqlite_url, status=1)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://nogo:secret@127.0.0.1:{port}/absent",
        "postgresql://nogo@127.0.0.1:{port}/absent?password=secret",
        "postgresql://nogo:top@secret@127.0.0.1:{port}/absent",
        "postgresql://nogo:secret/127.0.0.1",
        "mysql://nogo:secret@127.0.0.1:{port}/absent",
    ],
)
def test_error_messages_omit_the_password(postgres, url):
    result = run_nogo("releases", url=url.format(port=postgres.port), status=1)
    assert "database" in result.stderr
    assert "secret" not in result.output


@pytest.mark.parametrize(
    ("code", "unneeded_modules"),
    [
        ("import nogo, nogo.cli", {"numpy", "sqlalchemy", "fastapi"}),
        (
            "import nogo; nogo.connect(URL).negatives('toy', 'GO:9000020')",
            {"fastapi", "numba", "scipy", "polars"},
        ),
    ],
)
def test_unneeded_modules_are_not_imported(sqlite_url, code, unneeded_modules):
    program = f"URL = {sqlite_url!r}; {code}; import sys; print(*sys.modules)"
    assert not unneeded_modules & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )
