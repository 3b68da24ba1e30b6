"""The `check` and `rescore` queries, on user-supplied pairs."""

import gzip
import json
import multiprocessing
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest

from helpers import RNA_BINDING, make_workbook, run_nogo
from nogo import InputError
from nogo.tables import text_files

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NUCLEUS = "GO:0005634"
ROWS = [("gld-1", RNA_BINDING, 0.4), ("ced-9", RNA_BINDING, 0.25), ("zzz", RNA_BINDING, 0.5),
        ("ced-9", "GO:0009507", 0.125), ("F33H1.3", "GO:0003676", 1.0)]  # fmt: skip


def format_rows(row_template, header=""):
    return header + "".join(
        row_template.format(*row, number=index) + "\n" for index, row in enumerate(ROWS)
    )


def test_verdicts_follow_the_ranking(db):
    ranked = db.negatives("worm", RNA_BINDING, n="all")
    positives = db.positives("worm", RNA_BINDING)
    genes, candidate_count = [*ranked["id"], *positives["id"]], len(ranked)
    checked = db.check("worm", [(gene, RNA_BINDING) for gene in genes])
    assert checked["input"].tolist() == genes
    assert (
        checked["risk"][:candidate_count].equals(ranked["risk"])
        and checked["risk"][candidate_count:].isna().all()
    )
    curated_negatives = {gene["id"] for gene in db.term("worm", RNA_BINDING)["curated_negatives"]}
    assert set(checked["id"][checked["verdict"] == "curated NOT"]) == curated_negatives - {
        *positives["id"]
    }
    verdicts = checked["verdict"][checked["verdict"] != "curated NOT"]
    run_starts = verdicts[verdicts != verdicts.shift()]
    assert run_starts.to_dict() == {
        0: "safe",
        candidate_count // 2: "uncertain",
        np.ceil(0.95 * candidate_count): "likely",
        candidate_count: "annotated positive",
    }


def test_unresolved_pairs_keep_their_rows(worm):
    pairs = [("zzz", RNA_BINDING), ("ced-9", "GO:0009507"), ("ced-9", "GO:1"), (None, None)]
    with pytest.warns(UserWarning, match="4 of 4 pairs"):
        verdicts = worm.check(pairs)["verdict"].tolist()
    assert verdicts == ["unknown gene", "absent term", "unknown term", "unknown gene"]


def test_rescore_scales_scores_by_risk(worm):
    curated_negatives = [gene["id"] for gene in worm.term(RNA_BINDING)["curated_negatives"]]
    assert (
        worm.rescore([(gene, RNA_BINDING, 0.2) for gene in curated_negatives])["score"].min() == 0.2
    )
    ranked = worm.negatives(RNA_BINDING, n="all", exclude=curated_negatives)
    new_scores = worm.rescore([(gene, RNA_BINDING, 0.2) for gene in ranked["id"]])["score"]
    assert new_scores.is_monotonic_increasing and new_scores.between(0, 1, "neither").all()
    assert (new_scores[ranked["risk"] < 1] < 0.2).all() and (
        new_scores[ranked["risk"] > 1] > 0.2
    ).all()
    rescored = worm.rescore(
        [(ranked["id"][9000], RNA_BINDING, score) for score in (0, 0.01, 0.5, 0.99, 1)]
    )
    risk = ranked["risk"][9000]
    assert rescored["score"].tolist() == pytest.approx(
        [score * risk**0.5 for score in (0, 0.01, 0.5, 0.99, 1)], rel=0.01
    )
    low_weight_result = worm.rescore([(ranked["id"][9000], RNA_BINDING, 1)], risk_weight=0.3)
    assert low_weight_result["score"][0] == pytest.approx(risk**0.3, rel=0.01)
    mixed_result = worm.rescore(ROWS)
    assert mixed_result["score"][[0, 2, 3]].tolist() == [1, 0.5, 0.125]
    assert mixed_result.attrs["passed_through"] == 2


@pytest.mark.parametrize(
    "source",
    [
        format_rows("{}\t{}\t{}"),
        format_rows("{} {} {}", "AUTHOR me\nMODEL 1\nKEYWORDS sequence alignment, homolog.\n")
        + "END\n",
        format_rows("{},{},{}", "protein,go_id,prob\n").replace("\n", "\r\n"),
        format_rows("{number},{},{},{}", ",0,1,2\n"),
        format_rows('"{number}","{}","{}",{}', '"","gene","term","score"\n'),
        format_rows("{2};{1};{0}", "My predictions\n\nscore;term;gene\n").replace("0.", "0,"),
        format_rows("{1}\t{0}\t7\t{2}", "# made today\nterm\tgene\thits\tscore\n"),
        make_workbook(format_rows("{}\t{}\t{}")),
        gzip.compress(format_rows("{}\t{}\t{}").encode("utf-8-sig"), mtime=0),
        format_rows("gld-1\tGO:0005488\t{}\t{}\t{}", "homolog\tparent\tgene\tterm\tscore\n"),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=["protein", "y", "y_prob"]).set_index("protein"),
        [dict(zip(("gene", "term", "score"), row, strict=True)) for row in ROWS],
    ],
    ids=range(13),
)
def test_every_input_layout_gives_the_same_result(worm, source, tmp_path):
    sources = [source]
    if isinstance(source, str | bytes):
        sources.append(path := tmp_path / "pairs")
        path.write_bytes(source.encode() if isinstance(source, str) else source)
    for variant in sources:
        assert worm.rescore(variant).equals(worm.rescore(ROWS))
        assert worm.check(variant).equals(worm.check(ROWS))


def test_check_reads_the_long_export_layout(worm, tmp_path):
    checked = worm.check(worm.export(tmp_path / "a.tsv", n=400, terms=[RNA_BINDING]))
    assert checked.attrs["verdicts"] == {"safe": 400}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (format_rows("{}\t{}\t{}") + f"ced-9\t{RNA_BINDING}\t-2.3\n", "Row 6 .* '-2.3'"),
        (format_rows("{}\t{}\t{}") + f"ced-9\t{RNA_BINDING}\tnan\n", "Row 6 .* 'nan'"),
        (format_rows("{}\t{}\t{}") + f"ced-9\t{RNA_BINDING}\n", "Row 6"),
        (format_rows("{}\t{}\t{}") + f"ced-9 {RNA_BINDING}\t0.5\n", "Row 6 .* tabs and spaces"),
        (format_rows("{}\t{}"), "no column of scores"),
        ("ced-9\tfoo\t0.3\n", "no GO id"),
        (f"ENSG00000141510\t{RNA_BINDING}\t0.3\n", "Ensembl gene ids"),
        ("", "a gene and a GO id"),
    ],
)
def test_invalid_table_error_names_the_cause(worm, text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        worm.rescore(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (format_rows("{}\t{}\t1\t{}"), {"score_column": 4}),
        (format_rows("{}\t{}\tF\t{}"), {"score_column": 4}),
        (format_rows("{}\t{}\t{}", "gene\tterm\tp-value\n"), {"score_column": "p-value"}),
        (format_rows("{}\t{}\t{}\tGO:0005488"), {"term_column": 2}),
        (
            format_rows("{}\tgld-1\t{}\t{}", "query\tprotein\tterm\tscore\n"),
            {"gene_column": "query"},
        ),
    ],
    ids=range(5),
)
def test_ambiguous_table_requires_a_column_option(worm, client, sqlite_url, text, options):
    ((option, value),), expected = options.items(), worm.rescore(ROWS)
    flag = f"--{option.replace('_', '-')}"
    with pytest.raises(InputError, match=f"(?s){flag} .*column 1.*: gld-1"):
        worm.rescore(text)
    assert worm.rescore(text, **options).equals(expected)
    api_result = client.post("/api/worm/rescore", params=options, content=text).json()
    assert api_result["predictions"] == expected.to_dict("records")
    result = run_nogo(
        "rescore", "worm", "-", flag, value, "--format", "json", stdin=text, url=sqlite_url
    )
    assert json.loads(result.stdout) == api_result | {"read": ANY} and "rows: 5" in result.stderr


def test_rescore_handles_matrix_and_term_list_layouts(worm, sqlite_url):
    pairs = [(gene, term, 0.25) for gene in ("gld-1", "ced-9") for term in (RNA_BINDING, NUCLEUS)]
    scores = worm.rescore(pairs)["score"].tolist()
    matrix = f"gene,{RNA_BINDING},note,{NUCLEUS}\ngld-1,0.25,x,0.25\nced-9,0.25,y,0.25\n"
    lines = run_nogo("rescore", "worm", "-", stdin=matrix, url=sqlite_url).stdout.splitlines()
    assert lines[1:] == ["gld-1\t{}\tx\t{}".format(*scores), "ced-9\t{}\ty\t{}".format(*scores[2:])]
    term_lists = "".join(
        f"{gene}\t{RNA_BINDING};{NUCLEUS}\t0.25\tx\n" for gene in ("gld-1", "ced-9")
    )
    lines = run_nogo("rescore", "worm", "-", stdin=term_lists, url=sqlite_url).stdout.splitlines()
    assert lines == [
        f"{gene}\t{term}\t{score}\tx" for (gene, term, _), score in zip(pairs, scores, strict=True)
    ]


@pytest.mark.parametrize("delimiter", ["\t", " "])
def test_rescore_preserves_the_non_data_lines_of_a_cafa_submission(
    db, client, sqlite_url, delimiter
):
    descriptions = [
        delimiter.join(["ced-9", "Text", "0.30", description])
        for description in (f'"Binds" RNA ({RNA_BINDING}),  as', '"open quote', "=cmd")
    ]
    preamble = ["AUTHOR me", "MODEL 1", "KEYWORDS sequence alignment, homolog.", descriptions[0]]
    rows = format_rows("{} {} {}").replace(" ", delimiter).splitlines()
    text = "\n".join([*preamble, *rows, *descriptions[1:], "END"])
    result = run_nogo("rescore", "worm", "-", stdin=text, url=sqlite_url)
    scores = db.rescore("worm", ROWS)["score"]
    rows = [f"{gene}\t{term}\t{score}" for (gene, term, _), score in zip(ROWS, scores, strict=True)]
    formula = descriptions[2].replace("\t=", "\t'=")
    assert result.stdout.splitlines() == [*preamble, *rows, descriptions[1], formula, "END"]
    assert "2 of 5 pairs" in result.stderr and "not rows: 7" in result.stderr
    response = client.post("/api/worm/rescore?format=tsv", content=text)
    assert response.text == result.stdout and "2 of 5 pairs" in response.headers["NoGO-Unmatched"]
    api_result = client.post("/api/worm/rescore", json={"predictions": ROWS}).json()
    assert [row["score"] for row in api_result["predictions"]] == scores.tolist()
    checked = client.post("/api/worm/check?format=tsv", files={"pairs": ("a.tsv", text)})
    assert checked.text == run_nogo("check", "worm", "-", stdin=text, url=sqlite_url).stdout


def test_output_is_independent_of_batch_size_and_a_late_error_leaves_no_file(
    sqlite_url, tmp_path, monkeypatch
):
    (path := tmp_path / "a.tsv").write_text(format_rows("{}\t{}\t{}") * 300)
    expected = run_nogo("rescore", "worm", path, url=sqlite_url).stdout
    monkeypatch.setattr(text_files.iter_chunks, "__defaults__", (500,))
    assert run_nogo("rescore", "worm", path, url=sqlite_url).stdout == expected
    path.write_text(path.read_text() + f"ced-9\t{RNA_BINDING}\t7\n")
    result = run_nogo("rescore", "worm", path, "-o", tmp_path / "b.tsv", url=sqlite_url, status=1)
    assert "Row 1501" in result.stderr and list(tmp_path.iterdir()) == [path]


def _run_pair_queries(worm):
    return worm.rescore(ROWS), worm.check(ROWS), worm.labels(["ced-9"], [RNA_BINDING]).target


@pytest.mark.slow
def test_forked_worker_returns_the_same_results(worm):
    expected = _run_pair_queries(worm)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        scores, verdicts, target = pool.apply_async(_run_pair_queries, [worm]).get(120)
    assert scores.equals(expected[0]) and verdicts.equals(expected[1]) and target == expected[2]


def test_gene_command_prints_a_short_verdict(worm, sqlite_url):
    ranked = worm.negatives(RNA_BINDING, n="all")["id"]
    for gene, expected_text in (
        (ranked.iloc[0], "is a safe negative for “RNA binding”"),
        (ranked.iloc[-1], "never label it negative"),
        ("gld-1", "is never a negative"),
    ):
        text = run_nogo("gene", "worm", gene, "--term", RNA_BINDING, url=sqlite_url).stdout
        assert expected_text in text and len(text.splitlines()) < 12


def test_every_row_after_a_header_is_a_pair(worm):
    checked = worm.check(f"gene\tterm\nced-9\t\nunc-22\tRNA binding\ngld-1\t{RNA_BINDING}\n")
    assert checked["verdict"].tolist() == ["unknown term", "unknown term", "annotated positive"]
