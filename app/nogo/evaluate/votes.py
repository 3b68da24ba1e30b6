"""Read the terms that define a gold standard of pairs: a list, or a table of experts' votes."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.go.id_patterns import GO_ID, has_go_id
from nogo.go.ontology import Ontology
from nogo.go.table_roles import TERM
from nogo.resolution.readers.term_lists import read_term_entries
from nogo.resolution.terms.ids import parse_term_id
from nogo.tables import text_files
from nogo.tables.columns import select_columns
from nogo.tables.schema import ColumnOptions, Schema
from nogo.tables.table import Table

VOTE_WORDS = dict.fromkeys(("x", "y", "yes", "true"), True)
VOTE_WORDS |= dict.fromkeys(("", "-", "n", "no", "false", "na"), False)
TOTAL_HEADINGS, EXPERT_HEADINGS = "total|sum|votes|count", ".*(expert|voter|curator).*"
SCHEMA = Schema((TERM,), (), other_headings=f"ids?|name|{TOTAL_HEADINGS}|{EXPERT_HEADINGS}")
NO_GO_ID_MESSAGE = "{} contains no GO id such as GO:0006412."


def read_term_list(
    path: Path, option_name: str, ontology: Ontology, options: ColumnOptions
) -> tuple[Array, list[str]]:
    """Return a mask of the ontology's terms that `path` lists, and notes on unresolved ids."""
    ids = read_term_entries([text_files.FileText(text_files.read_text(path))], option_name, options)
    if not any(map(parse_term_id, ids)):
        raise InputError(NO_GO_ID_MESSAGE.format(path))
    masks, notes = _resolve_id_lists(path, ontology, [ids])
    return masks[0], notes


def read_votes(
    path: Path, ontology: Ontology, min_votes: int | None, options: ColumnOptions
) -> tuple[Array, list[str]]:
    """Return a mask of the terms with `min_votes` (default: two thirds of the experts), and notes.

    The table has a column for each expert, or a row for each expert and term.
    """
    table = Table(text_files.read_text(path), "votes", SCHEMA, options)
    all_rows = [cells for _, cells in table.iter_rows()]
    if not (rows := [cells for cells in all_rows if has_go_id(" ".join(cells))]):
        raise InputError(NO_GO_ID_MESSAGE.format(path))
    term_column = select_columns(table)["term"].first
    table.sample = rows
    ids_by_expert: dict[object, list[str]] = {}
    for expert, term_cell, vote in _iter_votes(table, term_column):
        approved_ids = ids_by_expert.setdefault(expert, [])
        ids = re.findall(GO_ID, term_cell)
        if is_approved := _parse_vote(vote):
            approved_ids += ids
        elif ids and is_approved is None:
            raise InputError(f"{path} has the vote {vote!r} for {ids[0]}. Write 1 or 0.")
    expert_count = len(ids_by_expert)
    if expert_count < (min_votes or 2):
        raise InputError(
            f"{path} needs the votes of at least {min_votes or 2} experts, got {expert_count}. "
            "Give a column of GO ids and a column of 1 or 0 for each expert, or the two columns "
            "expert and term."
        )
    masks, unresolved_notes = _resolve_id_lists(path, ontology, list(ids_by_expert.values()))
    min_votes = min_votes or math.ceil(2 * expert_count / 3)
    notes = [
        f"A term is specific with {min_votes} of {expert_count} votes, each of which counts for "
        "its descendants too."
    ]
    if skipped_count := len(all_rows) - len(rows):
        notes.append(f"{path.name}: {skipped_count:,} rows have no GO id.")
    return (ontology.ancestors @ masks.T).sum(axis=1) >= min_votes, notes + unresolved_notes


def _iter_votes(table: Table, term_column: int) -> Iterator[tuple[object, str, str]]:
    """Yield (expert, term cell, vote cell) for `table.sample`, in either layout."""
    headings, row_count = table.headings, len(table.sample)
    columns = [table.get_sample_column(index) for index in range(len(headings))]
    # The indices of the columns that may contain experts or votes.
    indices = [
        index
        for index, cells in enumerate(columns)
        if (any(cells) or headings[index])
        and not has_go_id(cells[0])
        and not re.fullmatch(f"{TOTAL_HEADINGS}|{TERM.excluded_headings}", headings[index])
    ]
    vote_counts = [sum(_parse_vote(cell) is not None for cell in cells) for cells in columns]
    vote_indices = [index for index in indices if 2 * vote_counts[index] > row_count]
    expert_indices = [index for index in indices if re.fullmatch(EXPERT_HEADINGS, headings[index])]
    has_totals = any(re.fullmatch(TOTAL_HEADINGS, heading) for heading in headings)
    has_expert_column = len(expert_indices) == 1 and len(vote_indices) <= 2
    if has_expert_column or (len(indices) == 1 and not has_totals):
        expert_index = (expert_indices or indices)[0]
        vote_columns = (columns[index] for index in vote_indices if index != expert_index)
        votes = next(vote_columns, ["1"] * row_count)
        yield from zip(columns[expert_index], columns[term_column], votes, strict=True)
    else:
        for index in vote_indices:
            yield from zip([index] * row_count, columns[term_column], columns[index], strict=True)


def _parse_vote(cell: str) -> bool | None:
    try:
        return {1.0: True, 0.0: False}.get(float(cell))
    except ValueError:
        return VOTE_WORDS.get(cell.lower())


def _resolve_id_lists(
    path: Path, ontology: Ontology, id_lists: list[list[str]]
) -> tuple[Array, list[str]]:
    """Return a mask of `id_lists` x the ontology's terms, and a note on any unresolved ids."""
    masks, unresolved = np.zeros((len(id_lists), len(ontology.ids)), bool), set()
    for mask, ids in zip(masks, id_lists, strict=True):
        for raw_id in ids:
            terms = ontology.resolve(parse_term_id(raw_id) or raw_id)
            mask[terms] = True
            if not terms:
                unresolved.add(raw_id)
    examples = ", ".join(sorted(unresolved)[:5])
    note = f"{len(unresolved):,} ids are not live in ontology {ontology.version} ({examples})."
    return masks, [f"{path.name}: {note}"] if unresolved else []
