"""Say what type of id some unknown names are, and what to do about it."""

import re
from collections.abc import Sequence

from nogo.go.id_patterns import ACCESSION, LOCUS
from nogo.resolution.genes.index import GeneIndex

ID_TYPES = {
    "Ensembl gene ids": r"ENS[A-Z]*G\d{11}",
    "Ensembl transcript ids": r"ENS[A-Z]*T\d{11}",
    "Ensembl protein ids": r"(\d+\.)?ENS[A-Z]*P\d{11}",
    "Entrez gene ids": r"((ncbigene|geneid|entrez):)?\d+",
    "HGNC ids": r"HGNC:\d+",
    "MGI ids": r"MGI:\d+",
    "RefSeq ids": r"[NXWY][MRP]_\d+",
    "UniProt accessions": rf"(uniprotkb:|sp\||tr\|)?{ACCESSION}(-\d+|\|.*)?",
    "UniProt entry names": r"[A-Z0-9]{2,10}_[A-Z]{3,5}",
    "WormBase ids": r"WBGene\d+",
    "FlyBase ids": r"FBgn\d+",
    "MSU rice loci": r"LOC_Os\d\dg\d{5}",
    "plant loci": LOCUS,
    "yeast systematic names": r"Y[A-P][LR]\d{3}[WC](-[A-Z])?",
    "PDB chains": r"[1-9][A-Z0-9]{3}([-_:.]?[A-Z0-9]{1,2})?",
    "microarray probes": r"\d+(_[a-z])?_at|ILMN_\d+",
    "GO ids, not genes": r"GO:\d{7}",
}


def detect_id_type(names: Sequence[str]) -> str | None:
    """Return the key of ID_TYPES that most of `names` match, or None."""
    sample = names[:: max(1, len(names) // 200)]
    for id_type in ID_TYPES:
        if 2 * sum(map(bool, map(_compile_pattern(id_type).fullmatch, sample))) > len(sample):
            return id_type
    return None


def is_indexed_id_type(id_type: str, index: GeneIndex) -> bool:
    """Return whether `index` has ids of `id_type` for over a tenth of its genes."""
    return (
        10 * sum(map(bool, map(_compile_pattern(id_type).fullmatch, index.iter_names())))
        > index.annotated_count
    )


def describe_unknown_ids(names: Sequence[str], index: GeneIndex) -> str:
    id_type = detect_id_type(names)
    if id_type is None or id_type.endswith("not genes"):
        return f"They look like {id_type}." if id_type else "Check the organism, and the column."
    if is_indexed_id_type(id_type, index):
        return f"They look like {id_type}, perhaps of another species."
    return (
        f"They look like {id_type}, which this release lacks. Convert them to symbols. "
        "A release can also be built with a table of them as --names."
    )


def _compile_pattern(id_type: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)({ID_TYPES[id_type]})(\.\d+)?")
