import io

import pandas as pd
import pytest

from helpers import RNA_BINDING
from nogo.methods import METHODS

TERM_URL = f"/api/worm/{RNA_BINDING}"


def get_ids(genes):
    return [gene["id"] for gene in genes]


def test_negatives_response_has_metadata_and_500_ranks(client):
    result = client.get(f"{TERM_URL}/snob").json()
    assert result["term"] == {"id": RNA_BINDING, "name": "RNA binding", "branch": "MF"}
    assert (result["organism"], result["release"], result["method"]) == (
        "worm",
        "2019-01-14",
        "snob",
    )
    assert result["positives"] + result["total"] == 13_885
    assert [gene["rank"] for gene in result["negatives"]] == list(range(1, 501))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("term", [RNA_BINDING, "GO:0000002"], ids=["stored", "unstored"])
def test_full_ranking_has_every_candidate_in_score_order(client, term, method):
    url = f"/api/worm/{term}"
    ranking = client.get(f"{url}/{method}?n=all").json()["negatives"]
    positives = get_ids(client.get(f"{url}/positives").json()["positives"])
    assert len({*get_ids(ranking), *positives}) == len(ranking) + len(positives) == 13_885
    assert [gene["score"] for gene in ranking] == sorted(gene["score"] for gene in ranking)
    assert client.get(f"{url}/{method}?n=7").json()["negatives"] == ranking[:7]
    assert client.get(f"{url}/{method}?n={10**30}").json()["negatives"] == ranking
    assert get_ids(client.get(f"{url}/{method}/likely?n=5").json()["likely"]) == get_ids(
        ranking[:-6:-1]
    )


def test_json_tsv_and_list_formats_have_the_same_genes(client):
    genes = client.get(f"{TERM_URL}/rocchio?n=50").json()["negatives"]
    table = pd.read_csv(
        io.StringIO(client.get(f"{TERM_URL}/rocchio?n=50&format=tsv").text), sep="\t"
    )
    assert table.equals(pd.DataFrame(genes)[["rank", "id", "symbol", "score"]])
    assert client.get(f"{TERM_URL}/rocchio?n=50&format=list&ids=id").text.split() == get_ids(genes)
    assert client.get(f"{TERM_URL}/rocchio?n=50&format=list").text.split() == list(table["symbol"])


@pytest.mark.parametrize(
    "path",
    ["WORM/go:0003723/SNOB", "6239/GO_0003723/snob", "worm/GO:0044822/snob?format=json&n="],
)
def test_equivalent_urls_return_the_same_response(client, path):
    assert client.get(f"/api/{path}").content == client.get(f"{TERM_URL}/snob").content


def test_default_method_is_the_ensemble(client):
    assert client.get(f"{TERM_URL}/default").json()["method"] == "ensemble"


@pytest.mark.parametrize(
    ("url", "status", "expected_message"),
    [
        ("/api/fish", 404, "Choose from toy, worm"),
        ("/api/worm?release=1999-01-01", 404, "Choose from 2019-01-14"),
        (f"{TERM_URL}/best", 404, "Choose from ensemble, snob, rocchio, netl"),
        ("/api/worm/GO:0009507/snob", 404, "(chloroplast) is a GO term, but no worm gene has it"),
        ("/api/worm/GO:0008150", 404, "root"),
        ("/api/worm/GO:0000005", 404, "GO:0042254 (ribosome biogenesis)"),
        ("/api/worm/GO:7777777", 404, "not in ontology 2019-01-27"),
        ("/api/worm/kinase", 404, "not a GO id"),
        ("/api/worm/genes/nobody%00", 404, "has no gene"),
        (f"{TERM_URL}/snob?n=0", 422, "whole number"),
        (f"{TERM_URL}/snob?n=-5", 422, "whole number"),
        (f"{TERM_URL}/snob?format=xml", 422, "one of json, tsv, list, got 'xml'"),
        (f"{TERM_URL}/snob?max_errors=inf", 422, "finite"),
        (f"{TERM_URL}/snob?genes=nobody", 422, "Nothing in `genes`"),
        ("/api/worm/terms?branch=XX", 422, "BP, MF, CC"),
        (f"{TERM_URL}/snob?known-in-branch=true", 422, "'known-in-branch' is not an option here"),
        (f"{TERM_URL}/snob/errors?budget=1", 422, "Choose from release, "),
        (f"{TERM_URL}/snob?evidence=EXP", 422, "'evidence' is not an option here"),
        (f"{TERM_URL}/snob?version=", 422, "'version' is not an option here"),
        (f"{TERM_URL}/snob?method=netl", 422, "'method' is not an option here"),
        (f"{TERM_URL}/positives?top=3", 422, "'top' is not an option here"),
        ("/api/organisms?top=3", 422, "'top' is not an option here"),
        ("/download/worm/snob.npz?layout=wide", 422, "'layout' is not an option here"),
        (f"{TERM_URL}/snob?genes=", 422, "Nothing in `genes`"),
        ("/download/worm/snob.tsv.gz?terms=", 422, "`terms` has no GO id"),
        ("/api/a/b/c/d/e", 404, "/docs"),
        ("/download/worm/snob.tsv.gz?layout=tall", 422, "one of long, wide, gmt, got 'tall'"),
    ],
)
def test_error_response_has_status_and_actionable_message(client, url, status, expected_message):
    response = client.get(url)
    error = response.json()["error"]
    assert response.status_code == error["status"] == status
    assert expected_message in error["message"]


def test_pages_ignore_blank_and_unknown_parameters(client):
    url = f"/worm/{RNA_BINDING}"
    assert client.get(f"{url}?genes=&n=&utm_source=mail").text == client.get(url).text


def test_page_error_is_escaped_html(client):
    response = client.get("/worm/<b>")
    assert (response.status_code, response.headers["content-type"]) == (
        404,
        "text/html; charset=utf-8",
    )
    assert "&lt;b&gt;&#39; is not a GO id" in response.text


@pytest.mark.parametrize(
    "query",
    ["rna bind", "RNA binding", "rna bindng", "rna bnid", "GO:0003723", "poly(A) RNA binding",
     "GO 0003723", "GO:3723", "RNA binding (GO:0003723)", "RNAbinding", "RNA binding protein"],
)  # fmt: skip
def test_term_search_ranks_the_intended_term_first(client, query):
    assert (
        client.get("/api/worm/terms", params={"q": query}).json()["terms"][0]["id"] == RNA_BINDING
    )


@pytest.mark.parametrize(
    ("query", "expected_name"),
    [("β-catenin binding", "beta-catenin binding"), ("NF-κB", "NF-kappaB")],
)
def test_term_search_transliterates_greek_letters(client, query, expected_name):
    assert (
        expected_name
        in client.get("/api/worm/terms", params={"q": query}).json()["terms"][0]["name"]
    )


def test_term_search_filters_and_paginates(client):
    def search_terms(**params):
        return client.get("/api/worm/terms", params=params).json()

    filtered_terms = search_terms(branch="cc", min_positives=10, max_positives=12, limit=1000)[
        "terms"
    ]
    assert {(term["branch"], term["positives"]) for term in filtered_terms} == {
        ("CC", 10),
        ("CC", 11),
        ("CC", 12),
    }
    assert (
        search_terms(q="", branch="", limit=3, offset=2)["terms"]
        == search_terms(limit="")["terms"][2:5]
    )
    assert search_terms(parent="GO:0003674")["terms"][0]["name"] == "binding"
    assert search_terms(parent=RNA_BINDING)["terms"] == client.get(TERM_URL).json()["children"]
    assert search_terms(q="zzzzzzzz")["total"] == 0


def test_validation_curves_and_max_errors_are_consistent(client):
    curves = client.get(f"{TERM_URL}/validation").json()
    assert list(curves["errors"]) == [*METHODS, "random"]
    assert {round(10_162 * percent / 100) for percent in (0.1, 5, 20)} < set(curves["sizes"])
    for errors in curves["errors"].values():
        assert (errors[0], errors[-1], sorted(errors)) == (0, curves["gained"], errors)

    list_size = client.get(f"{TERM_URL}/snob/errors?max_errors=2").json()["n"]
    at_limit, above_limit = (
        client.get(f"{TERM_URL}/snob/errors?n={size}").json() for size in (list_size, list_size + 5)
    )
    assert (
        at_limit["low"]
        <= at_limit["expected"]
        <= 2
        < above_limit["expected"]
        <= above_limit["high"]
    )
    assert len(client.get(f"{TERM_URL}/snob?max_errors=2").json()["negatives"]) == list_size


def test_gene_record_matches_the_rankings(client):
    ranked_gene = client.get(f"{TERM_URL}/snob?n=9000").json()["negatives"][-1]
    gene = client.get(
        f"/api/worm/genes/{ranked_gene['id'].split(':')[1].lower()}?term={RNA_BINDING}"
    ).json()
    assert len(gene["terms"]) == ranked_gene["terms"]
    assert gene["standing"]["ranks"]["snob"]["rank"] == 9000
    mean_probability = pd.DataFrame(gene["standing"]["snob_terms"])["probability"].mean()
    assert mean_probability == pytest.approx(ranked_gene["score"], rel=0.005)
    safest_term = gene["safest_for"][0]
    assert (
        client.get(f"/api/worm/{safest_term['id']}/default?n={safest_term['rank']}").json()[
            "negatives"
        ][-1]["id"]
        == ranked_gene["id"]
    )


def test_profile_detects_a_narrow_list(client):
    genes = pd.DataFrame(client.get(f"{TERM_URL}/snob?n=2000").json()["negatives"])
    profile = client.get(f"{TERM_URL}/snob/profile?n=2000").json()
    assert profile["largest_tie"]["genes"] == genes.value_counts(["score", "terms"]).max()
    assert [term["name"] for term in profile["largest_tie"]["known_only_as"]] == [
        "integral component of membrane"
    ]
    assert profile["unknown_in_branch"] == (~genes["known_in_branch"]).sum()
    assert profile["narrow"]
    assert not client.get(f"{TERM_URL}/snob/profile?n=all").json()["narrow"]


def test_cors_and_cache_control_headers(client):
    response = client.get(f"{TERM_URL}/snob", headers={"Origin": "https://lab.example"})
    assert response.headers["content-encoding"] == "gzip"
    assert response.headers["access-control-allow-origin"] == "*"
    assert "no-cache" in response.headers["cache-control"]
    assert "no-cache" in client.get(f"{TERM_URL}/snob?release=2019-01-14").headers["cache-control"]
    assert "immutable" in client.get("/static/plotly.min.js?v=1").headers["cache-control"]


@pytest.mark.parametrize("path", ["default?n=all", "default?format=tsv", "training-set"])
def test_gzip_response_decodes_to_the_uncompressed_body(client, path):
    url = f"/api/worm/{RNA_BINDING}/{path}"
    uncompressed, compressed = (
        client.get(url, headers={"Accept-Encoding": coding}) for coding in ("br", "gzip")
    )
    assert "content-encoding" not in uncompressed.headers
    assert "Accept-Encoding" in uncompressed.headers["vary"]
    assert compressed.content == uncompressed.content
    assert int(compressed.headers["content-length"]) == compressed.num_bytes_downloaded
    assert compressed.num_bytes_downloaded < len(uncompressed.content) / 2
