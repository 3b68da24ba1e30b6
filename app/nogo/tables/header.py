"""Find a table's header, which titles and comments may precede."""

import re
from collections.abc import Callable, Sequence
from itertools import dropwhile

from nogo.tables.cells import (
    compute_fraction,
    drop_missing,
    is_missing,
    is_number,
    normalize_heading,
)

# What R, pandas and spreadsheets call a column that has no name.
UNNAMED = r"|(v|x|column|unnamed|level)\d+|rownames?"
MAX_TITLE_ROWS = 200
INSPECTED_ROWS = 20
INSPECTED_COLUMNS = 200
Predicate = Callable[[str], object]
Rows = Sequence[Sequence[str]]


def find_header(
    rows: Rows, is_comment: Sequence[bool], headings: str, is_gene: Predicate, has_term: Predicate
) -> int | None:
    """Return the index of the row with most headings above the first row of data, or None.

    A heading matches the pattern `headings`, or is text above a column of numbers or of terms. A
    row of data has another cell that satisfies `is_gene` or `has_term`.
    """
    is_known = re.compile(f"{headings}|{UNNAMED}").fullmatch
    rows = [row[:INSPECTED_COLUMNS] for row in rows]
    best_index, best_count = None, 0
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        following = zip(rows[index + 1 :], is_comment[index + 1 :], strict=True)
        body = [cells for cells, is_skipped in following if not is_skipped][:INSPECTED_ROWS]
        if best_index is None and _are_column_numbers(row) and (row[1:] or row not in rows[1:]):
            return index
        if not body:
            break
        may_infer = len(row) > 1 and not any(map(is_number, row)) and any(row[1:])
        has_no_digit = not re.search(r"\d", "".join(row))
        has_row_names = row[0] == "" and all(row[1:]) and all(cells[0] for cells in body)
        matches, others = set(), []
        for column_index, cell in enumerate(row):
            column = [cells[column_index] for cells in body if column_index < len(cells)]
            heading = normalize_heading(cell)
            is_named = heading and is_known(heading) and not (len(row) == 1 and is_gene(cell))
            is_inferred = may_infer and (
                compute_fraction(column, _is_measurement) == 1
                or (has_no_digit and compute_fraction(column, has_term) == 1)
                or (has_row_names and not is_gene(cell) and not has_term(cell))
            )
            if (is_named or is_inferred) and not is_missing(cell) and cell not in column[:3]:
                matches.add(cell)
            else:
                others.append(cell)
        possible_data = row
        if len(matches) > best_count or is_comment[index]:
            # Beside other headings, a word such as TF is a heading too.
            possible_data = [cell for cell in others if not cell.isalpha()]
        is_data = any(is_gene(cell) or has_term(cell) for cell in possible_data)
        if is_comment[index]:
            is_prose = len(others) >= max(map(len, body))
            if is_data or is_prose or len(row) < max(2, min(map(len, body))):
                continue
        elif is_data:
            break
        elif len(matches) < best_count and 2 * len(drop_missing(row)) > max(map(len, body)) > 1:
            break  # a full row of data that the reader does not know
        elif len(matches) <= best_count and len(row) == 1:
            continue  # an entry of a list, although it is a word such as "name"
        if matches and len(matches) >= best_count:
            best_index, best_count = index, len(matches)
    return best_index


def lacks_first_heading(header: Sequence[str], rows: Rows) -> bool:
    """Return whether `rows` start with row names, above which R writes no heading."""
    if any(len(row) != len(header) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    return len({row[0] for row in rows}) == len(rows)


def _is_measurement(cell: str) -> bool:
    return bool(is_number(cell)) or cell.lower() in ("true", "false")


def _are_column_numbers(row: Sequence[str]) -> bool:
    """pandas heads unnamed columns 0, 1, 2 and so on, after a blank for each level of its index."""
    numbers = list(dropwhile(lambda cell: not cell, row))
    return bool(numbers) and numbers == list(map(str, range(len(numbers))))
