"""Small files that each show a fault of some other GO tool."""

import json

import polars as pl
import pytest

from helpers import CASES_DIRECTORY, MINI_ONTOLOGY, get_genes_by_term
from nogo.errors import InputError
from nogo.go.snapshot import read_snapshot
from nogo.validation.holdout import compare_releases

# A file, its taxa, and what the report must mention.
READABLE = [
    ("alt-id/input.gaf", "any", ["GO:9900092"]),
    ("broken-taxon/input.gaf", "any", ["line 4: NCBITaxon:"]),
    ("date-refreshed/new.gaf", "any", []),
    ("dual-taxon/input.gaf", [6239], ["other taxa"]),
    ("extra-cafa-terms/cafa5.tsv", None, []),
    ("extra-cafa-terms/cafa6.tsv", None, []),
    ("extra-qualifier-column/input.gaf", "any", ["line 3"]),
    ("gaf22-relations/input.gaf", "any", []),
    ("gene2go/gene2go", [559292], ["NOT"]),
    ("isoform-in-column-2/input.gaf", "any", ["ranked as one"]),
    ("not-as-positive/input.gaf", "any", ["NOT", "ND"]),
    (
        "obsolete-terms/input.gaf",
        "any",
        ["GO:9900082, consider GO:9900001 or GO:9900005", "GO:9900083"],
    ),
    ("one-gene-two-ids/input.gaf", "any", []),
    ("part-of-ignored/input.gaf", "any", []),
    ("term-not-in-ontology/input.gaf", "any", ["2 rows", "GO:9900077", "2026-01-01"]),
    ("version-fallback/v10.gaf", "any", ["NOT"]),
    ("version-fallback/v21.gaf", "any", ["NOT"]),
    ("version-fallback/future.gaf", "any", ["9.0"]),
]


@pytest.mark.parametrize(("name", "taxa", "mentions"), READABLE)
def test_valid_files_give_expected_annotations(name, taxa, mentions):
    snapshot = read_snapshot(MINI_ONTOLOGY, CASES_DIRECTORY / name, taxa)
    expected = json.loads((CASES_DIRECTORY / name).with_name("expected.json").read_text())
    assert get_genes_by_term(snapshot) == expected["positives"]
    not_annotations = {}
    for gene, term in zip(*snapshot.build_direct_matrix(pl.col("negated")).nonzero(), strict=True):
        not_annotations.setdefault(snapshot.ontology.ids[term], []).append(
            snapshot.genes["id"][int(gene)]
        )
    assert {term: sorted(genes) for term, genes in not_annotations.items()} == expected[
        "direct_not"
    ]
    report = "\n".join(snapshot.report.format_lines())
    assert all(mention in report for mention in mentions), report
    assert mentions or not report.removeprefix(f"read {snapshot.report.columns}")


@pytest.mark.parametrize(
    ("ontology", "annotations", "taxa", "message"),
    [
        (
            "cycle-in-go-basic/cycle.obo",
            "alt-id/input.gaf",
            None,
            "cycle through GO:9900001, GO:9900002",
        ),
        (
            "not-an-ontology/empty.obo",
            "alt-id/input.gaf",
            None,
            "empty.obo holds no ontology terms",
        ),
        (
            "not-an-ontology/page.obo",
            "alt-id/input.gaf",
            None,
            "no ontology terms. It looks like a web page",
        ),
        ("mini.obo", "truncated-file/cut.gaf", None, "cut.gaf is incomplete.*line 4"),
        ("mini.obo", "truncated-file/cut.gaf.gz", None, "cut.gaf.gz is incomplete"),
        ("mini.obo", "gpad/v11.gpad", None, "is GPAD.*GAF of the same release"),
        ("mini.obo", "gpad/v20.gpad", None, "is GPAD.*GAF of the same release"),
        ("mini.obo", "gene2go/gene2go", [4932], "559292.*9606"),
        ("mini.obo", "gene2go/gene2go", None, "mixes 2 taxa: 559292.*9606.*--taxon"),
        ("mini.obo", "mini.obo", None, "is an ontology"),
    ],
)
def test_invalid_files_are_rejected(ontology, annotations, taxa, message):
    with pytest.raises(InputError, match=message):
        read_snapshot(CASES_DIRECTORY / ontology, CASES_DIRECTORY / annotations, taxa)


def test_a_missing_last_newline_is_no_truncation():
    snapshot = read_snapshot(MINI_ONTOLOGY, CASES_DIRECTORY / "truncated-file/whole-no-newline.gaf")
    assert get_genes_by_term(snapshot)["GO:9900005"] == ["DEMO:G2"]


def test_a_filter_counts_unreadable_taxa():
    snapshot = read_snapshot(MINI_ONTOLOGY, CASES_DIRECTORY / "broken-taxon/input.gaf", [6239])
    assert snapshot.genes["id"].sort().to_list() == ["DEMO:G1", "DEMO:G2"]
    assert snapshot.report.unusable["unreadable taxon"].row_count == 1


def test_gains_come_from_comparing_releases_not_from_dates():
    old, new = (
        read_snapshot(MINI_ONTOLOGY, CASES_DIRECTORY / f"date-refreshed/{age}.gaf")
        for age in ("old", "new")
    )
    gained = get_genes_by_term(old, compare_releases(old, new).gained)
    assert gained == {"GO:9900011": ["DEMO:G3"], "GO:9900012": ["DEMO:G3"]}
