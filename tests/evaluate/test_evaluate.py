import io

import pandas as pd
import pytest

from helpers import MINI_ONTOLOGY, make_workbook, run_nogo, write_gaf
from nogo.errors import InputError
from nogo.evaluate.votes import read_votes
from nogo.go.obo import read_ontology
from nogo.tables.schema import ColumnOptions


@pytest.fixture
def standard_arguments(tmp_path):
    """2 and 5 are specific, and 1 is broad. x is known only in another branch."""
    genes = {"a": [2], "b": [2, 5], "c": [3], "d": [5], "e": [4], "x": [11]}
    (tmp_path / "specific.txt").write_text("GO:9900002\nGO:9900005\nGO:9900077\n")
    (tmp_path / "broad.txt").write_text("GO:9900001\n")
    return ["--ontology", MINI_ONTOLOGY, "--annotations", write_gaf(tmp_path / "a.gaf", genes),
            "--specific", tmp_path / "specific.txt", "--broad", tmp_path / "broad.txt"]  # fmt: skip


def parse_labelled_pairs(result):
    rows = pd.read_csv(io.StringIO(result.stdout), sep="\t").itertuples(index=False)
    return sorted(("".join(sorted([a, b])), label) for a, b, label in rows)


def test_standard_labels_the_expected_pairs(standard_arguments):
    result = run_nogo("evaluate", "standard", *standard_arguments)
    assert parse_labelled_pairs(result) == [
        ("ab", 1),
        ("ad", -1),
        ("ae", -1),
        ("bd", 1),
        ("be", -1),
        ("cd", -1),
        ("ce", -1),
        ("de", -1),
    ]
    assert "GO:9900077" in result.stderr
    process_result = run_nogo(
        "evaluate", "standard", *standard_arguments, "--process", "GO:9900002"
    )
    assert parse_labelled_pairs(process_result) == [("ab", 1), ("ad", -1), ("ae", -1), ("be", -1)]


@pytest.mark.parametrize("separator", ["\t", ",", " "])
def test_score_writes_precision_recall_tables(standard_arguments, tmp_path, separator):
    rows = [
        "gene1 gene2 score",
        "a b 0.9",
        "b a 0.1",
        "a e 0.8",
        "b d 0.5",
        "c e 0.5",
        "a c 0.7",
        "a nobody 1",
        "a a 1",
    ]
    (tmp_path / "pairs.txt").write_text("\n".join(rows).replace(" ", separator))
    result = run_nogo(
        "evaluate", "score", tmp_path / "pairs.txt", *standard_arguments, "-o", tmp_path
    )
    assert "representative" in result.stdout
    curve = pd.read_csv(tmp_path / "precision-recall.tsv", sep="\t")
    assert curve[["recall", "precision"]].to_numpy().tolist() == [[0.5, 1], [0.5, 0.5], [1, 0.5]]
    assert curve["precision_at_genome_ratio"].iloc[-1] == pytest.approx(
        1 / (1 + 19 * 2 / 6), rel=1e-4
    )
    processes = pd.read_csv(tmp_path / "processes.tsv", sep="\t").set_index("term")
    counts = processes[["positive_pairs", "negative_pairs", "true_positives", "false_positives"]]
    assert counts.T.to_dict("list") == {"GO:9900002": [1, 3, 1, 1], "GO:9900005": [1, 4, 1, 0]}


def test_non_numeric_score_error_names_its_line(standard_arguments, tmp_path):
    (tmp_path / "pairs.txt").write_text("a\tb\t1\na\td\t1,000.5\n")
    assert (
        "Line 2"
        in run_nogo(
            "evaluate",
            "score",
            tmp_path / "pairs.txt",
            *standard_arguments,
            "-o",
            tmp_path,
            status=1,
        ).stderr
    )


def test_quotes_and_column_order_in_pairs(standard_arguments, tmp_path):
    (tmp_path / "pairs.csv").write_text(
        'My pairs,,,\n,Score,source,target\n1,2,"a",b\n2,1,"no, body",b\n'
    )
    result = run_nogo(
        "evaluate", "score", tmp_path / "pairs.csv", *standard_arguments, "-o", tmp_path
    )
    assert "2 rows: 1 name an unknown" in result.stdout
    assert "recall is 50.00%" in result.stdout


@pytest.mark.parametrize(
    "content",
    [
        b"a pp b\nb pd e c\n",
        "Gene A\tGene B\r\na\tb\r\nb\te\r\nb\tc".encode("utf-16"),
        pytest.param(make_workbook("from\tto\n11\t22\n22\te\n22\tc"), id="xlsx"),
        b"11 pp 22\n22 pp e\n22 pp c\n",
        b"id,source,target\n22,a,b\n11,b,e\n7,b,c\n",
        b'"V1" "V2"\n"1" "a" "b"\n"2" "b" "e"\n"3" "b" "c"\n',
    ],
)
def test_pairs_are_read_from_common_file_formats(standard_arguments, tmp_path, content):
    (path := tmp_path / "pairs").write_bytes(content)
    (name_table := tmp_path / "names").write_text("symbol,entrez\na,11\nb,22\n")
    result = run_nogo(
        "evaluate", "score", path, *standard_arguments, "--names", name_table, "-o", tmp_path
    )
    assert "3 rows: 0 name an unknown" in result.stdout
    assert "recall is 50.00%" in result.stdout


def test_the_columns_of_pairs_can_be_selected(standard_arguments, tmp_path):
    (path := tmp_path / "pairs").write_text("x,one,two,r,p\nc,a,b,0.9,0.1\nc,b,e,0.5,0.2\n")
    command = ["evaluate", "score", path, *standard_arguments, "-o", tmp_path]
    assert "--gene-column pairs:" in run_nogo(*command, status=1).stderr
    command += ["--gene-column", "one", "--gene-column", "two"]
    assert "--score-column" in run_nogo(*command, status=1).stderr
    assert "score in column 4 (r)" in run_nogo(*command, "--score-column", "r").stdout


def test_precision_matches_the_published_example():
    output = run_nogo(
        "evaluate",
        "precision",
        "--sensitivity",
        0.9,
        "--specificity",
        0.63,
        "--positives",
        1500,
        "--negatives",
        2000,
    ).stdout
    assert "64.6%" in output
    assert "11.3%" in output


@pytest.mark.parametrize(
    "table",
    [
        "term,name,A,B,C,D,E,F,total,comment\nGO:9900001,moving,1,1,0,0,0,0,2\nGO:9900002,fast,1,0,1,x,,0,3\nGO:9900005,guard,1,1,1,0,0,0,3\n",
        "expert\tterm\n"
        + "".join(
            f"{expert}\tGO:990000{term}\n"
            for term, experts in ((1, "AB"), (2, "ACD"), (5, "ABE"), (4, "F"))
            for expert in experts
        ),
    ],
)
def test_votes_propagate_to_descendants_and_need_two_thirds(tmp_path, table):
    (tmp_path / "votes").write_text(table)
    ontology = read_ontology(MINI_ONTOLOGY)
    is_specific, _ = read_votes(tmp_path / "votes", ontology, None, ColumnOptions())
    assert [
        term for term, is_selected in zip(ontology.ids, is_specific, strict=True) if is_selected
    ] == ["GO:9900002"]


def test_invalid_vote_is_rejected(tmp_path):
    (tmp_path / "votes").write_text(
        "term,A,B\nGO:9900001,1,1\nGO:9900002,1,maybe\nGO:9900005,0,0\n"
    )
    with pytest.raises(InputError, match="'maybe' for GO:9900002"):
        read_votes(tmp_path / "votes", read_ontology(MINI_ONTOLOGY), None, ColumnOptions())
