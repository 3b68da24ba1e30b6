"""Lists as people bring them, against the demo's human genes and their names."""

import gzip
import json
import random

import numpy as np
import pandas as pd
import pytest

from helpers import FULL_DATA_DIRECTORY, INPUTS_DIRECTORY, make_workbook, needs_full_data
from nogo import InputError, connect, from_files
from nogo.build.bundled_files import get_bundled_files
from nogo.resolution.genes.index import NEEDS_FULL_MATCH, load_gene_index
from nogo.resolution.genes.matching import RESOLVED_STATUSES, match_cell, match_plain_names
from nogo.resolution.genes.spelling import COMMON_WORDS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FILES = get_bundled_files("human", 2019)
SYMBOLS = "TP53 MDM2 BRCA1"


@pytest.fixture(scope="module")
def human(human_url):
    with connect(human_url) as db:
        yield db.dataset("human")


@pytest.fixture(scope="module")
def human_without_names():
    return from_files(FILES.ontology, FILES.annotations)


def resolve_set(dataset, text, column="symbol", **options):
    text = text.replace(">>", "\t") if isinstance(text, str) else text
    return set(dataset.resolve(text, **options)[column].dropna())


@pytest.mark.parametrize(
    "path",
    sorted(
        path
        for path in INPUTS_DIRECTORY.glob("list-*/*")
        if path.suffix != ".json" and "paper" not in path.parent.name
    ),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_sample_files_give_expected_genes(human, path):
    expected = json.loads(path.with_name("expected.json").read_text())["matched"]
    assert sorted(resolve_set(human, path, "id")) == expected


@pytest.mark.parametrize("start", ["E", "en", "ENS", "7"])
def test_a_search_gives_every_symbol_before_any_id(human, start):
    symbols = human._releases[0].genes.symbols
    expected = {symbol for symbol in symbols if symbol.lower().startswith(start.lower())}
    assert expected <= set(human.genes(start, limit=len(expected) + 20)["symbol"])
    assert set(human.genes(start, limit=20)["symbol"][5 : len(expected)]) <= expected


LISTS = [
    ("TF\nTP53\nMDM2\nBRCA1\n", f"TF {SYMBOLS}"),
    ("TP53, MDM2, BRCA1,\nEGFR, KRAS, MYC,\nTNF\n", f"{SYMBOLS} EGFR KRAS MYC TNF"),
    ("TP53 MDM2 BRCA1\nEGFR KRAS MYC\n", f"{SYMBOLS} EGFR KRAS MYC"),
    ("TP53,F\nMDM2,P\nBRCA1,F\n", SYMBOLS),
    ("TP53\n=1+1\n-1\nF\nMDM2\nBRCA1\n", SYMBOLS),
    ("My favourite genes\nTP53\nMDM2\nBRCA1\n", SYMBOLS),
    ("IL6, TNF, CXCL8, IL1B, CCL2 and TGDS.", "IL6 TNF CXCL8 IL1B CCL2 TGDS"),
    ("IL\u20116; TNF-\u03b1; IL-1\u03b2; IFN-gamma; TGF-\u03b21; IL-21", "IL6 TNF IL1B IFNG TGFB1 IL21"),
    ("BRCA1/2, SMAD2/3/4, CDKN2A/B, HLA-A/B", "BRCA1 BRCA2 SMAD2 SMAD3 SMAD4 CDKN2A CDKN2B HLA-A HLA-B"),
    ("\u201cTP53\u201d, \u2018MDM2\u2019 or [BRCA1]\xb2", SYMBOLS),
    ("CDK1\xb2, NKX2\u20131", "CDK1 NKX2-1"),
    ("TP53 MDM2 BRCA1 SET WAS TF", f"{SYMBOLS} SET WAS TF"),
    ("TP53\nmdm2\nBrca1\nTF\nmyc\n", f"{SYMBOLS} TF MYC"),
    ("Up\nTP53\nMDM2\n\nDown\nBRCA1\nup\n", SYMBOLS),
    ("1. TP53\n2. MDM2\n3. BRCA1\n", SYMBOLS),
    ("- TP53\n- MDM2\n\u2022 BRCA1\n", SYMBOLS),
    ('[1] "TP53"  "MDM2"\n[3] "BRCA1"\n', SYMBOLS),
    ("[1] 7157 4193\n[3]  672\n", SYMBOLS),
    ('[\n  "TP53",\n  "MDM2",\n  "BRCA1"\n]', SYMBOLS),
    ("c(7157, 4193, 672)", SYMBOLS),
    ("| Gene | logFC |\n|---|---|\n| TP53 | 2 |\n| MDM2 | 12 |\n| BRCA1 | 9 |\n", SYMBOLS),
    ("sp|P04637|P53_HUMAN\nsp|Q00987-2|MDM2_HUMAN;sp|P38398|BRCA1_HUMAN\n", SYMBOLS),
    ("Protein IDs\nA0A0X0DEM1;P04637\nA0A0X0DEM2;Q00987\nA0A0X0DEM3;P38398\n", SYMBOLS),
    ("Protein IDs>>Peptides>>Score\nP04637;P04637-2>>12;9>>3.5\nQ00987>>2>>1\nP38398>>9>>2\n", SYMBOLS),
    ("7157\n4193.0\nGeneID:672\n", SYMBOLS),
    ("9804", "TOMM20"),
    ("ENSG00000141510.17 9606.ENSG00000135679 Ensembl:ENSG00000012048", SYMBOLS),
    ("SEPTIN2, MARCHF1, H2AX", "SEPT2 MARCH1 H2AFX"),
    ("TP53 pp MDM2\nBRCA1 pd TP53\n", SYMBOLS),
    ("TP53>>pp>>MDM2>>BRCA1\n", SYMBOLS),
    ("protein1 protein2 combined_score\nTP53 MDM2 999\nTP53 BRCA1 672\n", SYMBOLS),
    ("source,target\n7157,4193\n7157,672\n", SYMBOLS),
    ("baseMean>>stat>>padj\nTP53>>1.5>>2>>0.1\nMDM2>>2.5>>9>>NA\nBRCA1>>1.5>>12>>0.3\n", SYMBOLS),
    ("gene,C2,C3,C5\nTP53,1,2,9\nMDM2,12,9,2\nBRCA1,2,2,10\n", SYMBOLS),
    ("gene,cluster\nTP53,C2\nMDM2,C3\nBRCA1,C5\n", SYMBOLS),
    ('"","x"\n"1","TP53"\n"2","MDM2"\n"3","BRCA1"\n', SYMBOLS),
    ('"","x"\n"1",7157\n"2",4193\n"3",672\n', SYMBOLS),
    (",entrez,count\n2,7157,9\n9,4193,12\n12,672,2\n", SYMBOLS),
    ("7157>>1.5\n4193>>2\n672>>-3\n", SYMBOLS),
    ("Gene>>Nearest gene>>Aliases\nTP53>>WRAP53>>P53\nMDM2>>CPM>>HDM2\nBRCA1>>NBR1>>RNF53\n", SYMBOLS),
    ("HALLMARK_SET>>https://example.org/set>>TP53>>MDM2>>BRCA1", SYMBOLS),
    ("CFB/C3/C5, FGA/F2, HLA.A", "CFB C3 C5 FGA F2 HLA-A"),
    ("Category>>Count>>Genes\nBP>>2>>7157, 4193\nBP>>2>>672, 7157\n", SYMBOLS),
    ("TP53,12\nMDM2,9,x\nBRCA1,2\n", SYMBOLS),
    ("TP53, 12\nMDM2\nBRCA1, 9\n", SYMBOLS),
    ("".join(gene + ">>12>>9" * 40 + "\n" for gene in SYMBOLS.split()), SYMBOLS),
    ("TP53>>CD4 T\nMDM2>>CD8 T\nBRCA1>>CD14 Mono\n", SYMBOLS),
    (">set1\nTP53\nMDM2\nBRCA1\n", SYMBOLS),
    pytest.param(make_workbook("Hits\n\nEntrez\tfold\n7157\t2\n4193\t9\n672\t12"), SYMBOLS, id="xlsx"),
    pytest.param(gzip.compress(b"TP53\rMDM2\rBRCA1"), SYMBOLS, id="gzip"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "symbols"), LISTS)
def test_only_unambiguous_names_are_matched(human, text, symbols):
    assert resolve_set(human, text) == set(symbols.split())


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("TP53\nwas\nset\nMDM2", "WAS SET"),
        ("TP53, BCR-ABL1, anti-TNF", "BCR ABL1 TNF"),
        ("TP53, 4193", "MDM2"),
        ("TP53\n2-Sep\n", "SEPT2"),
    ],
)
def test_uncertain_matches_are_never_negatives(human, text, symbols):
    frame, possible = human.negatives_for(text, "snob", "all"), set(symbols.split())
    assert not possible & {*frame["symbol"], *resolve_set(human, text)}
    assert possible <= {gene["symbol"] for gene in frame.attrs["withheld"]}
    assert not possible & set(human.negatives("GO:0004984", "snob", "all", exclude=text)["symbol"])


def test_a_table_ranks_as_its_clean_list_does(human):
    table = (INPUTS_DIRECTORY / "list-deseq2-foreign-ids/ensembl.csv").read_text()
    clean, same = (human.negatives_for(text, "snob", "all") for text in (SYMBOLS, table))
    assert clean.equals(same)


@pytest.mark.parametrize(
    "text",
    [
        INPUTS_DIRECTORY / "list-from-a-paper/input.txt",
        "We found that TP53 was up\nand that MDM2 was down in 12 of 672 samples.",
        "TP53 - tumor protein p53\nMDM2 - binds TP73 in the nucleus\n",
        "TNF receptor associated factor 1\nTP53\n",
    ],
)
def test_a_sentence_is_refused(human, text):
    with pytest.raises(InputError, match="Give a list"):
        human.negatives_for(text, "snob")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Gene,Other\nTP53,EGFR\nMDM2,KRAS\nBRCA1,MYC\n", "Gene"),
        ("7157,1956\n4193,3845\n672,4609\n", 1),
        ("TP53\tEGFR\nMDM2\tKRAS\nBRCA1\tMYC\n", 1),
        ("TF\tTarget\nEGFR\tTP53\nKRAS\tMDM2\nMYC\tBRCA1\n", "Target"),
        ("id,gene\n2,TP53\n9,MDM2\n12,BRCA1\n", "gene"),
        (",mine\n2,TP53\n9,MDM2\n12,BRCA1\n", "mine"),
        ("1\tTP53\n2\tMDM2\n3\tBRCA1\n", "names:2"),
    ],
)
def test_an_ambiguous_table_is_refused_until_an_option_selects(human, text, column):
    with pytest.raises(InputError, match=r"(?s)--gene-column.*column 2.*: "):
        human.resolve(text)
    assert resolve_set(human, text, gene_column=column) == set(SYMBOLS.split())
    with pytest.raises(InputError, match="no column 'absent'"):
        human.resolve(text, gene_column="absent")


def test_each_table_of_a_query_can_have_its_own_column(human):
    table = "TP53\tEGFR\nMDM2\tKRAS\n"
    assert len(resolve_set(human, table, gene_column=[1, 2])) == 4
    columns = ["genes:1-", "exclude:2"]
    frame = human.negatives(
        "GO:0004984", "snob", "all", genes=table, exclude=table, gene_column=columns
    )
    assert set(frame["symbol"]) == {"TP53", "MDM2"}


def test_numbers_take_the_prefix_that_their_heading_states(human):
    with pytest.raises(InputError, match="HGNC ids"):
        human.resolve("hgnc_id\n7157\n4193\n")
    with pytest.raises(InputError, match="HGNC ids"):
        human.check("hgnc_id,term\n7157,GO:0003677\n")


def test_lists_may_mix_numpy_and_plain_types(human):
    names = [np.str_("TP53"), np.int64(4193), np.float64(672), np.bytes_(b"ALB"), np.nan, "HBB"]
    symbols = human.resolve(names)["symbol"].fillna("").tolist()
    assert symbols == ["TP53", "MDM2", "BRCA1", "ALB", "", "HBB"]
    scores = [np.float32(0.5), 1, np.int64(0), 0.25, 0.5, np.float64(0.5)]
    rows = [(name, np.str_("GO:0004984"), score) for name, score in zip(names, scores, strict=True)]
    plain = [(s, "GO:0004984", float(score)) for s, score in zip(symbols, scores, strict=True)]
    assert human.rescore(rows)["score"].equals(human.rescore(plain)["score"])


def test_ids_with_thousands_separators_are_refused(human):
    with pytest.raises(InputError, match=r"'7,157'.* in column 1"):
        human.resolve("entrez\tlogFC\n7,157\t1.5\n672\t2.5\n")


def test_data_frame_column_can_be_selected(human):
    frame = pd.DataFrame({"id": [1, 2, 9], "hit": [7157, None, 672]})
    resolved = human.resolve(frame, gene_column="hit")
    assert resolved["symbol"].fillna("").tolist() == ["TP53", "", "BRCA1"]


def test_a_list_gets_a_row_for_each_item(human):
    names = [
        "TF",
        " tp53",
        "",
        None,
        "nothing",
        "TP53",
        "CDK4/6",
        "2-Sep",
        "P04637;A0A0X0DEM1",
        672,
    ]
    resolved = human.resolve(names)
    assert list(resolved) == ["input", "id", "symbol", "status"]
    assert resolved["input"].tolist() == [str(name or "") for name in names]
    assert " ".join(resolved["symbol"].fillna(resolved["status"])) == (
        "TF TP53 unknown unknown unknown TP53 ambiguous date TP53 BRCA1"
    )
    assert human.negatives_for(["TF", "TP53"], "snob").attrs["matched"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            INPUTS_DIRECTORY / "list-deseq2-foreign-ids/ensembl.csv",
            "Ensembl gene ids, which this release",
        ),
        (
            INPUTS_DIRECTORY / "list-deseq2-foreign-ids/entrez.csv",
            "Entrez gene ids, which this release",
        ),
        ("9804\n7157\n", "Entrez gene ids"),
        ("".join(f"ENSG{n:011}\n" for n in range(30)) + "TP53\n", "Only 1 .*Ensembl gene ids"),
    ],
)
def test_low_match_rate_is_rejected(human_without_names, text, message):
    with pytest.raises(InputError, match=message):
        human_without_names.negatives_for(text, "snob")
    for option in ("genes", "exclude"):
        with pytest.raises(InputError, match=message):
            human_without_names.negatives("GO:0003723", "snob", **{option: text})


def test_counts_beside_foreign_ids_are_not_entrez_ids(human):
    table = "".join(f"ENSMUSG{n:011}\t{n}\n" for n in (2, 9, 12, 672))
    with pytest.raises(InputError, match="Ensembl gene ids, perhaps of another species"):
        human.negatives_for(table, "snob")


def test_a_terms_genes_are_not_offered_for_it(human):
    negatives = human.negatives_for(SYMBOLS, "snob", "all", term="GO:0005886")
    assert not set(negatives["id"]) & set(human.positives("GO:0005886")["id"])
    assert len(negatives) == negatives.attrs["total"]


def test_names_change_no_gene_and_no_ranking(human, human_without_names):
    with_names, without_names = (
        dataset.negatives("GO:0003723", "snob", "all") for dataset in (human, human_without_names)
    )
    assert with_names.equals(without_names)
    for column in ("id", "symbol"):
        assert human.resolve(with_names[column])["id"].equals(
            human_without_names.resolve(with_names[column])["id"]
        )


def test_match_plain_names_agrees_with_match_cell(human):
    index = load_gene_index(human._releases[0])
    indexed_names = random.Random(0).sample(sorted(index.iter_names()), 20_000)
    names = [
        *indexed_names,
        *map(str.upper, indexed_names),
        *(f"{name}.2" for name in indexed_names),
        *COMMON_WORDS,
        "43710",
    ]
    for name, gene in zip(names, match_plain_names(index, names), strict=True):
        if gene != NEEDS_FULL_MATCH:
            ((_, status, genes, _),) = match_cell(index, name)
            assert (genes[0] if status in RESOLVED_STATUSES else status) == (
                gene if gene >= 0 else "unknown"
            )


@needs_full_data
@pytest.mark.parametrize("column", ["GeneID", "Symbol", "dbXrefs"])
def test_coding_genes_resolve_by_each_id_type(human, human_without_names, column):
    """They are the genes that NCBI's accessions or symbols find without any table of names."""
    table = pd.read_csv(
        FULL_DATA_DIRECTORY / "ids/human.gene_info.gz", sep="\t", keep_default_na=False
    )
    table = table.query("type_of_gene == 'protein-coding'")
    accessions = pd.read_csv(FULL_DATA_DIRECTORY / "ids/human-uniprot.tsv.gz", sep="\t")["uniprot"]
    coding = resolve_set(
        human_without_names, [*accessions.str.split("|").explode(), *table["Symbol"]], "id"
    )
    resolved = resolve_set(human, table[column].astype(str).str.split("|").explode(), "id")
    assert len(coding) > 18_000
    assert len(resolved & coding) > 0.99 * len(coding)
