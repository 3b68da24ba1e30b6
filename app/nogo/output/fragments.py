"""Serialize rows by joining cached fragments, several times faster than formatting each cell.

Fragments are held in object arrays of bytes, which `take` looks up by gene, rank or code.
"""

from collections.abc import Iterable

import numpy as np

from nogo.arrays import Array
from nogo.output.tsv import escape_cell
from nogo.release.release import Release
from nogo.store.ranking_format import SCORE_LEVELS, format_score


class NumberFragments:
    """The text of each score code within `template`, formatted on first use."""

    def __init__(self, template: bytes = b"%b") -> None:
        self._template = template
        self._texts = np.empty(len(SCORE_LEVELS), object)
        self._is_cached = np.zeros(len(SCORE_LEVELS), bool)

    def take(self, codes: Array) -> Array:
        is_cached = self._is_cached.take(codes)
        if not is_cached.all():
            for code in set(codes[~is_cached].tolist()):
                self._texts[code] = self._template % format_score(code).encode()
                self._is_cached[code] = True
        return self._texts.take(codes)


def encode_fragments(texts: Iterable[str]) -> Array:
    return np.array([text.encode() for text in texts], object)


def join_rows(*columns: Array) -> bytes:
    """Concatenate the equally long `columns` of fragments, row by row."""
    cells = [b""] * (len(columns[0]) * len(columns))
    for index, column in enumerate(columns):
        cells[index :: len(columns)] = column.tolist()
    return b"".join(cells)


def format_ranks(release: Release, template: str) -> Array:
    """Return each rank from 1 within `template`."""
    return encode_fragments(template % rank for rank in range(1, release.gene_count + 1))


def format_tsv_genes(release: Release) -> Array:
    """Return each gene's id and symbol, each followed by a tab."""
    pairs = zip(release.genes.ids, release.genes.symbols, strict=True)
    return encode_fragments(f"{escape_cell(id_)}\t{escape_cell(symbol)}\t" for id_, symbol in pairs)
