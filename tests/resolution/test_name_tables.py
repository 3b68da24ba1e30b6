"""Tables of names give genes more names, and change nothing else."""

import pandas as pd
import pytest

from helpers import (
    FULL_DATA_DIRECTORY,
    MINI_ONTOLOGY,
    make_gaf_row,
    make_workbook,
    needs_full_data,
    run_nogo,
    write_gaf,
)
from nogo import InputError, from_files

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GENE_INFO = (
    "#tax_id>GeneID>Symbol>LocusTag>Synonyms>dbXrefs>chromosome>map_location>description>type_of_gene\n"
    "9606>7157>TP53>->LFS1|MDM2>MIM:191170|HGNC:HGNC:11998|Ensembl:ENSG00000141510>17>17p13.1>a b>protein-coding\n"
    "9606>4735>SEPTIN2>->SEPT2|Pnutl3>HGNC:HGNC:7729>2>2q37.3>septin 2>protein-coding\n"
    "9606>99>LFS1>->->->X>Xp1>a pseudogene>pseudo\n"
    "10090>22059>Mdm2>->->MGI:MGI:98834>11>11B3>another species>protein-coding\n"
)  # fmt: skip


@pytest.fixture
def load_with_names(tmp_path):
    rows = [
        make_gaf_row("P04637", 5, db="UniProtKB", symbol="TP53", synonyms="P53"),
        make_gaf_row("Q00987", 5, db="UniProtKB", symbol="MDM2"),
        make_gaf_row("Q15019", 11, db="UniProtKB", symbol="SEPT2"),
        make_gaf_row("S1", 11, db="SGD", symbol="HSP82", synonyms="YPL240C"),
        make_gaf_row("P1", 11, db="UniProtKB", symbol="PAP1", synonyms="At1g56650"),
    ]

    def load(*tables, **options):
        paths = [tmp_path / f"names{n}" for n in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_bytes(table.replace(">", "\t").encode() if isinstance(table, str) else table)
        return from_files(
            MINI_ONTOLOGY, write_gaf(tmp_path / "a.gaf", rows), names=paths, **options
        )

    return load


def resolve_symbols(dataset, names):
    resolved = dataset.resolve(names.split())
    return " ".join(resolved["symbol"].astype(object).fillna(resolved["status"]))


@pytest.mark.parametrize(
    "table",
    [
        GENE_INFO,
        GENE_INFO.partition("\n")[2].replace("\n", ">-" * 6 + "\n"),
        "hgnc_id>symbol>name>locus_group>location>alias_symbol>prev_symbol>entrez_id>"
        "ensembl_gene_id>pubmed_id>mgd_id>omim_id\n"
        'HGNC:11998>TP53>tumor protein p53>protein-coding gene>17p13.1>"p53|LFS1">>7157>'
        "ENSG00000141510>99>MGI:98834>191170\n"
        "HGNC:7729>SEPTIN2>septin 2>protein-coding gene>2q37.3>>SEPT2>4735>>17>>601506\n",
        "Gene stable ID version,Transcript stable ID,Chromosome/scaffold name,Gene start (bp),"
        "Gene name,Gene Synonym,HGNC ID,NCBI gene (formerly Entrezgene) ID,GO term accession\n"
        "ENSG00000141510.18,ENST00000269305,17,99,TP53,LFS1,HGNC:11998,7157,GO:0003723\n"
        "ENSG00000141510.18,ENST00000413465,17,99,TP53,P53,HGNC:11998,7157,GO:0003723\n"
        "ENSG00000168385.1,ENST00000391971,2,17,SEPTIN2,SEPT2,HGNC:7729,4735,\n",
        pytest.param(
            make_workbook("uniprot\tentrez\tother\thgnc\nP04637\t7157\tENSG00000141510\t11998\n"
                     "Q15019\t4735\tSEPTIN2\t7729"),
            id="xlsx",
        ),
    ],
)  # fmt: skip
def test_name_table_formats(load_with_names, table):
    dataset = load_with_names(table)
    assert resolve_symbols(dataset, "7157 ENSG00000141510.17 HGNC:11998 hgnc:HGNC:11998") == (
        "TP53 TP53 TP53 TP53"
    )
    assert resolve_symbols(dataset, "4735 SEPTIN2 MDM2") == "SEPT2 SEPT2 MDM2"
    non_names = "99 17 11998 191170 17p13.1 22059 MGI:98834 protein-coding GO:0003723 9606"
    assert not dataset.resolve(non_names.split())["id"].notna().any()
    assert {"7157", "ENSG00000141510"} <= set(dataset.gene("TP53")["other_names"])


def test_names_never_merge_genes_and_release_names_take_precedence(load_with_names):
    dataset = load_with_names(
        "mine>symbol\nboth1>TP53\nboth1>MDM2\nP53>SEPT2\nQ00987x>MDM2|HSP82\n"
    )
    assert resolve_symbols(dataset, "both1 P53 Q00987x") == "ambiguous TP53 ambiguous"
    assert dataset.describe()["genes"] == 5
    assert set(dataset.negatives_for("SEPT2 both1", "snob", "all")["symbol"]) == {"HSP82", "PAP1"}


def test_shared_label_links_no_row_to_another_gene(load_with_names):
    dataset = load_with_names(
        "gene_id>gene_name>KO>Mouse gene name\nE1>TP53>K1>Trp53\nE2>MDM2>K2>Mdm2\nE3>MDM4>K2>Mdm4\n"
    )
    assert resolve_symbols(dataset, "E2 E3 MDM4 K2 Trp53") == "MDM2 unknown unknown unknown unknown"


@pytest.mark.parametrize(
    "table",
    [
        "Entry>GeneID\nP04637>7157;\nQ00987>4193;\n",
        "Approved symbol>NCBI Gene ID(supplied by NCBI)\nTP53>7157\nMDM2>4193\n",
    ],
)
def test_entrez_heading_variants(load_with_names, table):
    assert resolve_symbols(load_with_names(table), "7157 4193") == "TP53 MDM2"


@pytest.mark.parametrize("header", ["", "From>To\n"])
def test_numbers_without_a_known_heading_are_ids_only_if_selected(load_with_names, header):
    table = header + "P04637>7157\nQ00987>4193\n"
    with pytest.raises(InputError, match="--gene-column names:"):
        load_with_names(table)
    assert (
        resolve_symbols(load_with_names(table, gene_column="names:1-"), "7157 4193") == "TP53 MDM2"
    )


def test_another_genes_symbol_is_no_synonym(load_with_names):
    assert resolve_symbols(load_with_names(GENE_INFO), "LFS1 Pnutl3") == "unknown SEPT2"


@pytest.mark.parametrize("order", [1, -1])
def test_tables_chain_in_any_order(load_with_names, order):
    tables = [GENE_INFO, "transcript,gene\nENST00000269305.4,ENSG00000141510.3\n"]
    assert resolve_symbols(load_with_names(*tables[::order]), "ENST00000269305") == "TP53"


def test_systematic_names_and_loci(load_with_names):
    dataset = load_with_names(
        "GeneID>Symbol>LocusTag\n1>HSP90>YPL240C\n2>PAP1>AT2G27190\n3>MYB75>AT1G56650\n"
    )
    assert (
        resolve_symbols(dataset, "1 4932.YPL240C 2 3 AT1G56650.2")
        == "HSP82 HSP82 unknown PAP1 PAP1"
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "has no rows"),
        ("symbol\nTP53\nMDM2\n", "needs two columns"),
        ("symbol>entrez\nTP53>7,157\nMDM2>4,193\n", "'7,157' in column 2"),
        ("symbol,entrez\nTrp53,22059\n", "names only 0 genes"),
        (GENE_INFO.replace("9606", "10116"), "is of taxon 10116"),
        (b"<html>Not found</html>", "web page"),
    ],
)
def test_invalid_name_tables_are_rejected(load_with_names, table, message):
    with pytest.raises(InputError, match=message):
        load_with_names(table)


def test_string_aliases_are_rejected_in_favor_of_protein_info(load_with_names):
    with pytest.raises(InputError, match=r"protein\.info"):
        load_with_names("#string_protein_id>alias>source\n9606.ENSP00000269305>TP53>Ensembl\n")
    dataset = load_with_names(
        "#string_protein_id>preferred_name>protein_size>annotation\n"
        "9606.ENSP00000269305>TP53>393>Cellular tumor antigen p53\n"
        "9606.ENSP00000258149>MDM2>491>E3 ubiquitin-protein ligase\n"
    )
    names = ["9606.ENSP00000269305", "ENSP00000258149"]
    assert dataset.resolve(names)["symbol"].tolist() == ["TP53", "MDM2"]


def test_a_build_stores_its_names(tmp_path, url):
    gaf = write_gaf(tmp_path / "a.gaf", {"a": [5], "b": [11]})
    (names := tmp_path / "names.csv").write_text("symbol,entrez\na,11\nb,22\n")
    build = ["build", "own", "--ontology", MINI_ONTOLOGY, "--annotations", gaf, "--methods", "snob"]
    assert "it names 2 of the 2 genes" in run_nogo(*build, "--names", names, url=url).stdout
    assert "already built" in run_nogo(*build, "--names", names, url=url).stdout
    assert "releases drop" in run_nogo(*build, url=url, status=1).stderr
    names.unlink()
    assert run_nogo("custom", "own", "-", "--format", "list", stdin="11", url=url).stdout == "b\n"


@needs_full_data
def test_rice_ids_resolve():
    ids = FULL_DATA_DIRECTORY / "ids/rice.csv.gz"
    annotations = FULL_DATA_DIRECTORY / "rice/annotations-2021.tsv.gz"
    rice = from_files(FULL_DATA_DIRECTORY / "2022/go.obo.gz", annotations, names=ids)
    table = pd.read_csv(ids)
    table = table[rice.resolve(table["rapdb"])["id"].eq(table["rapdb"])]
    assert len(table) > 15_000
    for column in ("entrezgene", "gene.symbol", "msu"):
        rows = table[table[column] != "-"]
        resolved = rice.resolve(rows[column])["id"]
        assert (resolved == rows["rapdb"].to_numpy()).mean() > 0.97
        assert (resolved.isna() | (resolved == rows["rapdb"].to_numpy())).all()
