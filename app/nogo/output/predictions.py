"""Write a table of predictions again, with its new scores."""

from collections.abc import Iterator

import polars as pl

from nogo.output.tsv import NEEDS_ESCAPING, escape_cell
from nogo.queries.pairs.rescore import RescoreStream
from nogo.resolution.readers.term_pairs import TermPairReader
from nogo.tables.batches import CELLS, get_cell
from nogo.tables.cells import is_number

FORMULA = r"(^|\t)( *[=+@-])"


def iter_tsv(stream: RescoreStream) -> Iterator[bytes]:
    """Yield every line in its order. A line that is not a row is written as it was read."""
    reader, batches = stream.open()
    titles = pl.Series(reader.table.titles, dtype=pl.String).str.replace_all(FORMULA, "$1'$2")
    header = [_join_cells(reader.table.header)] if reader.table.header else []
    preamble = "".join(f"{line}\n" for line in [*titles, *header])
    for rows, pairs in batches:
        score = pl.when("is_changed").then(pl.col("score").cast(pl.String)).otherwise("score_text")
        pairs = pairs.with_columns(score_text=score)
        comments = rows.filter("is_comment")
        rows = rows.filter(~pl.col("is_comment"))
        lines = (_format_matrix if reader.is_matrix else _format_pairs)(reader, rows, pairs)
        if comments.height:
            comments = comments.select("line", text=get_cell(0).str.replace_all(FORMULA, "$1'$2"))
            lines = pl.concat([lines, comments]).sort("line", maintain_order=True)
        if lines.height:
            text = lines["text"].str.join("\n").item()
            yield f"{preamble}{text}\n".encode()
            preamble = ""


def _format_pairs(reader: TermPairReader, rows: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return a line for each pair, so a row that lists several terms becomes several lines."""
    if pairs.height > rows.height:
        rows = rows.join(pairs.select("line"), "line", maintain_order="left")
    columns = {"term": pairs["term"], "score": pairs["score_text"]}
    return _format_rows(rows, {reader.selection[role].first: columns[role] for role in columns})


def _format_matrix(reader: TermPairReader, rows: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    indices = reader.selection["matrix"].indices
    scores = pairs["score_text"].to_numpy().reshape(-1, len(indices))
    lines = []
    for cells, row_scores in zip(rows["cells"].to_list(), scores, strict=True):
        for index, score in zip(indices, row_scores, strict=True):
            cells[index] = score
        lines.append(_join_cells(cells))
    return rows.select("line", text=pl.Series(lines, dtype=pl.String))


def _format_rows(rows: pl.DataFrame, replacements: dict[int, pl.Series]) -> pl.DataFrame:
    """Join each row's cells, with `replacements` for those at some indices."""
    parts, start = [], 0
    for index in sorted(replacements):
        if index > start:
            parts.append(CELLS.list.slice(start, index - start).list.join("\0"))
        parts.append(pl.lit(replacements[index]))
        start = index + 1
    parts.append(pl.when(CELLS.list.len() > start).then(CELLS.list.slice(start).list.join("\0")))
    joined = rows.select(pl.concat_str(parts, separator="\0", ignore_nulls=True)).to_series()
    needs_escaping = joined.str.contains(NEEDS_ESCAPING.pattern.replace("^", r"(^|\x00)"))
    text = joined.str.replace_all("\0", "\t", literal=True)
    if escaped := [_join_cells(line.split("\0")) for line in joined.filter(needs_escaping)]:
        text = text.scatter(needs_escaping.arg_true(), escaped)
    return rows.select("line", text=text)


def _join_cells(cells: list[str]) -> str:
    return "\t".join(
        text if is_number(text) and "\n" not in text else escape_cell(text) for text in cells
    )
