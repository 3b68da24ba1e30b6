"""Parse each export layout, and compare it with the API's lists."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from helpers import RNA_BINDING, run_nogo
from nogo.errors import InputError, NotFoundError
from nogo.output.saving import save_chunks


@pytest.fixture(scope="module", params=["", "n=40&known_in_branch=true&exclude=gene1,gene2"])
def query_string(request):
    return request.param


@pytest.fixture(scope="module")
def negatives_by_term(client, query_string):
    terms = sorted(
        term["id"] for term in client.get("/api/toy/terms?branch=MF&limit=999").json()["terms"]
    )
    return {
        term: client.get(f"/api/toy/{term}/rocchio?{query_string or 'n=all'}").json()["negatives"]
        for term in terms
    }


def download_file(client, name, query_string):
    response = client.get(f"/download/toy/rocchio.{name}&branch=MF&{query_string}")
    assert "nogo-toy-2026-01-01-rocchio" in response.headers["content-disposition"]
    return io.BytesIO(response.content)


def test_long_layout_matches_the_api(client, query_string, negatives_by_term):
    table = pd.read_csv(
        download_file(client, "tsv.gz?layout=long", query_string), sep="\t", compression="gzip"
    )
    expected = pd.DataFrame(
        {"term": term} | gene for term, genes in negatives_by_term.items() for gene in genes
    )
    expected = expected[["term", "rank", "id", "symbol", "score"]].assign(
        method="rocchio", release="2026-01-01"
    )
    pd.testing.assert_frame_equal(table, expected)


def test_wide_layout_matches_the_api(client, query_string, negatives_by_term):
    table = pd.read_csv(
        download_file(client, "tsv.gz?layout=wide", query_string),
        sep="\t",
        compression="gzip",
        header=None,
    )
    width = max(map(len, negatives_by_term.values()))
    assert table.to_numpy().tolist() == [
        [term, *(gene["symbol"] for gene in genes), *["NONE"] * (width - len(genes))]
        for term, genes in negatives_by_term.items()
    ]


def test_gmt_layout_matches_the_api(client, query_string, negatives_by_term):
    with gzip.open(download_file(client, "tsv.gz?layout=gmt&ids=id", query_string), "rt") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    assert {row[0]: row[2:] for row in rows} == {
        term: [gene["id"] for gene in genes] for term, genes in negatives_by_term.items()
    }
    assert all("toy 2026-01-01 rocchio" in row[1] for row in rows)


def load_matrix_frame(file):
    arrays = dict(np.load(file))
    file.seek(0)
    assert json.loads(str(arrays["provenance"]))["release"] == "2026-01-01"
    return pd.DataFrame(sparse.load_npz(file).toarray(), arrays["genes"], arrays["terms"])


def test_matrix_layout_matches_the_api(client, query_string, negatives_by_term):
    matrix = load_matrix_frame(
        download_file(client, "npz?consistent=false", query_string or "n=all")
    )
    assert matrix.shape == (598 if query_string else 600, len(negatives_by_term))
    for term, genes in negatives_by_term.items():
        positives = {
            gene["id"] for gene in client.get(f"/api/toy/{term}/positives").json()["positives"]
        }
        assert set(matrix.index[matrix[term] == -1]) == {gene["id"] for gene in genes}
        assert set(matrix.index[matrix[term] == 1]) == positives & set(matrix.index)


def test_consistent_matrix_propagates_negatives_to_descendants(client):
    unpropagated, consistent = (
        load_matrix_frame(download_file(client, f"npz?consistent={flag}", "n=20"))
        for flag in ("false", "true")
    )
    assert ((unpropagated == 1) == (consistent == 1)).all(axis=None)
    assert np.count_nonzero(consistent == -1) > np.count_nonzero(unpropagated == -1)
    for term in unpropagated:
        parents = [parent["id"] for parent in client.get(f"/api/toy/{term}").json()["parents"]]
        assert (
            (consistent[term] == -1)
            == ((unpropagated[term] == -1) | (consistent[parents] == -1).any(axis=1))
        ).all()


def test_api_cli_and_python_export_the_same_file(client, db, sqlite_url, tmp_path):
    terms = [RNA_BINDING, "GO:0000002"]  # the second is not stored
    api_content = gzip.decompress(
        client.post(
            "/download/worm/snob.tsv.gz", json={"terms": terms, "n": 9, "layout": "wide"}
        ).content
    )
    assert api_content.count(b"\n") == 2
    (tmp_path / "terms.csv").write_text(f"term,name\n{terms[0]},RNA binding\n{terms[1]},\n")
    for terms_argument in (",".join(terms), tmp_path / "terms.csv"):
        arguments = [
            "export",
            "worm",
            "--method",
            "snob",
            "--layout",
            "wide",
            "-n",
            9,
            "--terms",
            terms_argument,
        ]
        assert run_nogo(*arguments, url=sqlite_url).stdout_bytes == api_content
    db.export("worm", tmp_path / "a.tsv.gz", "snob", 9, layout="wide", terms=terms)
    assert gzip.decompress((tmp_path / "a.tsv.gz").read_bytes()) == api_content
    assert json.loads((tmp_path / "a.tsv.gz.json").read_text())["release"] == "2019-01-14"


def test_interrupted_export_preserves_the_existing_file(tmp_path):
    def iter_chunks():
        yield b"term\trank\n"
        raise NotFoundError("dropped")

    target = tmp_path / "negatives.tsv"
    target.write_text("old")
    with pytest.raises(NotFoundError):
        save_chunks(iter_chunks(), target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(InputError, match="Cannot write"):
        save_chunks([b""], tmp_path / "absent/negatives.tsv")


def test_download_name_and_provenance_reflect_the_options(client):
    urls = [
        f"/download/toy/snob.{suffix}&{options}"
        for suffix in ("tsv.gz?layout=long", "tsv.gz?layout=gmt", "npz?", "npz?consistent=true")
        for options in ("n=5", "n=6", "n=5&branch=MF", "n=5&branch=CC", "n=5&known_in_branch=true",
                       "n=5&exclude=gene1", "n=5&exclude=gene2", "n=5&max_risk=0.5")
    ]  # fmt: skip
    file_names = {client.head(url).headers["content-disposition"] for url in urls}
    assert len(file_names) == len(urls)
    content = client.get("/download/toy/snob.tsv.gz?n=5&branch=MF&known_in_branch=true").content
    provenance = json.loads(content.split(b"\n")[1])
    assert (provenance["n"], provenance["branch"], provenance["known_in_branch"]) == (5, "MF", True)
