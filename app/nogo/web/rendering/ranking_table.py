"""Render the rows of a table of negatives, which would take a template most of a page's time."""

import numpy as np
from markupsafe import Markup, escape

from nogo.arrays import Array
from nogo.output.fragments import NumberFragments, encode_fragments, format_ranks, join_rows
from nogo.queries.lists.negatives import RankedList
from nogo.release.contents import GeneNames
from nogo.release.release import Release
from nogo.store.ranking_format import encode_scores
from nogo.web.rendering.links import Links, quote_segment

MAX_TABLE_ROWS = 1000
_risk_cells = NumberFragments(b'<td class="num">%b</td>')
_score_cells = NumberFragments(b'<td class="num wide-only">%b</td>')
_KNOWN_CELLS = encode_fragments(["<td>no</td></tr>\n", "<td>yes</td></tr>\n"])


def render_ranking_rows(links: Links, ranked: RankedList) -> Markup:
    """The columns are those of the macro `render_ranking_table`."""
    release, column, top = ranked.release, ranked.column, ranked.ranking.take_top(MAX_TABLE_ROWS)
    genes, row_count = top.genes, len(top.genes)
    prefix, suffix = links.get_gene_affixes(None if column is None else release.terms.ids[column])
    ids, names, term_counts = release.get_derived(_format_gene_cells).take(genes, axis=1)
    if column is None:
        row_ends = np.full(row_count, b"</tr>\n", object)
    else:
        row_ends = _KNOWN_CELLS.take(release.genes.known[release.terms.branches[column], genes])
    rows = join_rows(
        release.get_derived(format_ranks, '<tr><td class="num">%d</td><td><a href="')[:row_count],
        encode_fragments([escape(prefix)]).repeat(row_count),
        ids,
        encode_fragments([escape(suffix)]).repeat(row_count),
        names,
        _risk_cells.take(encode_scores(ranked.risks[:row_count])),
        _score_cells.take(top.codes),
        term_counts,
        row_ends,
    )
    return Markup(rows.decode())


def _format_gene_cells(release: Release) -> Array:
    """Return 3 x genes fragments: the id for a URL, the symbol and name, and the term count."""
    genes, gene_count = release.genes, release.gene_count
    names = zip(genes.symbols[:gene_count], release.get_content(GeneNames).names, strict=False)
    name_cells = (f'">{escape(s)}</a> <span class="name">{escape(n)}</span></td>' for s, n in names)
    counts = range(genes.term_counts.max() + 1)
    count_cells = encode_fragments(f'<td class="num wide-only">{count}</td>' for count in counts)
    ids = encode_fragments(map(quote_segment, genes.ids[:gene_count]))
    return np.stack([ids, encode_fragments(name_cells), count_cells.take(genes.term_counts)])
