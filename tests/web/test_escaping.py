"""Escaping of markup, quotes and formulas in input files, and display of NOT annotations."""

import gzip
import io
from html import unescape

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from markupsafe import escape

from harness.measuring import make_file_arguments
from helpers import CASES_DIRECTORY, MINI_ONTOLOGY, make_gaf_row, run_nogo, write_gaf
from nogo.build.config import ReleaseFiles
from nogo.web.app import create_app

MARKUP = "<script>'x'</script>"
SYMBOLS = {
    MARKUP: MARKUP,
    "=1+1": "'=1+1",
    "@SUM(A1)": "'@SUM(A1)",
    "-2+x": "'-2+x",
    '"=1;x': '"=1;x',
    "a/b?c#d": "a/b?c#d",
    "'); DROP TABLE parts": "'); DROP TABLE parts",
}


@pytest.fixture
def client(tmp_path):
    url = f"sqlite:///{tmp_path}/nogo.sqlite"
    ontology = tmp_path / "go.obo"
    ontology.write_text(MINI_ONTOLOGY.read_text().replace("name: guarding", f"name: ={MARKUP}"))
    rows = [
        make_gaf_row(f"{symbol}{index}", 11, symbol=symbol) for index, symbol in enumerate(SYMBOLS)
    ]
    rows += [
        make_gaf_row("P", 5, symbol="DUPLICATE"),
        make_gaf_row("N", 11, symbol="DUPLICATE"),
        make_gaf_row("X", 11, symbol="NONE"),
    ]
    run_nogo(
        "build",
        "odd",
        *make_file_arguments(ReleaseFiles(ontology, write_gaf(tmp_path / "a.gaf", rows))),
        "--methods",
        "snob",
        url=url,
    )
    with TestClient(create_app(url)) as client:
        yield client


def test_pages_escape_markup(client):
    genes = client.get("/api/odd/GO:9900005/snob?n=all").json()["negatives"]
    assert {gene["symbol"] for gene in genes} > set(SYMBOLS)
    pages = [
        client.get("/odd/GO:9900005?n=all"),
        client.get("/odd/terms", params={"q": MARKUP}),
        client.post("/odd/custom", data={"positives": f"DEMO:P\n{MARKUP}!"}),
    ]
    for gene in genes:
        url = next(
            part.split('"')[0]
            for part in pages[0].text.split('href="')
            if f">{escape(gene['symbol'])}</a>" in part
        )
        pages.append(client.get(unescape(url)))
    for page in pages:
        assert page.status_code == 200
        assert "<script>" not in page.text
        assert "&lt;script&gt;" in page.text


def test_tables_escape_formulas_and_replace_ambiguous_symbols(client):
    tsv = client.get("/api/odd/GO:9900005/snob?n=all&format=tsv").content
    long_tsv, wide_tsv = (
        gzip.decompress(
            client.get(f"/download/odd/snob.tsv.gz?terms=GO:9900005&layout={layout}").content
        )
        for layout in ("long", "wide")
    )
    training_tsv = client.get("/api/odd/GO:9900005/training-set?format=tsv").content
    for content in (tsv, long_tsv, training_tsv):
        assert set(pd.read_csv(io.BytesIO(content), sep="\t")["symbol"]) == {
            *SYMBOLS.values(),
            "DUPLICATE",
            "NONE",
        }
    # A negative whose symbol equals a positive's, or the padding value NONE, is written by id.
    names = pd.read_csv(io.BytesIO(wide_tsv), sep="\t", header=None).iloc[0, 1:]
    assert set(names) == {*SYMBOLS.values(), "DEMO:N", "DEMO:X"}


def test_not_annotations_propagate_to_descendants_and_contradictions_are_shown(tmp_path):
    url = f"sqlite:///{tmp_path}/nogo.sqlite"
    run_nogo(
        "build",
        "mini",
        *make_file_arguments(
            ReleaseFiles(MINI_ONTOLOGY, CASES_DIRECTORY / "not-as-positive/input.gaf")
        ),
        "--methods",
        "snob",
        url=url,
    )
    with TestClient(create_app(url)) as client:

        def get_contradiction_flags(term):
            return {
                gene["id"]: gene["contradictory"]
                for gene in client.get(f"/api/mini/{term}").json()["curated_negatives"]
            }

        assert get_contradiction_flags("GO:9900011") == {"DEMO:G2": False}
        assert get_contradiction_flags("GO:9900012") == {
            "DEMO:G2": False,
            "DEMO:G3": False,
            "DEMO:G4": True,
        }
        assert "contradictory" in client.get("/mini/GO:9900012").text
        assert "never offered as a negative" in client.get("/mini/genes/G5").text
