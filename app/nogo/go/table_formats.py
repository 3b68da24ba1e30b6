"""The layouts of tables that NoGO recognises. The first that matches is used."""

from nogo.tables.schema import Format

CELL = r"[^\t\n]*+"
GO_CELL = r"[^\t\n]*GO[:_]\d{7}[^\t\n]*+"
MATRIX_HEADINGS = r"go\d{7}\w*"
GENE_INFO_HEADER = ("tax_id", "GeneID", "Symbol", "LocusTag", "Synonyms", "dbXrefs")


def _build_format(name: str, pattern: str, **columns: str) -> Format:
    """Each value of `columns` has a role's selectors, separated by spaces."""
    return Format(name, {role: tuple(text.split()) for role, text in columns.items()}, pattern)


FORMATS = (
    # Annotations and predictions
    _build_format("a score matrix", rf"\b{MATRIX_HEADINGS}\b", term=""),
    _build_format("NoGO's output", r"\bid symbol\b", gene="id"),
    _build_format("eggNOG-mapper's output", r"^query(name)? seed", gene="1"),
    _build_format("Trinotate's report", r"^geneid transcriptid", gene="1"),
    _build_format(
        "Bakta's table", r"\btype start stop strand locustag", gene="locustag", type="type"
    ),
    _build_format("FANTASIA's results", r"\bqueryaccession\b", gene="queryaccession"),
    _build_format("Phytozome's table", r"\blocusname transcriptname", gene="locusname"),
    _build_format("QuickGO's export", r"\bgeneproductid\b", gene="geneproductid"),
    _build_format("a UniRef mapping", r"^from clusterid", gene="1", group="2"),
    _build_format("UniProt's export", r"^ ?(from )?entry\b", gene="entry"),
    _build_format(
        "BioMart's export",
        r"\b(genestableid|ensemblgeneid)\b",
        gene="genestableid|ensemblgeneid",
        pair="genestableid|ensemblgeneid .+(genestableid|homologensemblgene)"
        " (?!external).+genename",
    ),
    Format(
        "InterProScan's output",
        {"gene": ("1",)},
        rows_pattern=rf"{CELL}\t[0-9a-fA-F]{{32}}\t\d+\t",
    ),
    Format(
        "GAF",
        {"gene": ("2",), "term": ("5",), "qualifier": ("4",), "evidence": ("7",)},
        rows_pattern=rf"({CELL}\t){{4}}GO:\d{{7}}\t({CELL}\t){{3}}[PFC]\s",
    ),
    Format(
        "GFF",
        {"gene": ()},
        rows_pattern=rf"({CELL}\t){{3}}\d+\t\d+\t{CELL}\t[-+.?]\t[012.]\t\w+=",
        rejection_reason="Give a table with a gene in each row instead.",
    ),
    Format(
        "labelled pairs",
        {"label": ("3",)},
        rows_pattern=rf"({CELL}\t{GO_CELL}\t(-?1|0|positive|negative)\n)+\Z",
    ),
    # Sets of genes, and enrichment results
    Format(
        "GMT",
        {"gene": ("3-",)},
        rows_pattern=rf"({GO_CELL}\t(na|NA|[^\t\n]* {CELL})?|{CELL}\thttps?://{CELL})"
        r"(\t([^\s,;.]|,1\.0|\.(?!\d{3})){2,}+)++\t*\n",
        suffix="gmt",
    ),
    Format(
        "terms with their genes",
        {"gene": ("2",)},
        rows_pattern=rf"({GO_CELL}\t(?!{GO_CELL}|\d+\n){CELL}\n)+\Z",
    ),
    _build_format("clusterProfiler's results", r"\bgeneratio\b.* geneid\b", gene="geneid"),
    _build_format("clusterProfiler's GSEA results", r"\bcoreenrichment\b", gene="coreenrichment"),
    _build_format("g:Profiler's results", r"\btermid\b.* intersections?\b", gene="intersections?"),
    _build_format("GOATOOLS' results", r"\bstudyitems\b", gene="studyitems"),
    _build_format("Metascape's results", r"\blogp\b.* hits\b", gene="hits"),
    # Lists of genes
    _build_format("differential expression", r"^ (basemean|logfc|pval)\b", gene="1"),
    _build_format("MaxQuant's protein groups", r"^proteinids majorityproteinids", gene="1"),
    _build_format("R's vector", r"^ x$", gene="2"),
    _build_format("HGNC's complete set", r"^hgncid symbol\b", gene="2"),
    _build_format("NCBI's gene_info", r"^taxid geneid symbol\b", gene="2"),
    Format(
        "NCBI's gene_info",
        {"taxon": ("1",), "name": ("2", "3", "4", "5", "6")},
        rows_pattern=rf"\d+\t\d+(\t{CELL}){{13}}",
        header=GENE_INFO_HEADER,
    ),
    Format(
        "UniProt's idmapping.dat",
        {"name": ("1-",)},
        rows_pattern=r"\w{6,10}\t(UniProtKB-ID|Gene_Name|GeneID|GI|UniRef\d+)\t",
        header=("accession", "entrez", "symbol", "id"),
        line_pattern=r"(\S+)\t(?:GeneID\t(\d+)|Gene_Name\t(\S+)"
        r"|(?:UniProtKB-ID|Gene_O\w+|RefSeq\w*|Ensembl\w*|HGNC|MGI|SGD|FlyBase|WormBase)\t(\S+))",
    ),
    Format(
        "STRING's aliases",
        {"name": ()},
        header_pattern=r"^stringproteinid alias source",
        rejection_reason="It has a row for each alias. Give STRING's protein.info file instead.",
    ),
    # Clusters, homologs and networks
    Format(
        "CD-HIT's clusters",
        {"group": ("1",), "gene": ("2",)},
        rows_pattern=r">Cluster\s\d+\n",
        header=("cluster", "member"),
        line_pattern=r"\d+\s[^>]*>(\S+?)\.\.\. ",
        section_pattern=r">Cluster (\d+)",
    ),
    Format(
        "FASTA",
        {"gene": ("1",)},
        rows_pattern=r">.*\n(>.*\n|[A-Za-z*.-]+\n)*\Z",
        header=("id", "GN"),
        line_pattern=r"\s*>\s*(\S*+)(?:.*?\b(?:GN=|gene=|gene_symbol:)([^\s\]]+))?",
    ),
    _build_format("OrthoFinder's groups", r"^hog og genetreeparentclade", group="1", gene="4-"),
    Format(
        "OrthoFinder's groups",
        {"group": ("1",), "gene": ("2-",)},
        header_pattern=r"^orthogroup (?!(genes?|proteins?|members?)(id)?\b)",
        rows_pattern=r"OG\d{7}:\t",
    ),
    _build_format("OrthoFinder's orthologs", r"^orthogroup \w+ \w+$", pair="2 3"),
    Format(
        "BLAST tabular",
        {"pair": ("1", "2"), "gene": ("1",), "group": ("2",), "score": ("12",)},
        rows_pattern=rf"{CELL}\t{CELL}\t[\d.]+(\t\d+){{7}}\t[-+\d.eE]+\t[\d.]+\s",
    ),
    Format("MMseqs2's clusters", {"group": ("1",), "gene": ("2",)}, rows_pattern=r"(\S+)\t\1\n"),
    Format(
        "MGI's homology report",
        {"pair": ()},
        header_pattern=r"^(dbclasskey|homologeneid) commonorganismname",
        rejection_reason="It has a row for each gene. Give two columns, with each pair in the "
        "same row.",
    ),
    Format(
        "Cytoscape's SIF",
        {"pair": ("1", "3-"), "gene": ("1", "3-")},
        rows_pattern=rf"{CELL}\t(pp|pd|pm|mp|pr|rc|cr|gl|interacts\w*|[a-z-]+-(with|of))\t",
    ),
    _build_format(
        "STRING's links",
        r"^(protein|node)1 (protein|node)2\b",
        pair="1 2",
        gene="1 2",
        score="combinedscore",
    ),
    _build_format("an edge list", r"^(source target|gene1 gene2|genea geneb)\b", gene="1 2"),
)
