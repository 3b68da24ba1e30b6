"""Tables whose header, index or cells could shift or drop a query's rows."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from helpers import make_workbook
from nogo import InputError, connect
from nogo.resolution.readers.orthologs import SCHEMA as ORTHOLOG_SCHEMA
from nogo.tables.columns import select_columns
from nogo.tables.schema import ColumnOptions
from nogo.tables.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GENES, ENTREZ_IDS, COUNTS = ["TP53", "ALB", "HBB"], [7157, 213, 3043], [393, 609, 147]
RNA, ATP, DNA = TERMS = ["GO:0003723", "GO:0005524", "GO:0003677"]
PAIRS = [("TP53", RNA), ("TP53", ATP), ("ALB", ATP)]
MEMBERS = ["HBB", "HBD", "ACTB", "ACTG1", "HRAS", "KRAS"]
GROUP_ROWS = [(gene, index // 2) for index, gene in enumerate(MEMBERS)]


@pytest.fixture(scope="module")
def human(human_url):
    with connect(human_url) as db:
        yield db.dataset("human")


def read_with_options(read, source, options):
    """Assert that `source` is refused without `options`, if there are any, and read it."""
    if options:
        with pytest.raises(InputError, match="|".join(options)):
            read(source)
    return read(source, **options)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("0\nTP53\nALB\nHBB\n", {}),
        ("0\n7157\n213\n3043\n", {}),
        (json.dumps(GENES, indent=2), {}),
        ("TP53 (7157)\nALB (213)\nHBB (3043)\n", {}),
        ("prot,split\nTP53,train\nALB,train\nHBB,test\n", {"gene_column": "prot"}),
        ("prot_id\nTP53\nALB\nHBB\n", {"gene_column": "prot_id"}),
        ("12,TP53\n25,ALB\n60,HBB\n", {"gene_column": 2}),
        ("  393 TP53\n  609 ALB\n  147 HBB\n", {"gene_column": 2}),
        (pd.Series(ENTREZ_IDS), {}),
        (pd.Series(GENES, index=COUNTS, name="anything"), {}),
        (pd.Series(COUNTS, index=GENES, name="length"), {"gene_column": "index"}),
        (pd.DataFrame({0: COUNTS}, index=ENTREZ_IDS), {"gene_column": "index"}),
    ],
)
def test_gene_list_has_a_row_for_each_gene(human, source, options):
    def read(genes, **options):
        return human.labels(genes, [RNA], **options).genes["symbol"].tolist()

    assert read_with_options(read, source, options) == GENES


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gene\nTP53\n\nALB\n", "blank line"),
        pytest.param(make_workbook("gene\nTP53\n\nALB"), "blank line", id="xlsx"),
        (pd.Series([11998, 399], name="hgnc_id"), "HGNC ids"),
        (pl.LazyFrame({"gene": GENES}), "got LazyFrame"),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.filterwarnings("ignore::polars.exceptions.PerformanceWarning")
def test_ambiguous_gene_list_is_refused(human, source, message):
    with pytest.raises(InputError, match=message):
        human.labels(source, [RNA])


@pytest.mark.parametrize("text", ["gene\nTP53\nNA\nALB\n", "7157\n0\n213\n"])
def test_missing_gene_keeps_its_row(human, text):
    assert human.labels(text, [RNA]).genes["symbol"].fillna("").tolist() == ["TP53", "", "ALB"]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("\n".join(["0", *TERMS]), {}),
        ("\n".join(['"x"', *TERMS]), {}),
        (json.dumps(TERMS, indent=2), {}),
        ("\n".join(["functions", *TERMS]), {"term_column": "functions"}),
        (f"MF,BP\n{RNA},{ATP}\n{DNA},\n", {"term_column": [1, 2]}),
    ],
)
def test_term_list_has_a_column_for_each_term(human, source, options):
    def read(terms, **options):
        return human.labels(GENES, terms, **options).terms["id"].tolist()

    assert read_with_options(read, source, options) == TERMS


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (f"# gene hit term\nTP53 HBB {RNA}\nTP53 HBB {ATP}\nALB HBB {ATP}\n", {}),
        (f"query,Entry,GO\nTP53,HBB,{RNA}\nTP53,HBB,{ATP}\nALB,HBB,{ATP}\n", {"gene_column": 1}),
        (f"gene,term\nTP53,{RNA},{ATP}\nALB,{ATP}\n", {"term_column": "2-"}),
        (f"{RNA}\tTP53\n{ATP}\tTP53,ALB\n", {}),
        (f"{RNA}\tTP53\n{ATP}\tTP53\tALB\n", {"gene_column": "2-"}),
        (pd.DataFrame({"term": [RNA, ATP, ATP]}, [7157, 7157, 213]), {"gene_column": "index"}),
    ],
)
def test_check_reads_every_pair(human, source, options):
    result = read_with_options(human.check, source, options)
    assert list(zip(result["symbol"], result["term"], strict=True)) == PAIRS


def test_check_refuses_a_further_term_after_the_sample(human):
    text = f"TP53\t{RNA}\n" * 400 + f"ALB\t{RNA}\t{ATP}\n"
    with pytest.raises(InputError, match="several columns of row 401"):
        human.check(text)
    assert len(human.check(text, term_column="2-")) == 402


def test_array_cell_is_not_abbreviated(human):
    terms = np.array([f"GO:{number:07}" for number in range(3700, 4900)])
    assert len(human.check(pd.DataFrame({"gene": ["TP53"], "terms": [terms]}))) == len(terms)


@pytest.mark.parametrize(
    "template",
    [
        "# protein term probability baseline\nALB {} 0.2 0.9\nHBB {} 0.4 0.8\n",
        "# predictions from model v2 with score cutoff\nALB {} 0.2\nHBB {} 0.4\n",
        ",,0\nALB,{},0.2\nHBB,{},0.4\n",
        "level_0,level_1,0\nALB,{},0.2\nHBB,{},0.4\n",
        "protein,{} RNA binding\nALB,0.2\nHBB,0.4\n",
    ],
)
def test_rescore_reads_the_scores(human, template):
    expected = human.rescore([("ALB", RNA, 0.2), ("HBB", RNA, 0.4)])
    assert human.rescore(template.format(RNA, RNA)).equals(expected)


@pytest.mark.parametrize(
    "groups",
    [
        GROUP_ROWS[::-1],
        np.array(GROUP_ROWS),
        "0\n0\n1\n1\n2\n2\n",
        "cluster\na\na\nb\nb\nc\nc\n",
        "cluster,members\n0,HBB|HBD\n1,ACTB/ACTG1\n2,HRAS\n2,KRAS\n",
    ],
)
def test_groups_share_a_fold(human, groups):
    folds = human.labels(MEMBERS, [RNA], groups=groups, folds=3).genes["fold"].tolist()
    assert folds[::2] == folds[1::2] and len(set(folds)) == 3


def test_orthofinder_header_is_recognised():
    text = "Orthogroup\tTribolium_castaneum\tHomo_sapiens\nOG0000001\tbeetle_1\tP04637\n"
    table = Table(text, "orthologs", ORTHOLOG_SCHEMA, ColumnOptions())
    assert select_columns(table)["pair"].indices == [1, 2]
