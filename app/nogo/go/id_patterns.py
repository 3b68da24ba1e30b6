"""Regular expressions for term and gene ids, valid in both Python and Polars."""

import re

GO_ID = r"(?i)\bGO[:_][0-9]{7}\b"
FASTA_ID = r"\b(?:sp|tr|gi|gb|ref|gnl|lcl|jgi)\|[^,;\s]+"
WITH_COMMA = r"[A-Za-z]+[0-9]+,[0-9]\b"  # as yeast's ARG5,6
ACCESSION = r"(?:[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})"
LOCUS = r"AT[1-5CM]G[0-9]{5}|Os[0-9]{2}g[0-9]{7}"
# A plant's transcript or protein is its locus and a suffix: AT1G01010.1, Zm00001d027230_T001.
TRANSCRIPT = (
    r"(?i)^((?:[a-z_]+:)?(?:[a-z][a-z0-9_.]*[0-9][a-z]?g[0-9]{4,}|at[cm]g[0-9]{5}"
    r"|zm[0-9]{5}[a-z]{1,2}[0-9]{6}))"
    r"(?:(?:\.[0-9]{1,3}){1,2}(?:\.p)?|_[tp][0-9]{2,3})$"
)
# Rice's are Os01t0100100-01 for the locus Os01g0100100.
RICE_TRANSCRIPT = r"(?i)^((?:[a-z_]+:)?os[0-9]{2})t([0-9]{7})(?:-[0-9]{2})?$"

has_go_id = re.compile(GO_ID).search

# Prefixes and suffixes of an id. Each pattern is for an id in lower case, and keeps group 1.
_AFFIXES = re.compile(
    "|".join(
        [
            r"((?:ens[a-z]*[0-9]{11}|[nxwy][mrp]_[0-9]+))\.[0-9]+(?:_par_y|_[0-9]+)?",  # a version
            rf"({ACCESSION.lower()})(?:[-.][0-9]+|[-:]pro_[0-9]+|_[a-z0-9]{{3,5}})",  # an isoform
            r"(?:sp|tr)\|([^|\s;,]+)(?:\|[^\s;,]*)?",  # a FASTA header
            r"[0-9]{3,7}\.(?![0-9]+$|[0-9]*e[-+]?[0-9]+$)(\S+)",  # STRING's taxon
            r"([0-9]+)\.0",  # a whole number from a column with gaps
            r"(?:ncbi_?gene|entrez_?(?:gene|id)?|gene_?id|hsa|mmu|ensembl|uniprot(?:kb)?"
            r"(?:/swiss-prot|/trembl)?|refseq|alliancegenome|sgd|wormbase|wb|flybase|fb|zfin|tair"
            r"|araport|agi_locuscode|pombase|dictybase|xenbase|ecocyc|gene|transcript): ?(\S+)",
            r"(?:hgnc:|mgi:)((?:hgnc|mgi):[0-9]+)",
            r"(?:cele_|dmel_)(\S+)",  # NCBI's locus tags
            TRANSCRIPT.removeprefix("(?i)"),
        ]
    )
)
_RICE = re.compile(r"(?:os|osnpb_)([0-9]{2})t?([0-9]{7})(?:-[0-9]{2})?")


def strip_affix(key: str) -> str | None:
    """Return the lower-case id `key` without one prefix or suffix, or None if it has none."""
    if len(key) > 100 or (key.isalnum() and key[:2] != "os"):
        return None
    if match := _AFFIXES.fullmatch(key):
        return match[match.lastindex or 0]
    if key[:2] == "os" and (match := _RICE.fullmatch(key)):
        return f"os{match[1]}g{match[2]}"
    return None
