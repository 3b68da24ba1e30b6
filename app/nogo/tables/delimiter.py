"""Detect the character that delimits a table's cells."""

import re
from collections import Counter
from collections.abc import Sequence


def find_delimiter(lines: Sequence[str], allowed: str) -> str | None:
    """Return the character of `allowed` that delimits `lines`, or None if they have one column.

    A character that most lines have may also occur inside a cell, as in "G1,GO:1;GO:2". The
    delimiter then comes first in the line, or occurs equally often in more of the lines.
    """
    # Text rarely holds a tab by chance, and ids such as sp|P04637 often hold a bar.
    if "\t" in allowed and 0 < len(lines) <= 2 * sum("\t" in line for line in lines):
        return "\t"
    lines = [re.sub(r'"[^"]*("|$)', "x", line[:5000]).strip() for line in lines]
    lines = [re.sub(r"\s*([;,|])\s*|\s+", lambda match: match[1] or " ", line) for line in lines]

    def is_common(character: str) -> bool:
        return character in allowed and 2 * sum(character in line for line in lines) > len(lines)

    def count_consistent_lines(character: str) -> int:
        return max(Counter(line.count(character) for line in lines if character in line).values())

    def sum_offsets(character: str) -> int:
        return sum(line.find(character) if character in line else len(line) for line in lines)

    if is_common(";"):  # the semicolon goes with the decimal comma
        lines = [re.sub(r"(?<=\d),(?=\d)", ".", line) for line in lines]
    candidates = sorted(filter(is_common, ";, "), key=sum_offsets)
    has_phrases = 2 * sum(line.count(" ") == 1 for line in lines) <= len(lines)
    if len(candidates) > 1 and " " in candidates and (has_phrases or candidates[0] != " "):
        candidates.remove(" ")
    if not candidates:
        return "|" if is_common("|") else None
    return max(candidates, key=count_consistent_lines)
