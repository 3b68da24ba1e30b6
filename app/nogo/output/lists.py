"""Serialize ranked lists of genes as JSON, TSV, plain names or a data frame's columns."""

from collections import Counter
from typing import Any

import numpy as np
import orjson

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.output import fragments
from nogo.output.tsv import escape_cell, serialize_table
from nogo.queries.lists.negatives import RankedList
from nogo.queries.options.filters import GeneFilter
from nogo.release.contents import Genes
from nogo.release.release import Release
from nogo.store.ranking_format import Ranking, encode_scores

PADDING = "NONE"
MISSING_INPUT_NAMES = "ids=input names each gene as your list `genes` does, so give that list."
_numbers, _json_risks = fragments.NumberFragments(), fragments.NumberFragments(b',"risk":%b')


def serialize_json(ranked: RankedList) -> bytes:
    release, genes = ranked.release, ranked.ranking.genes
    branch = None if ranked.column is None else int(release.terms.branches[ranked.column])
    rows = fragments.join_rows(
        release.get_derived(fragments.format_ranks, '},{"rank":%d,')[: len(genes)],
        release.get_derived(_format_json_genes, branch).take(genes),
        _numbers.take(ranked.ranking.codes),
        _json_risks.take(encode_scores(ranked.risks)),
        *format_json_inputs(ranked.gene_filter, genes),
    )
    prefix = b'%b,"%b":[' % (orjson.dumps(ranked.metadata)[:-1], ranked.rows_key.encode())
    return b"".join([prefix, memoryview(rows)[2:], b"}]}" if rows else b"]}"])


def serialize_tsv(ranked: RankedList, ids: str, *, details: bool) -> bytes:
    if details:
        columns = to_columns(ranked).items()
        return serialize_table(
            {key: v if isinstance(v, list) else v.tolist() for key, v in columns}
        )
    inputs = format_input_names(ranked.release, ranked.gene_filter, ids)
    header = b"rank\tid\tsymbol\tscore%b\n" % (b"" if inputs is None else b"\tinput")
    return header + serialize_tsv_rows(ranked.release, ranked.ranking, inputs)


def serialize_names(ranked: RankedList, ids: str) -> bytes:
    names = get_gene_names(ranked.release, ranked.gene_filter, ids).take(ranked.ranking.genes)
    return b"\n".join([*names.tolist(), b""])


def to_columns(ranked: RankedList) -> dict[str, Any]:
    """Return a list or an array for each key of the JSON rows."""
    release, genes = ranked.release, ranked.ranking.genes
    columns: dict[str, Any] = {
        "rank": np.arange(1, len(genes) + 1),
        **release.genes.tabulate_genes(genes.tolist()),
        "score": _numbers.take(ranked.ranking.codes).astype(float),
        "risk": _numbers.take(encode_scores(ranked.risks)).astype(float),
        "terms": release.genes.term_counts[genes],
    }
    if ranked.column is not None:
        branch = release.terms.branches[ranked.column]
        columns["known_in_branch"] = release.genes.known[branch, genes]
    return columns | ranked.gene_filter.get_input_column(genes.tolist())


def serialize_tsv_rows(
    release: Release,
    ranking: Ranking,
    inputs: Array | None,
    prefix: bytes = b"",
    suffix: bytes = b"",
) -> bytes:
    """Each row has `prefix`, rank, id, symbol, score, `suffix` and the gene's entry in `inputs`."""
    if not (row_count := len(ranking.genes)):
        return b""
    if inputs is None:
        ends = np.full(row_count, suffix + b"\n" + prefix, object)
    else:
        names = inputs.take(ranking.genes).tolist()
        ends = np.array([b"%b\t%b\n%b" % (suffix, name, prefix) for name in names], object)
    ends[-1] = ends[-1].removesuffix(prefix)
    ranks = release.get_derived(fragments.format_ranks, "%d\t")[:row_count]
    genes = release.get_derived(fragments.format_tsv_genes).take(ranking.genes)
    return prefix + fragments.join_rows(ranks, genes, _numbers.take(ranking.codes), ends)


def get_gene_names(release: Release, gene_filter: GeneFilter, ids: str) -> Array:
    """Return, by gene, the one name that the option `ids` selects."""
    inputs = format_input_names(release, gene_filter, ids)
    return release.get_derived(_format_release_names, ids) if inputs is None else inputs


def format_input_names(release: Release, gene_filter: GeneFilter, ids: str) -> Array | None:
    """Return, by gene, the caller's name for it, or None unless `ids` is "input"."""
    if ids != "input":
        return None
    if not (names := gene_filter.input_names):
        raise InputError(MISSING_INPUT_NAMES)
    return fragments.encode_fragments(
        escape_cell(names.get(g, "")) for g in range(release.gene_count)
    )


def format_json_inputs(gene_filter: GeneFilter, genes: Array) -> list[Array]:
    """Return the column of fragments for the key `input`, if the caller gave `genes`."""
    columns = gene_filter.get_input_column(genes.tolist()) if gene_filter.input_names else {}
    return [
        np.array([b',"input":' + orjson.dumps(name) for name in names], object)
        for names in columns.values()
    ]


def format_gene_names(genes: Genes, ids: str) -> Array:
    """The id replaces a symbol that several genes share, which could be a positive's."""
    if ids == "id":
        return fragments.encode_fragments(map(escape_cell, genes.ids))
    counts = Counter([*genes.symbols, PADDING, "-"])
    pairs = zip(genes.ids, genes.symbols, strict=True)
    names = (symbol if counts[symbol] == 1 else id_ for id_, symbol in pairs)
    return fragments.encode_fragments(map(escape_cell, names))


def _format_release_names(release: Release, ids: str) -> Array:
    return format_gene_names(release.genes, ids)


def _format_json_genes(release: Release, branch: int | None) -> Array:
    """Return, by gene, its row from the id up to the score, for a term of `branch`."""
    genes = release.genes
    known = [None] * release.gene_count if branch is None else genes.known[branch].tolist()
    cells = zip(genes.ids, genes.symbols, genes.term_counts.tolist(), known, strict=False)
    rows = (
        {"id": id_, "symbol": symbol, "terms": term_count, "known_in_branch": is_known}
        for id_, symbol, term_count, is_known in cells
    )
    return np.array([orjson.dumps(row)[1:-1] + b',"score":' for row in rows], object)
