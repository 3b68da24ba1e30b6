"""Tables of genes and terms, in the layouts of the tools that write them."""

import json
import re

import pytest

from helpers import INPUTS_DIRECTORY, MINI_ONTOLOGY, get_genes_by_term, make_workbook, run_nogo
from nogo import InputError, from_files
from nogo.evaluate.votes import read_term_list
from nogo.go.obo import read_ontology
from nogo.go.snapshot import Snapshot, read_snapshot
from nogo.tables.schema import ColumnOptions

EXPECTED = {
    path.parent: json.loads(path.read_text()) for path in INPUTS_DIRECTORY.glob("*/expected.json")
}
EXPECTED_POSITIVES = {"GO:9900005": ["G1", "G2"], "GO:9900011": ["G2", "G3"]}


def read_table(tmp_path, content, name="table", genes=(), terms=()) -> Snapshot:
    """In the text, A and B stand for two GO ids, and > for a tab."""
    if isinstance(content, str):
        content = re.sub(r"\bA\b", "GO:9900005", re.sub(r"\bB\b", "GO:9900011", content))
        content = content.replace(">", "\t").encode()
    (tmp_path / name).write_bytes(content)
    return read_snapshot(MINI_ONTOLOGY, tmp_path / name, columns=ColumnOptions(genes, terms))


@pytest.mark.parametrize(
    "directory", [f for f in sorted(EXPECTED) if "positives" in EXPECTED[f]], ids=lambda f: f.name
)
def test_sample_files_give_expected_genes(directory):
    (path,) = (path for path in directory.iterdir() if path.name != "expected.json")
    assert get_genes_by_term(read_snapshot(MINI_ONTOLOGY, path)) == EXPECTED[directory]["positives"]


def test_slim_obo_is_read_as_term_list():
    directory, ontology = INPUTS_DIRECTORY / "slim-obo-as-term-list", read_ontology(MINI_ONTOLOGY)
    mask, _ = read_term_list(directory / "broad.obo", "broad", ontology, ColumnOptions())
    assert [t for t, m in zip(ontology.ids, mask, strict=True) if m] == EXPECTED[directory]["terms"]


LAYOUTS = {
    "eggNOG-mapper": "## emapper\n#query>seed_ortholog>evalue>Description>Preferred_name>GOs>EC\n"
    "G0>1.X0>1e-5>->->->-\nG1>1.X1>1e-50>a kinase>KIN1>A>-\nG2>1.X2>2e-9>->->A,B>1.1.1.1\n"
    "G3>1.X3>0.0>a cutter>CUT1>B>-\n## 4 queries scanned\n",
    "InterProScan": "".join(
        f"{gene}>{'0A' * 16}>300>{tool}>{hit}>a domain>1>99>1.2E-9>T>01-02-2024>IPR000001>x y>{go}>-\n"
        for gene, tool, hit, go in [
            ("G1", "Pfam", "PF00001", "A(InterPro)"),
            ("G1", "SMART", "SM00001", "-"),
            ("G2", "Gene3D", "G3DSA:1.10", "A(InterPro)|B(PANTHER)"),
            ("G3", "CDD", "cd001", "B"),
        ]
    ),
    "Trinotate": "#gene_id>transcript_id>sprot_Top_BLASTX_hit>gene_ontology_BLASTX>gene_ontology_Pfam\n"
    "G1>G1_i1>X_HUMAN^X^Q:1-9>A^biological_process^guarding>.\nG1>G1_i2>.>.>.\n"
    "G2>G2_i1>.>.>A^biological_process^guarding`B^molecular_function^cutting\nG3>G3_i1>.>B^x^y>.\n",
    "clusterProfiler by R": 'ID>Description>GeneRatio>geneID>Count\nA>A>guarding>2/3>G1/G2>2\n'
    "B>B>cutting>2/3>G2/G3>2\n",
    "clusterProfiler GSEA": "ID,Description,setSize,NES,leading_edge,core_enrichment\n"
    'A,guarding,12,1.5,"tags=50%, list=1%",G1/G2\nB,cutting,30,2.5,"tags=9%, list=2%",G2/G3\n',
    "DAVID": "Category>Term>Count>%>PValue>Genes>List Total\n"
    "GOTERM_BP_DIRECT>A~guarding>2>1.5>0.1>G1, G2>9\nGOTERM_MF_DIRECT>B~cutting>2>1.5>0.1>G2, G3>9\n",
    "Enrichr": "Term>Overlap>P-value>Genes\nguarding (A)>2/40>0.1>G1;G2\ncutting (B)>2/9>0.2>G2;G3\n",
    "BiNGO": "GO-ID>p-value>x>Description>Genes in test set\n9900005>0.1>2>guarding>G1|G2\n"
    "9900011>0.2>2>cutting it>G2|G3\n",
    "goatools": "# GO>NS>enrichment>name>ratio_in_study>study_count>study_items\n"
    "..A>BP>e>guarding>2/3>2>G1, G2\nB>MF>e>cutting>2/3>2>G2, G3\n",
    "ShinyGO": "FDR,nGenes,Pathway Genes,Pathway,Genes\n0.1,2,40,A guarding, G1 G2\n"
    "0.2,2,50,B cutting, G2 G3\n",
    "Python's lists": "term,genes\nA,\"['G1', 'G2']\"\nB,\"['G2', 'G3']\"\n",
    "R's vectors": 'term>genes\nA>c("G1", "G2")\nB>c("G2", "G3")\n',
    "g:Profiler's categories": "source,term_id,intersections\nGO:BP,A,\"G1,G2\"\nGO:MF,B,\"G2,G3\"\n",
    "several genes first": "G1/G2>A\nG2|G3>B\nG3>B\n",
    "Affymetrix": "Probe>Gene Symbol>GO\n1_at>G1 /// G2>A\n2_at>G2 /// G3>B\n3_at>--->-\n",
    "spaces and commas": "A G1,G2\nB G2,G3\n",
    "Enrichr's GMT": "guarding (A)>>G1,1.0>G2,1.0>\ncutting (B)>>G2,1.0>G3,1.0>\n",
    "EnrichmentMap's GMT": "GUARDING%GOBP%A>guarding it>G1>G2\nCUT%GOMF%B>cutting>G2>G3>\n",
    "GMT with addresses": "A>http://example.org/A>G1>G2\nB>http://example.org/B>G2>G3\n",
    "GMT by name": "GOBP_GUARDING>http://example.org/A>G1>G2\nGOMF_CUT>http://example.org/B>G2>G3\n",
    "GMT without descriptions": "A>na>G1>G2\nB>na>G2>G3\n",
    "BioMart": "Gene stable ID,Transcript stable ID,Strand,GO term accession,GO term name\n"
    "G1,T1,1,A,guarding\nG2,T2,-1,A,guarding\nG2,T3,-1,B,cutting\nG3,T4,1,B,cutting\nG4,T5,1,,\n",
    "Blast2GO's .annot": "G1>A>a kinase\nG1>EC:1.1.1.1\nG2>A>a cutter\nG2>B\nG3>B>other\n",
    "words for labels": "G1,A,positive\nG2,A,positive\nG3,A,negative\nG2,B,positive\nG3,B,positive\n",
    "marks without a header": "G1>A>1\nG2>A>1\nG3>A>-1\nG1>B>0\nG2>B>1\nG3>B>1\n",
    "a label that denies": "gene,go,negated\nG1,A,\nG2,A,no\nG3,A,yes\nG2,B,\nG3,B,\n",
    "true and false": "gene;term;is_positive\nG1;A;TRUE\nG2;A;TRUE\nG3;A;FALSE\nG2;B;True\nG3;B;1\n",
    "a term's label": "gene,term,label\nG1,A,guarding\nG2,A,guarding\nG2,B,cutting\nG3,B,cutting\n",
    "negative terms": "gene>positive_terms>negative_terms\nG1>A>B\nG2>A;B>\nG3>B>A\n",
    "a late column": "gene>BP>MF\n" + "G1>A>none\n" * 3000 + "G2>A>B\nG3>none>B\n",
    "a late first term": "".join(f"X{n}>\n" for n in range(150_000)) + "G1>A\nG2>A, B\nG3>B\n",
    "a late quote": "gene,note,go\n" + f"G1,{'x' * 900},A\n" * 10_000 + 'G2,"a,\nb","A,B"\nG3,,B\n',
    "a late negative": "gene,term,label\n" + "G1,A,1\n" * 3000 + "G3,A,0\nG2,A,1\nG2,B,1\nG3,B,1\n",
    "several bare ids": "gene>GO terms\nG1>9900005\nG2>9900005,9900011\nG3>9900011\n",
    "Metascape": "Category,GO,Description,PARENT_GO,LogP,Hits\nGO Biological Processes,A,to guard,19_B x y,-3,G1|G2\n"
    "GO Molecular Functions,B,to cut,19_A x y,-2,G2|G3\n",
    "DAVID's table": "ID>Gene Name>GOTERM_BP\nG1>tumor protein (X)>A~x,\nG2>ring finger (Y)>A~x,B~y,\nG3>zinc finger>B~y,\n",
    "lines in a cell": 'term,genes\nA,"G1\nG2"\nB,"G2\nG3"\n',
    "clusters": "Cluster>ID>Genes\nup>A>G1 G2\ndown>A>G1\nup>B>G2 G3\n",
    "Python's tuples": "term>genes\nA>('G1', 'G2')\nB>('G2', 'G3')\n",
    "a symbol that is a word": "gene_id>symbol>go\nG1>not>A\nG2>wg>A,B\nG3>dpp>B\n",
    "other kinds of term": "protein>term\nG1>A\nG2>A\nG2>B\nG3>B\n" + "G1>KW-0001\nG2>IPR000001\n" * 200,
    "ToppFun": "Category>ID>Genes\n" + "GO: Biological Process>A>G1,G2\nGO: Molecular Function>B>G2,G3\n" * 200,
    "ids joined to names": "GO:9900005_guarding>na>G1>G2\nGO:9900011_cutting>na>G2>G3\n",
    "an aspect headed class": "gene>GO>class\nG1>A>F\nG2>A,B>F\nG3>B>F\n",
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tool_layouts_give_same_positives(tmp_path, layout):
    assert get_genes_by_term(read_table(tmp_path, LAYOUTS[layout])) == EXPECTED_POSITIVES


@pytest.mark.parametrize(
    "encode", [make_workbook, lambda text: text.encode("utf-16")], ids=["xlsx", "16"]
)
def test_excel_formats_are_read(tmp_path, encode):
    text = "My genes\n\nGene\tGO\nG1\tGO:9900005\nG2\tGO:9900005, GO:9900011\nG3\tGO:9900011\n"
    assert get_genes_by_term(read_table(tmp_path, encode(text))) == EXPECTED_POSITIVES


def test_numeric_first_column_is_read_as_genes(tmp_path):
    positives = get_genes_by_term(
        read_table(tmp_path, "7157>A>nucleus\n4193>A>cytoplasm\n672>B>to cut\n")
    )
    assert positives == {"GO:9900005": ["4193", "7157"], "GO:9900011": ["672"]}


def test_gmt_is_detected_by_suffix(tmp_path):
    assert (
        get_genes_by_term(read_table(tmp_path, "A>guarding>G1>G2\nB>cutting>G2>G3\n", "a.gmt"))
        == EXPECTED_POSITIVES
    )
    with pytest.raises(InputError, match="genes in column 2 too"):
        read_table(tmp_path, "A>G1>G2\nB>G2>G3\n", "bare.gmt")


@pytest.mark.parametrize(
    ("names", "genes"),
    [
        ("TR1|c0_g1 TR2|c0_g1", "TR1|c0_g1 TR2|c0_g1"),
        ("TR1|c0_g1 TR2|c0_g1 plain", "TR1|c0_g1 TR2|c0_g1 plain"),
        ("transcript/1 transcript/2", "transcript/1 transcript/2"),
        ("sp|P1|A_X tr|Q1|B_X", "sp|P1|A_X tr|Q1|B_X"),
        ("ARG5,6 DUR1,2", "ARG5,6 DUR1,2"),
        ("7157 672", "672 7157"),
        ("T07C4.8 T07C4.9", "T07C4.8 T07C4.9"),
        ("Os01t0100100-01 Os01t0100100-02", "Os01g0100100"),
        ("LOC_Os01g01010.1 LOC_Os01g01010.2", "LOC_Os01g01010"),
        ("Zm00001eb000010_T001 Zm00001eb000010_P002", "Zm00001eb000010"),
        ("Glyma.01G000100.1.p ATCG00020.1", "ATCG00020 Glyma.01G000100"),
    ],
)
def test_gene_ids_are_split_and_collapsed(tmp_path, names, genes):
    snapshot = read_table(
        tmp_path, "".join(f"{name}\tGO:9900005\n" for name in names.split()).encode()
    )
    assert get_genes_by_term(snapshot) == {"GO:9900005": genes.split()}


@pytest.mark.parametrize(
    ("content", "message", "genes", "terms"),
    [
        ("term>up>down\nA>G1,G2>X1\nB>G2,G3>X2\n", "no column of genes", ["up"], []),
        ("A>guarding>G1>G2\nB>cutting>G2>G3\n", "no column of genes", ["3-"], []),
        (
            "gene,go,ok\nG1,A,1\nG2,A,0\nG2,B,1\nG3,B,1\n",
            "head that column `label`",
            ["gene"],
            ["go"],
        ),
        ("12>G1>A\n7>G2>A,B\n12>G3>B\n", "no column of genes", ["2"], []),
        ("chr1>G1>A\nchr1>G2>A,B\nchr2>G3>B\n", "no column of genes", ["2"], []),
        ("seq>Accession>GO\nG1>P1>A\nG2>P1>A,B\nG3>P2>B\n", "matches to the proteins", ["seq"], []),
        (
            "gene,go,effect\nG1,A,positive\nG2,A B,negative\nG3,B,positive\n",
            "`label`",
            ["1"],
            ["2"],
        ),
        ("query>Entry>GO\nG1>P1>A\nG2>P1>A,B\nG3>P2>B\n", "several columns", ["query"], []),
        ("seq>Entry>GO\nG1>P1>A\nG2>P1>A,B\nG3>P2>B\n", "matches to the proteins", ["seq"], []),
        ("gene>what\nG1>9900005\nG2>9900005 9900011\nG3>9900011\n", "--term-column", [], ["what"]),
        ("GO>Genes>Members\nA>2>G1,G2\nB>12>G2,G3\n", "several columns", ["Members"], []),
        ("GO>genes\nA>G1>G2\nB>G2>G3\nB>G2\n", "after its last heading", ["2-"], []),
        ("G1>A>ECO:1\nG2>A,B>GO:9900021\nG3>B>ECO:2\n", "with/from", [], ["2"]),
        ("0,G1,A\n1,G2,A\n2,G2,B\n3,G3,B\n", "no column of genes", ["annotations:2"], []),
    ],
)
def test_an_ambiguous_table_is_refused_until_an_option_selects(
    tmp_path, content, message, genes, terms
):
    with pytest.raises(InputError, match=f"(?s){message}.*column 1.*: "):
        read_table(tmp_path, content)
    assert (
        get_genes_by_term(read_table(tmp_path, content, genes=genes, terms=terms))
        == EXPECTED_POSITIVES
    )


@pytest.mark.parametrize(
    "content",
    [
        "term>Count>pvalue\nA>12>0.1\nB>7>0.2\n",
        "A>12\nB>7\n",
        "A>RNA binding\nB>nucleus\nA>plasma membrane\n",
        "ID>Description>GeneRatio>significant\nA>to guard>2/3>TRUE\nB>to cut>1/3>FALSE\n",
        "term>G1>G2\nA>1>0\nB>0>1\n",
        "query>term_id>term_size\nquery_1>A>12\nquery_1>B>7\n",
        "go>genes\nA>1\nA>0\nB>1\n",
    ],
)
def test_counts_and_flags_are_never_genes(tmp_path, content):
    with pytest.raises(InputError, match="--gene-column"):
        read_table(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        "# gene name term\nG1 X1 A\nG2 X2 A\nG2 X2 B\nG3 X3 B\n",
        "gene>pos_terms>neg_terms\nG1>A>B\nG2>A,B>\nG3>B>A\n",
    ],
)
def test_headings_select_the_positives(tmp_path, content):
    assert get_genes_by_term(read_table(tmp_path, content)) == EXPECTED_POSITIVES


def test_gene_option_alone_does_not_ignore_labels(tmp_path):
    with pytest.raises(InputError, match=r"marks in column 3.*--term-column"):
        read_table(tmp_path, "gene,term,target\nG1,A,1\nG2,A,0\n", genes=["1"])


def test_every_go_id_is_used_or_reported(tmp_path):
    content = "# made for B\ngene>BP>MF>parents\nG1>A>B>A B\n#G9>A\nG2>A>>B\n"
    report = read_table(tmp_path, content, terms=["BP"]).report
    assert {cause: record.row_count for cause, record in report.excluded.items()} == {
        "GO ids above the table": 1,
        "GO ids in a comment": 1,
        "GO ids outside the selected columns of terms": 4,
    }
    assert report.row_count == 8
    assert "column 4 (parents), whose heading" in "".join(
        read_table(tmp_path, content).report.format_lines()
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(make_workbook("G1\tGO:9900005", "G2\tGO:9900005"), "2 sheets", id="sheets"),
        ('gene,go\nG1,"A\nG2,A\n', "stray quote in line 2"),
        pytest.param(
            ",".join(f"G{n}" for n in range(8000)) + ">" + "A," * 8000 + "\n", "too many", id="huge"
        ),
    ],
)
def test_invalid_tables_are_rejected(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_table(tmp_path, content)


def test_column_options_in_cli_and_python(tmp_path, url):
    path = tmp_path / "a.tsv"
    path.write_text("term\tup\tdown\nGO:9900005\tG1\tX1\nGO:9900011\tG2\tX2\n")
    build = [
        "build",
        "own",
        "--ontology",
        MINI_ONTOLOGY,
        "--annotations",
        path,
        "--methods",
        "snob",
    ]
    assert "column 3 (down): X1 | X2" in run_nogo(*build, url=url, status=1).stderr
    assert "no column 'mid'" in run_nogo(*build, "--gene-column", "mid", url=url, status=1).stderr
    run_nogo(*build, "--gene-column", "down", "--term-column", 1, url=url)
    assert run_nogo("negatives", "own", "GO:9900005", "--format", "list", url=url).stdout == "X2\n"
    assert "releases drop" in run_nogo(*build, "--gene-column", "up", url=url, status=1).stderr
    dataset = from_files(MINI_ONTOLOGY, path, gene_column=["up", 3], term_column="term")
    assert dataset.positives("GO:9900005")["id"].tolist() == ["G1", "X1"]


def test_exported_gmt_is_read_with_warning(db, small, tmp_path):
    path = db.export("toy", tmp_path / "sets", "snob", 5, terms=["GO:9000149"], layout="gmt")
    with pytest.warns(UserWarning, match="described as negatives"):
        reloaded = from_files(small[0].ontology, path)
    symbols = db.negatives("toy", "GO:9000149", "snob", 5)["symbol"]
    assert set(reloaded.positives("GO:9000149")["id"]) == set(symbols)
