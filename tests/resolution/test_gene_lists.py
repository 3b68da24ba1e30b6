import gzip
import io

import numpy as np
import pandas as pd
import pytest

import nogo
from helpers import MINI_ONTOLOGY, RNA_BINDING, make_gaf_row, make_workbook, write_gaf
from helpers import run_nogo as run_command
from nogo import InputError
from nogo.methods import METHODS
from nogo.web.limits import MAX_BODY_BYTES

CUSTOM_URL = "/api/worm/negatives"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    rows = [
        make_gaf_row("1", 5, symbol="TP53", synonyms="p53|tumour antigen"),
        make_gaf_row("2", 5, symbol="ARG5,6", synonyms="YER069W"),
        make_gaf_row("3", 5, symbol="MDM2"),
        make_gaf_row("4", 11, symbol="SEPT2", synonyms="shared|TP53"),
        make_gaf_row("5", 11, symbol="Dl", synonyms="shared|kinase"),
        make_gaf_row("6", 11, symbol="dl", synonyms="symbol"),
        make_gaf_row("7", "GO:0008150", symbol="ORPHAN", evidence="ND"),
    ]
    return nogo.from_files(
        MINI_ONTOLOGY, write_gaf(tmp_path_factory.mktemp("mini") / "a.gaf", rows)
    )


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nARG5,6\nMDM2",
        "tp53, arg5,6; mdm2",
        "TP53,ARG5,6,MDM2",
        "DEMO:1 yer069w|DEMO:3",
        "\ufeffSymbol\r\nP53\r\n\r\n YER069W \r\nMDM2\r\nMDM2\r\n",
        "# my hits\ntumour antigen\nARG5,6\nMDM2",
        "['TP53', 'ARG5,6', 'MDM2']",
        'gene\nTP53\n"ARG5,6"\nMDM2\n',
        ["TP53", "ARG5,6", 3],
        "TP53/YER069W/MDM2",
        'c("TP53", "ARG5,6", "MDM2")',
        pd.DataFrame({"rank": [4, 5, 6], "id": ["DEMO:1", "DEMO:2", "DEMO:3"]}),
        ["gene\nTP53\nMDM2", "symbol\nARG5,6"],
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_list_variants_give_same_genes(dataset, text):
    assert set(dataset.negatives_for(text, "snob", "all")["symbol"]) == {"SEPT2", "Dl", "dl"}


@pytest.mark.parametrize(
    "table",
    [
        'gene,note,fold\nTP53,a kinase target,4\n"ARG5,6",enzyme,0.5\nMDM2,ligase,1.5\n',
        "TP53\tkinase\nYER069W\tdown\nMDM2\tup\n",
        ",gene\n4,TP53\n5,YER069W\n6,MDM2\n",
        "Hits of March\n\nfold;Gene symbol\n4;TP53\n0,5;ARG5,6\n1,5;MDM2\n",
        "TP53\tkinase target\nYER069W\tan enzyme\nMDM2\ta ligase\n",
    ],
)
def test_a_tables_other_columns_are_not_genes(dataset, table):
    with pytest.warns(UserWarning, match="Columns not read as genes"):
        assert set(dataset.negatives_for(table, "snob", "all")["symbol"]) == {"SEPT2", "Dl", "dl"}


@pytest.mark.parametrize(
    "date", ["2-Sep", "Sep-02", "2019-09-02", "9/2/2019", "02.09.2019", "43710"]
)
def test_unusable_names_are_reported_and_never_offered_as_negatives(dataset, date):
    with pytest.warns(UserWarning):
        frame = dataset.negatives_for(f"TP53\nnobody\nDL\nORPHAN\n{date}", "snob", "all")
    report = frame.attrs
    assert (report["matched"], report["unknown"]) == (1, ["nobody"])
    assert {gene["symbol"] for gene in report["ambiguous"]["DL"]} == {"Dl", "dl"}
    assert report["dates"] == {date: [{"id": "DEMO:4", "symbol": "SEPT2"}]}
    assert report["unannotated"] == [{"id": "DEMO:7", "symbol": "ORPHAN"}]
    assert set(frame["symbol"]) == {"ARG5,6", "MDM2"}


def test_python_reads_a_path_and_never_takes_text_for_one(dataset, tmp_path):
    (path := tmp_path / "genes.xlsx").write_bytes(make_workbook("gene\nSEPT2"))
    assert set(dataset.negatives("GO:9900005", n="all", exclude=path)["symbol"]) == {"Dl", "dl"}
    with pytest.warns(UserWarning, match="Unknown"):
        assert len(dataset.negatives("GO:9900005", n="all", exclude=str(path))) == 3


def test_letter_case_disambiguates_symbols(dataset):
    assert dataset.gene("dl")["gene"]["id"] == "DEMO:6"
    with pytest.raises(nogo.InputError, match="names 2 genes"):
        dataset.gene("shared")


@pytest.mark.parametrize("method", METHODS)
def test_a_terms_own_positives_reproduce_its_ranking(client, method):
    url = f"/api/worm/{RNA_BINDING}"
    positives = [gene["id"] for gene in client.get(f"{url}/positives").json()["positives"]]
    body = {"positives": positives, "method": method, "n": "all", "term": RNA_BINDING}
    assert (
        client.post(CUSTOM_URL, json=body).json()["negatives"]
        == client.get(f"{url}/{method}?n=all").json()["negatives"]
    )


def test_all_body_types_give_same_result(client):
    expected = client.post(CUSTOM_URL, json={"positives": ["unc-22", "unc-54"], "n": 5}).json()
    assert (expected["matched"], len(expected["negatives"])) == (2, 5)
    form_headers = {"Content-Type": "application/x-www-form-urlencoded"}
    for response in (
        client.post(f"{CUSTOM_URL}?n=5", content="unc-22\nunc-54", headers=form_headers),
        client.post(
            CUSTOM_URL, content='{"positives": "unc-22 unc-54", "n": 5}', headers=form_headers
        ),
        client.post(
            f"{CUSTOM_URL}?n=5", content="sep=;\ngene;x\nunc-22;\nunc-54;", headers=form_headers
        ),
        client.post(f"{CUSTOM_URL}?n=5", content="unc-22\r\nunc-54".encode("utf-16")),
        client.post(f"{CUSTOM_URL}?n=5", files={"positives": make_workbook("unc-22\nunc-54")}),
        client.post(CUSTOM_URL, data={"positives": "unc-22 unc-54", "n": 5}),
        client.post(
            CUSTOM_URL,
            data={"n": 5},
            files={"positives": ("a.txt", "\ufeffunc-22\r\nunc-54".encode())},
        ),
    ):
        assert response.json() | {"read": ""} == expected
    assert (
        "nobody"
        in client.post(f"{CUSTOM_URL}?format=tsv", content="unc-22 nobody").headers[
            "nogo-unmatched"
        ]
    )


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ('{"positives": []}', 422, "Nothing in `positives`"),
        ('{"positives": ["unc-22"], "genes": []}', 422, "Nothing in `genes`"),
        ('{"positives": ["unc-22"], "genes": ""}', 422, "Nothing in `genes`"),
        ('{"positives": ["unc-22"], "exlude": ["x"]}', 422, "'exlude' is not an option"),
        ('{"positives": [{}]}', 422, "positives"),
        ('{"positives": ', 422, "not valid JSON"),
        ("", 422, "`positives` is required"),
        ("unc-22".encode("utf-16-le"), 422, "NUL bytes"),
        pytest.param(make_workbook("unc-22", "unc-54"), 422, "2 sheets", id="sheets"),
        pytest.param(gzip.compress(b"a\n" * 30_000_000), 422, "too long", id="unpacked"),
        pytest.param("g1 " * 300_000, 422, "at most 250,000", id="many"),
        pytest.param("a" * (MAX_BODY_BYTES + 1), 413, "at most 5,000,000 bytes", id="large"),
    ],
)
def test_invalid_bodies_are_rejected(client, body, status, message):
    response = client.post(CUSTOM_URL, content=body)
    assert response.status_code == status
    assert message in response.json()["error"]["message"]


def test_repeated_filters_combine_and_empty_filter_is_rejected(client):
    url = f"/api/worm/{RNA_BINDING}/snob"
    top = client.get(f"{url}?n=3&format=list&ids=id").text.split()
    params = {
        "n": 1,
        "format": "list",
        "ids": "id",
        "exclude": [f"{top[0]}-2", top[1]],
    }  # an isoform
    assert client.get(url, params=params).text.split() == top[2:]
    assert client.post(url, params=params).text.split() == top[2:]
    split_params = {"params": params | {"exclude": top[0]}, "json": {"exclude": top[1]}}
    assert client.post(url, **split_params).text.split() == top[2:]
    assert client.post(url, files={"genes": ("empty.txt", b"")}).status_code == 422
    assert client.post(url, headers={"Content-Type": "text/plain"}).status_code == 422
    assert (
        "nobody" in client.head("/download/worm/snob.npz?exclude=nobody").headers["nogo-unmatched"]
    )


@pytest.mark.parametrize("blank", ["", " ", [], [""]])
def test_a_blank_list_of_terms_exports_nothing(client, blank):
    assert client.post("/download/toy/snob.tsv.gz", json={"terms": blank}).status_code == 422


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [1, 128, 500, 6000, 20_000])
def test_known_in_branch_at_every_depth(db, method, n):
    ranking = db.negatives("worm", RNA_BINDING, method, "all").query("known_in_branch")
    top = db.negatives("worm", RNA_BINDING, method, n, known_in_branch=True)
    assert (top["id"].tolist(), top.attrs["total"]) == (ranking["id"][:n].tolist(), len(ranking))


def test_filters_apply_before_n_is_counted(client):
    url = f"/api/worm/{RNA_BINDING}/snob"
    ranking = client.get(f"{url}?n=all").json()["negatives"]
    user_genes, excluded = ranking[::3], ranking[:6000:2]
    body = {
        "genes": [g["id"] for g in user_genes],
        "exclude": [g["id"] for g in excluded],
        "known_in_branch": True,
        "n": 900,
    }
    expected = [
        g["id"]
        for g in user_genes
        if g["known_in_branch"] and (g["rank"] > 6000 or g["rank"] % 2 == 0)
    ]
    result = client.post(url, json=body).json()
    assert ([g["id"] for g in result["negatives"]], result["total"]) == (
        expected[:900],
        len(expected),
    )


def test_resolve_agrees_across_interfaces(client, db, sqlite_url):
    text = "note\tgene\nbig\tunc-22\nsmall\tT07C4.8\nodd\tnothing1\n"
    expected = [
        {"input": "unc-22", "id": "UniProtKB:Q23551", "symbol": "unc-22", "status": "matched"},
        {"input": "T07C4.8", "id": "UniProtKB:P41958", "symbol": "ced-9", "status": "matched"},
        {"input": "nothing1", "id": None, "symbol": None, "status": "unknown"},
    ]
    assert client.post("/api/worm/resolve", content=text).json()["resolved"] == expected
    assert client.post(f"{CUSTOM_URL}?gene_column=2", content=text).json()["resolved"] == expected
    with pytest.warns(UserWarning, match="nothing1"):
        frame = db.resolve("worm", [row["input"] for row in expected])
    result = run_command(
        "resolve", "worm", "-", "--gene-column", "gene", url=sqlite_url, stdin=text
    )
    assert result.stdout == frame.to_csv(sep="\t", index=False)


def test_every_list_includes_input_names(client, db, tmp_path):
    top = db.negatives("worm", RNA_BINDING, "snob", 3)["id"].tolist()
    positive_id = db.positives("worm", RNA_BINDING)["id"][0]
    *user_genes, positive = (f"sp|{gene[10:]}|X_CAEEL" for gene in [*top, positive_id])
    params, url = {"genes": [positive, *user_genes[::-1]]}, f"/api/worm/{RNA_BINDING}"

    def fetch_table(path, **overrides):
        response = client.post(path, json=params | {"ids": "input"} | overrides)
        text = gzip.decompress(response.content).decode() if path.endswith(".gz") else response.text
        return [line.split("\t") for line in text.splitlines()]

    assert db.negatives("worm", RNA_BINDING, "snob", **params)["input"].tolist() == user_genes
    assert (
        db.likely("worm", RNA_BINDING, "snob", "all", **params)["input"].tolist()
        == user_genes[::-1]
    )
    assert db.positives("worm", RNA_BINDING, **params)["input"].tolist() == [positive]
    assert db.training_set("worm", RNA_BINDING, "snob", **params)["input"][0] == positive
    assert [
        g["input"] for g in client.post(f"{url}/snob", json=params).json()["negatives"]
    ] == user_genes
    assert fetch_table(f"{url}/snob", format="list") == [[name] for name in user_genes]
    assert [row[4] for row in fetch_table(f"{url}/snob", format="tsv")] == ["input", *user_genes]
    assert fetch_table(f"{url}/training-set?method=snob", format="tsv")[1][-1] == positive
    for path, width in (
        ("snob", 4),
        ("training-set?method=snob", 6),
    ):  # the columns of TSV change only on request
        assert len(fetch_table(f"{url}/{path}", format="tsv", ids="symbol")[0]) == width
    bulk_url, term_filter = "/download/worm/snob.tsv.gz", {"terms": [RNA_BINDING]}
    assert [row[7] for row in fetch_table(bulk_url, **term_filter)] == ["input", *user_genes]
    assert fetch_table(bulk_url, layout="wide", **term_filter) == [[RNA_BINDING, *user_genes]]
    matrix = np.load(
        io.BytesIO(client.post("/download/worm/snob.npz", json=params | term_filter).content)
    )
    assert dict(zip(matrix["genes"], matrix["inputs"], strict=True))[positive_id] == positive
    for path in (f"{url}/snob?format=list&", f"{url}/positives?", f"{bulk_url}?"):
        assert "give that list" in client.get(f"{path}ids=input").json()["error"]["message"]


def test_a_sentence_with_hyphenated_symbols_is_rejected(db):
    with pytest.raises(InputError, match=r"has a sentence .* Give a list"):
        db.resolve("worm", "ced-9\nWe found that unc-22* acts with T07C4.8.")
