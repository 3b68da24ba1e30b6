import bz2
import gzip
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import (
    CASES_DIRECTORY,
    MINI_ONTOLOGY,
    get_genes_by_term,
    make_gaf_row,
    make_workbook,
    write_gaf,
)
from nogo.errors import InputError
from nogo.go.formats.gaf import parse_header_date
from nogo.go.obo import read_ontology
from nogo.go.snapshot import Snapshot, read_snapshot

TABLE = {"GO:9900005": ["a", "b"], "GO:9900011": ["a"]}
GAF = "!gaf-version: 2.2\n" + make_gaf_row("a", 5) + make_gaf_row("a", 11) + make_gaf_row("b", 5)


def read_content(tmp_path, content, **options) -> Snapshot:
    path = tmp_path / "annotations"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_snapshot(MINI_ONTOLOGY, path, **options)


@pytest.mark.parametrize(
    "content",
    [
        "a\tGO:9900005\na\tGO:9900011\nb\tGO:9900005",
        "GO:9900005\ta\nGO:9900011\ta\nGO:9900005\tb\n",
        "a GO:9900005  GO:9900011\nb   GO:9900005\n",
        "a\tGO:9900005;GO:9900011\nb\tGO:9900005\nc\t\n",
        "a\tGO:9900005\tGO:9900011\nb\tGO:9900005\n",
        "a,GO:9900005,GO:9900011\nb,GO:9900005\n",
        "peptide_id\tgo_id\tname_1006\na\tGO:9900005\tguarding\na\tGO:9900011\tcutting activity\n"
        "b\tGO:9900005\tx\n",
        '"","V1","V2"\n"1","a","GO:9900005"\n"5","a","GO:9900011"\n"9","b","GO:9900005"\n',
        '"V1" "V2"\n"1" "a" "GO:9900005"\n"2" "a" "GO:9900011"\n"3" "b" "GO:9900005"\n',
        "GO:9900011\ta\nGO:9900005\ta|b\n",
        "a;b\tGO:9900005\na\tGO:9900011\n",
        "".join(
            f"DB\t{g}\tx\t\tGO:99000{t}\tPMID:1\tIDA\t\tP\n"
            for g, t in [("a", "05"), ("a", 11), ("b", "05")]
        ),
        "ID\tgeneID\nGO:9900005\ta/b\nGO:9900011\ta\n",
        "a GO:9900005,GO:9900011\nb GO:9900005\n",
        "a\tGO:9900005(InterPro)|GO:9900011(PANTHER)\nb\tgo_9900005\n",
        '\ufeffMy genes,\r\n,\r\nGene,GO terms\r\nc,-\r\na,"GO:9900005, GO:9900011"\r\n b , '
        "GO:9900005\r\n,\r\n",
        "sep=;\nGene;GO IDs\na;GO:9900005,GO:9900011\nb;GO:9900005\n",
        '"","gene","go"\n"1","a","GO:9900005"\n"2","a","GO:9900011"\n"3","b","GO:9900005"\n',
        "## mapper\n#query\tseed\tDescription\tGOs\nc\t1\t-\t-\n"
        "a\t2\tkinase\tGO:9900005,GO:9900011\nb\t3\t-\tGO:9900005\n",
        'query\tDescription\tGOs\na\t"big" kinase\tGO:9900005,GO:9900011\nb\t"odd\tGO:9900005\n',
        "Entry\tGene Ontology (GO)\na\tguarding [GO:9900005]; cutting [GO:9900011]\nb\tguarding "
        "[GO:9900005]\n",
        "gene\tterm\tGO term definition\na\tGO:9900005\tsee GO:9900021\na\tGO:9900011\t\n"
        "b\tGO:9900005\t\n",
        "gene\tqualifier\tterm\na\t\tGO:9900005\na\tenables\tGO:9900011\nb\t\tGO:9900005\nb\tNOT|enables\tGO:9900011\n",
        "a\tGO:9900005\na\tGO:9900011\nb\tGO:9900005\nb\tGO:9900011\tNOT\n",
        "term\tgenes\nGO:9900005\ta, b\nGO:9900011\ta\n",
        "go_id\tname\tgene\nGO:9900005\tguarding\ta\nGO:9900005\tguarding\tb\nGO:9900011\tcutting\ta\n",
    ],
)
def test_table_variants_give_same_positives(tmp_path, content):
    snapshot = read_content(tmp_path, content)
    assert get_genes_by_term(snapshot) == TABLE
    assert not snapshot.report.unusable


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(GAF.encode()),
        lzma.compress(GAF.encode()),
        bz2.compress(GAF.encode()),
        GAF.encode("utf-16"),
        pytest.param(make_workbook(GAF), id="xlsx"),
        "\ufeff" + GAF.replace("\n", "\r\n"),
        GAF.replace("\n", "\r"),
        GAF.replace("\t\t\n", "\n"),
        GAF.replace("\n", "\t\t\n"),
        GAF.partition("\n")[2],
        GAF.replace("GO:9900005", '"GO:9900005"').replace("\ta\t", "\ta \t"),
        GAF.encode().replace(b"PMID:1", b"caf\xe9"),
    ],
)
def test_gaf_encodings_give_same_positives(tmp_path, content):
    expected = {term: [f"DEMO:{gene}" for gene in genes] for term, genes in TABLE.items()}
    assert get_genes_by_term(read_content(tmp_path, content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("!gaf-version: 2.2\n", "no usable rows"),
        (GAF.encode("utf-16-le"), "NUL bytes"),
        (b"PK\x03\x04 and no more", "no readable .xlsx"),
        (GAF.replace("\t", ","), "tab-separated"),
        ("GO:9900005\nGO:9900011\n", "no column of genes"),
        ("a\tGO:9900005\nb\tGO:99", "incomplete.*line 2"),
        ("GO:9900005\tguarding\ta\tb\n", "--gene-column"),
        ("term\taspect\nGO:9900005\tP\n", "no column of genes"),
        ("GO:9900011,a\nGO:9900005,a,b\n", "--gene-column"),
        ("gene,GO:9900005,GO:9900011\na,1,1\nb,1,0\n", "terms as its headings"),
        ("chr1\t.\tgene\t1\t9\t.\t+\t.\tID=a;Ontology_term=GO:9900005\n", "GFF"),
        ("a\tGO:0008150\n", "below the roots"),
        ("<html>GO:9900005</html>", "web page"),
        (lzma.compress(GAF.encode())[:-20], "incomplete"),
    ],
)
def test_unusable_files_name_their_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_content(tmp_path, content)


@pytest.mark.parametrize(
    ("valid_count", "invalid_count", "is_rejected"),
    [(300, 101, True), (10, 100, False), (404, 101, False)],
)
def test_unusable_row_thresholds(tmp_path, valid_count, invalid_count, is_rejected):
    rows = [
        make_gaf_row(f"g{n}", 5 if n < valid_count else 77)
        for n in range(valid_count + invalid_count)
    ]
    rows += [make_gaf_row("other", 5, taxon="taxon:1")] * 5000  # these must not dilute the share
    path = write_gaf(tmp_path / "a.gaf", rows)
    if is_rejected:
        with pytest.raises(InputError, match="101 unusable rows of 401"):
            read_snapshot(MINI_ONTOLOGY, path, [9606])
    else:
        assert read_snapshot(MINI_ONTOLOGY, path, [9606]).matrix.shape[0] == valid_count


def test_term_without_gene_is_unusable(tmp_path):
    snapshot = read_content(
        tmp_path, "gene,GO\na,GO:9900005\n,GO:9900011\nb,GO:9900005;GO9900011\n"
    )
    assert {name: cause.row_count for name, cause in snapshot.report.unusable.items()} == {
        "no gene id": 1,
        "not a GO id": 1,
    }


def test_term_in_gene_column_is_unusable(tmp_path):
    snapshot = read_content(
        tmp_path, "BZR1\tGO:9900005\nb GO:9900005\t-\nb\tGO:9900011\nc\tGO:9900011\n"
    )
    assert snapshot.report.unusable["a GO id in column 1, among the genes"].row_count == 1


@pytest.mark.parametrize(
    "content",
    [
        "P04637\tGO:9900005\nP04637-2\tGO:9900011\n",
        "GENE PRODUCT DB,GENE PRODUCT ID,SYMBOL,GO TERM\nUniProtKB,P04637,TP53,GO:9900005\n"
        "UniProtKB,P04637-2,TP53,GO:9900005\nUniProtKB,K7PPA8,TP53,GO:9900011\n"
        "ComplexPortal,CPX-1,x,GO:9900011\n",
    ],
)
def test_accessions_in_tables_collapse_to_one_gene(tmp_path, content):
    assert read_content(tmp_path, content).genes["id"].to_list() == ["UniProtKB:P04637"]


def test_gene_identity(tmp_path):
    rows = [
        make_gaf_row("P2", 5, db="UniProtKB", symbol="TP53"),
        make_gaf_row("P2-3", 2, db="UniProtKB", symbol="TP53"),
        make_gaf_row("P1", 11, db="UniProtKB", symbol="TP53"),
        make_gaf_row("P3", 11, db="UniProtKB", symbol="Tp53"),
        make_gaf_row("P4", 5, db="UniProtKB", symbol="PAP1", synonyms="x|At1g01010"),
        make_gaf_row("P5", 5, db="UniProtKB", symbol="PAP1", synonyms="AT2G01010|AT1G01010"),
        make_gaf_row("locus:1", 5, db="TAIR", symbol="AT1G01010"),
        make_gaf_row("S1", 5, db="SGD", symbol="SAME"),
        make_gaf_row("S2", 5, db="SGD", symbol="SAME"),
        make_gaf_row("CPX-1", 5, object_type="protein_complex"),
        make_gaf_row("URS1", 5, object_type="miRNA"),
    ]
    path = write_gaf(tmp_path / "a.gaf", rows)
    assert sorted(read_snapshot(MINI_ONTOLOGY, path).genes["ids"].to_list()) == [
        ["SGD:S1"], ["SGD:S2"], ["TAIR:locus:1", "UniProtKB:P4"],
        ["UniProtKB:P2", "UniProtKB:P1"], ["UniProtKB:P3"], ["UniProtKB:P5"],
    ]  # fmt: skip
    assert "DEMO:URS1" in read_snapshot(MINI_ONTOLOGY, path, keep_rna=True).genes["id"]


def test_id_locus_takes_precedence_and_transcripts_collapse(tmp_path):
    rows = [
        make_gaf_row("AT1G01010", 5, db="AGI_LocusCode", symbol="ONE", synonyms="AT2G01010"),
        make_gaf_row("AT1G01010.2", 2, db="AGI_LocusCode", symbol="ONE"),
        make_gaf_row("AT2G01010", 11, db="AGI_LocusCode", symbol="TWO"),
    ]
    positives = get_genes_by_term(read_snapshot(MINI_ONTOLOGY, write_gaf(tmp_path / "a.gaf", rows)))
    assert positives["GO:9900005"] == positives["GO:9900002"] == ["AGI_LocusCode:AT1G01010"]
    assert positives["GO:9900011"] == ["AGI_LocusCode:AT2G01010"]


def test_a_gene_is_an_rna_by_all_its_rows(tmp_path):
    types = {
        "coding": ["mRNA"],
        "both": ["protein", "ncRNA"],
        "rna": ["gene", "tRNA"],
        "tm": ["tmRNA"],
        "lnc": ["lncRNA_gene"],
        "ribozyme": ["hammerhead_ribozyme"],
        "srp": ["SRP_RNA"],
    }
    rows = [
        make_gaf_row(g, (5, 11)[n], object_type=object_type)
        for g in types
        for n, object_type in enumerate(types[g])
    ]
    snapshot = read_snapshot(MINI_ONTOLOGY, write_gaf(tmp_path / "a.gaf", rows))
    assert get_genes_by_term(snapshot) == {
        "GO:9900005": ["DEMO:both", "DEMO:coding"],
        "GO:9900011": ["DEMO:both"],
    }
    assert snapshot.report.excluded["RNAs"].row_count == 6


def test_a_species_and_its_strain_are_one_organism(tmp_path):
    rows = [make_gaf_row("a", 5, taxon="taxon:4896"), make_gaf_row("b", 5, taxon="taxon:284812")]
    path = write_gaf(tmp_path / "a.gaf", rows)
    assert get_genes_by_term(read_snapshot(MINI_ONTOLOGY, path)) == {
        "GO:9900005": ["DEMO:a", "DEMO:b"]
    }
    assert (
        "add --taxon 284812" in read_snapshot(MINI_ONTOLOGY, path, [4896]).report.format_lines()[0]
    )


def test_replacements_follow_chains_and_splits(tmp_path):
    path = tmp_path / "go.obo"
    path.write_text(
        MINI_ONTOLOGY.read_text()
        + "\n[Term]\nid: GO:9900070\nalt_id: GO:9900071\nis_obsolete: true\n"
        "replaced_by: GO:9900081\nreplaced_by: GO:9900005 ! guarding\n"
    )
    ontology = read_ontology(path)
    assert [ontology.ids[t] for t in ontology.resolve("GO:9900071")] == ["GO:9900002", "GO:9900005"]


def test_truncated_ontology_is_rejected(tmp_path):
    path = tmp_path / "go.obo"
    path.write_text(MINI_ONTOLOGY.read_text().replace("id: GO:9900001\n", "id: GO:9900061\n"))
    with pytest.raises(InputError, match=r"incomplete.*GO:9900001"):
        read_ontology(path)


@pytest.mark.parametrize(
    "header",
    [
        "!Generated: 2019-01-14 09:47",
        "!GO-version: releases/2019-01-11\n!date-generated: 20190114",
        "!Date Generated by GOC: 2019-01-14T01:02",
        "!GOC Validation Date: 01/14/2019 $",
    ],
)
def test_header_dates(header):
    assert parse_header_date(header) == "2019-01-14"


SAMPLES = [
    MINI_ONTOLOGY,
    *(
        CASES_DIRECTORY / name
        for name in ("not-as-positive/input.gaf", "gene2go/gene2go", "extra-cafa-terms/cafa5.tsv")
    ),
]
REPLACEMENTS = st.sampled_from(
    [b"", b"\t", b"\n", b'"', b"\0", b"\xff", b"GO:", b"|", b",", b"[Term]", b"!", b"#", b" "]
)


@pytest.mark.slow
@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 60), REPLACEMENTS | st.binary(max_size=4)),
        max_size=5,
    ),
)
def test_a_damaged_file_gives_a_result_or_a_clear_error(tmp_path_factory, sample, edits):
    content = sample.read_bytes()
    for fraction, length, replacement in edits:
        offset = int(fraction * len(content))
        content = content[:offset] + replacement + content[offset + length :]
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    files = (path, SAMPLES[1]) if sample == MINI_ONTOLOGY else (MINI_ONTOLOGY, path)
    try:
        snapshot = read_snapshot(*files, "any")
    except InputError as error:
        assert any(str(file) in str(error) for file in files)
    else:
        assert snapshot.matrix.sum(axis=1).min() > 0
