"""Expected errors do not depend on how many of the genes the holdout covers."""

import re

import pytest
from fastapi.testclient import TestClient

from harness.generate_organism import generate_organism
from harness.measuring import make_file_arguments
from helpers import run_nogo
from nogo import connect
from nogo.build.config import ReleaseFiles
from nogo.web.app import create_app

pytestmark = pytest.mark.slow
# Each maps a gene's index and one of its earlier rows to the text that replaces the row.
EDITS = {
    "complete": lambda gene_index, row: row,
    "tenth": lambda gene_index, row: row if gene_index % 10 == 0 else "",
    "renamed": lambda gene_index, row: row.replace("\tG", "\tX", 1).replace("\tgene", "\tx", 1)
    if gene_index % 5 < 2
    else row,
}  # fmt: skip


@pytest.fixture(scope="module")
def database_url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("coverage")
    url = f"sqlite:///{directory}/nogo.sqlite"
    later, earlier = generate_organism(directory, gene_count=6000, term_count=300)
    rows = earlier.annotations.read_text().splitlines(keepends=True)[2:]
    for name, edit_row in EDITS.items():
        path = directory / f"{name}.gaf"
        path.write_text("".join(edit_row(int(row.split("\t")[1][1:]), row) for row in rows))
        arguments = make_file_arguments(later, ReleaseFiles(earlier.ontology, path))
        run_nogo("build", name, *arguments, "--methods", "snob", "--min-positives", 10**6, url=url)
    return url


@pytest.fixture(scope="module")
def terms(database_url):
    with connect(database_url) as db:
        return db.terms("complete").query("positives >= 100")["id"].tolist()[:40]


@pytest.mark.parametrize(("organism", "coverage"), [("tenth", 0.1), ("renamed", 0.6)])
def test_estimates_match_those_of_a_complete_holdout(database_url, terms, organism, coverage):
    def sum_estimates(name, key, **options):
        return sum(db.expected_errors(name, term, **options)[key] for term in terms)

    with connect(database_url) as db:
        assert db.expected_errors(organism, terms[0])["gene_coverage"] == coverage
        for key, options in (("expected", {"n": 1500}), ("n", {"max_errors": 0.2})):
            expected = sum_estimates("complete", key, **options)
            assert sum_estimates(organism, key, **options) == pytest.approx(expected, rel=0.2)
        assert sum_estimates(organism, "high", n=1500) > sum_estimates("complete", "high", n=1500)


def test_a_page_reads_the_curve_at_the_same_fraction_of_the_ranking(database_url, terms):
    with TestClient(create_app(database_url)) as client:
        page = client.get(f"/tenth/{terms[0]}?n=1500").text
    assert re.findall(r'data-depth="(\d+)"', page) == ["150"]
    assert "covers 10% of today's genes" in page and "Of the 150 genes" in page
