"""Predicates on a cell, or on a column of cells: missing values, numbers and row numbers."""

import re
from collections.abc import Callable, Sequence

SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
# Fly has genes called na and nan, so letter case counts here.
_MISSING = " - -- --- . ? NA N/A n/a <NA> NaN None NONE none null NULL ---NA--- []"
MISSING_VALUES = frozenset([*_MISSING.split(" "), *SPREADSHEET_ERRORS])
MISSING = "|".join(map(re.escape, sorted(MISSING_VALUES)))
NUMBER = r"[-+\u2212<>]?\s?(\d[\d,.]*|\.\d+|[Ii]nf)([eE][-+]?\d+)?\s?%?"

is_missing = MISSING_VALUES.__contains__
is_number = re.compile(NUMBER).fullmatch
is_integer = re.compile(r"[0-9]{1,15}(\.0)?").fullmatch  # pandas writes 7157.0


def find_formatted_integer(cells: Sequence[str]) -> str | None:
    """Return a cell that shows that a spreadsheet has written ids as 7,157 or as 7.157E+03."""
    if any(re.search(r"(?<![\d.])\d{4}", cell) for cell in cells):
        return None
    is_formatted = re.compile(r"\d{1,3}([,. ]\d{3})+|\d\.\d+[eE]\+\d+").fullmatch
    return next(filter(is_formatted, cells), None)


def normalize_heading(heading: str) -> str:
    """Return `heading` in lower case and without punctuation, so that Gene_ID equals "gene id"."""
    return re.sub(r"[\W_]", "", heading[:200].lower())


def drop_missing(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not is_missing(cell)]


def compute_fraction(cells: Sequence[str], predicate: Callable[[str], object]) -> float:
    """Return the fraction of the non-missing `cells` that satisfy `predicate`, or 0 if none."""
    values = drop_missing(cells)
    return sum(map(bool, map(predicate, values))) / max(len(values), 1)


def are_row_numbers(cells: Sequence[str]) -> bool:
    """Return whether the distinct `cells` are consecutive integers from 0 or 1."""
    if not all(map(is_integer, cells)):
        return False
    numbers = set(map(float, cells))
    return len(numbers) > 1 and min(numbers) <= 1 and max(numbers) - min(numbers) < len(numbers)
