"""The roles that columns have in users' tables, with their known headings and their validation."""

import re
from dataclasses import replace

from nogo.go.id_patterns import has_go_id
from nogo.tables.cells import (
    are_row_numbers,
    compute_fraction,
    drop_missing,
    find_formatted_integer,
    is_integer,
    is_number,
)
from nogo.tables.schema import Role
from nogo.tables.table import Table

ENTREZ_HEADINGS = r"(entrez|ncbi)(gene)?(formerlyentrezgene)?(ids?|accession)?(suppliedbyncbi)?"
SYMBOL_HEADINGS = (
    r"(official|approved|hgnc|mgi|gene|dbobject){0,3}symbols?|hugo(symbol)?"
    r"|(external|associated)?genenames?(primary)?|preferredname|standardname"
)
ID_HEADINGS = (
    rf"{ENTREZ_HEADINGS}|(hgnc|mgi)(id)?|dbobjectid|entry(id)?|locus(tag|id|name|identifier)?"
    r"|agi(code)?|unigene(id)?|orfs?|systematic(name|id)|ensembl(gene|protein|transcript)?(id)?"
    r"|(gene|transcript|peptide|isoform|mrna)(product|stable|model)?(ids?|identifier|list)?"
    r"|(overlap(ping)?|associated|matching|query|input|lead|member)?genes(found|list|ids|in.+)?"
    r"|(query|target)(name|id|accession)?|q?seq(uence)?(name|id)|qpid|ids?|identifiers?"
    r"|(uniprot(kb)?)?(protein)?(ids?|accessions?|ac)|uniprot(kb)?|proteins?|members?"
    r"|intersections?|studyitems|leadingedge|matchingproteinsinyournetworklabels"
)
# Under these headings a bare number is an id, with this prefix. Entrez ids need none.
NUMBER_PREFIXES = {
    "hgnc(id)?": "HGNC:",
    "mgi(id)?": "MGI:",
    "o?mim(id)?": "MIM:",
    f"{ENTREZ_HEADINGS}|geneid": "",
}
# These columns may mention terms that are not the row's own.
OTHER_TERM_HEADINGS = (
    r".*(definition|comment|note|withfrom|extension|parent|child|negative|exclu).*|with|not.*"
)
TERM_ID = r"(?i:(?:\b|_)GO[:_][0-9]{7}(?:\b|_))"
# A flag, an aspect, evidence, a relation, a reference, a location, a date or a ratio.
_is_attribute = re.compile(
    r"(?i:true|false|yes|no|up|down|pos(itive)?|neg(ative)?|high|low)|[TFYNPC+01]|-1"
    r"|(GO:)?(BP|MF|CC)O?|(?i:([a-z]+[_ ])?(process|function|component))"
    r"|I[DEPMGB]A|I[PG]I|I[ME]P|IS[SOAM]|[TN]AS|HDA|EXP|ND|NOT|enables|(involved|located)_in"
    r"|(PMID|GO_REF|ECO|InterPro|taxon|https?):\S+|(IPR|PF|PTHR)\d+|(?i:chr)_?(\d+|[XYMC])"
    r"|\d{4}-\d\d-\d\d|\d{1,3}/\d{1,3}|\S+:\d+-\d+|query_\d+|-?\d*\.\d*[1-9]\d*([eE][-+]?\d+)?"
).fullmatch
_is_unknown_id = re.compile(r"(?!GO:)[A-Za-z]\S*\d\S*").fullmatch
_is_description = re.compile(r"(?:^|\s)[a-z]{3,}\s+[^,;|/\s]|[^,;|/\s]\s+[a-z]{3,}\b").search


def find_number_prefix(heading: str) -> str | None:
    """Return the prefix that makes ids of the numbers under `heading`, or None if none does."""
    matches = (prefix for key, prefix in NUMBER_PREFIXES.items() if re.fullmatch(key, heading))
    return next(matches, None)


def _find_gene_problem(table: Table, index: int) -> str | None:
    cells, heading = drop_missing(table.get_sample_column(index)), table.get_heading(index)
    if example := find_formatted_integer(cells):
        return f"{example!r}, which may be a formatted number, one id or several,"
    if cells and all(map(is_integer, cells)):
        if find_number_prefix(heading) is not None:
            return None
        if are_row_numbers(cells):
            return "row numbers, not genes,"
        # Elsewhere, as under "id" or "genes", numbers are as often counts or keys.
        is_sole = table.width == 1 and re.fullmatch(GENE.headings, heading)
        is_headed = re.fullmatch(f"gene|{PAIR.headings}|x", heading)
        is_usual = not heading and (table.format or not any(table.headings))
        if not (is_sole or is_headed or is_usual):
            return "numbers that may not be Entrez ids"

    # A search's results name the query first, and then the known protein that it resembles.
    is_hit = index and not table.format and re.search("accession|uniprot|entry|hit|target", heading)
    if is_hit and compute_fraction(table.get_sample_column(0), _is_unknown_id) >= 0.9:
        return "what may be matches to the proteins of column 1,"

    def is_not_gene(cell: str) -> bool:
        is_other = _is_attribute(cell) or _is_description(cell[:300]) or has_go_id(cell)
        return bool(is_other) and not table.schema.is_gene(cell)

    return "no genes or proteins" if compute_fraction(cells, is_not_gene) > 0.5 else None


def _find_score_problem(table: Table, index: int) -> str | None:
    def has_fractions(column_index: int) -> bool:
        cells = drop_missing(table.get_sample_column(column_index))
        return all(map(is_number, cells)) and not all(map(is_integer, cells))

    cells = table.get_sample_column(index)
    if table.sample and compute_fraction(cells, is_number) < 0.5:
        return "no scores"
    if not has_fractions(index) and any(map(has_fractions, range(min(table.width, 100)))):
        return "whole numbers, which may be labels and not scores,"
    return None


GENE = Role(
    "gene",
    f"{ID_HEADINGS}|{SYMBOL_HEADINGS}",
    "gene",
    positions=(0,),
    diagnose=_find_gene_problem,
)
GENES = replace(GENE, allows_several=True)
# The two ends of an edge, or a gene and its orthologs.
PAIR = Role(
    "pair",
    r"(gene|protein|node|symbol|interactor|preferredname)(name|id)?[12ab]|source|target|from|to"
    r"|bait|prey|tf|regulator",
    "gene",
    positions=(0, 1),
    diagnose=_find_gene_problem,
)
TERM = Role(
    "term",
    r"(interpro)?go(bp|mf|cc)?((term)?s?(ids?|accessions?|numbers?)?)|terms?(ids?|accession)?"
    r"|geneontology.*|(go)?annotations?",
    "term",
    positions=(1,),
    value_pattern=TERM_ID,
    excluded_headings=OTHER_TERM_HEADINGS,
)
TERMS = replace(TERM, allows_several=True)
SCORE = Role(
    "score",
    r"(y|pred(icted|iction)?|combined|confidence)?(score|prob(a|ability)?|pred(iction)?)s?"
    r"|weight|confidence|reliability(index)?|argotppv",
    "score",
    positions=(2,),
    diagnose=_find_score_problem,
)
GROUP = Role(
    "group",
    r"(cluster|group|orthogroup|family|rep(resentative)?|uniref(50|90|100))(ids?|names?|number)?",
    "group",
    positions=(1,),
)
TAXON = Role("taxon", r"(ncbi)?tax(on(omy)?)?(id)?|organismid|speciesid", positions=(1,))
