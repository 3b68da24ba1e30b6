"""A user's table: its delimiter, its format, its header and its rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from nogo.errors import InputError
from nogo.tables import text_files
from nogo.tables.cells import SPREADSHEET_ERRORS, drop_missing, normalize_heading
from nogo.tables.data_frames import MemoryTable, format_cell
from nogo.tables.delimiter import find_delimiter
from nogo.tables.header import UNNAMED, find_header, lacks_first_heading
from nogo.tables.schema import ColumnOptions, Format, Schema
from nogo.tables.text_files import MAX_CELL_CHARACTERS, MAX_COLUMNS

SAMPLE_ROWS = 300
SAMPLE_COLUMNS = 1000
COMMENT = r"^(?:[#!]|```|(?:sep=.|\[|\])\s*$)"
SPREADSHEET_ERROR = f"^(?:{'|'.join(map(re.escape, SPREADSHEET_ERRORS))})"
# A tab-separated cell that continues after its closing quote, or never has one.
LOOSE_QUOTE = re.compile(r'(?:^|\t)"(?:(?:[^"\n]|"")*+"[^\t\n]|[^"\t]*+\t[^"\n]*+$)')
Row: TypeAlias = list[str]
Source: TypeAlias = Path | str | MemoryTable  # a file, its text, or its cells


class Table:
    def __init__(self, source: Source, name: str, schema: Schema, options: ColumnOptions) -> None:
        """Inspect the start of `source`. `name` is that of the option that supplied it."""
        self.source, self.name, self.schema, self.options = source, name, schema, options
        self.label = str(source) if isinstance(source, Path) else f"`{name}`"
        self.term_pattern = "|".join(filter(None, (r.value_pattern for r in schema.roles)))
        self.comment_pattern = "|".join(filter(None, [COMMENT, schema.comment_pattern]))
        self._has_term = re.compile(self.term_pattern or "(?!)").search
        self._starts_comment = re.compile(self.comment_pattern).match
        role_names = {role.name for role in schema.roles}
        self._formats = [entry for entry in schema.formats if role_names & entry.columns.keys()]
        self.delimiter: str | None = "\t"
        self.format: Format | None = None
        self.header: Row = []
        self.titles: list[str] = []  # the lines above the header or, without one, the first row
        self.first_line = 1
        self.row_count = self.comment_count = 0  # of the lines that the iterators have passed
        self._head_lines: list[tuple[int, str]] = []  # the first lines, with their numbers
        if isinstance(source, MemoryTable):
            self.header, rows = source.header, self.iter_lines()
        else:
            self._inspect_text(source)
            rows = self._parse_lines(self._head_lines[self.first_line - 1 :], is_strict=False)
        self.sample = list(islice((r for _, r in rows if not isinstance(r, str)), SAMPLE_ROWS))
        if self.header and lacks_first_heading(self.header, self.sample):
            self.header = ["", *self.header]
        self.headings = [
            "" if re.fullmatch(rf"{UNNAMED}|\d+", heading) else heading
            for heading in map(normalize_heading, self.header)
        ]
        self.width = max(map(len, [self.header, *self.sample]))
        self.headings += [""] * (min(self.width, SAMPLE_COLUMNS) - len(self.headings))
        self.format = self.format or self._find_format_by_header()

    def iter_rows(self) -> Iterator[tuple[int, Row]]:
        """Yield each row's line number and cells, and update `row_count` and `comment_count`."""
        for line_number, row in self.iter_lines():
            if isinstance(row, str):
                self.comment_count += 1
            else:
                self.row_count += 1
                yield line_number, row

    def iter_lines(self, first_line: int = 0) -> Iterator[tuple[int, Row | str]]:
        """Yield each line's number and its cells, or its text if it is a comment."""
        source, first_line = self.source, first_line or self.first_line
        if isinstance(source, MemoryTable):
            rows = zip(*source.columns, strict=True)
            return enumerate(([format_cell(value).strip() for value in row] for row in rows), 1)
        lines = chain.from_iterable(map(io.StringIO, text_files.iter_chunks(source)))
        return self._parse_lines(islice(enumerate(lines, 1), first_line - 1, None), is_strict=True)

    def get_sample_column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.sample]

    def get_heading(self, index: int) -> str:
        """Return the normalised heading of the column at `index`, or "" if it has none."""
        return self.headings[index] if index < len(self.headings) else ""

    def find_headings(self, pattern: str) -> list[int]:
        """Return the indices of the columns whose normalised heading matches `pattern`."""
        matches = re.compile(pattern).fullmatch
        return [index for index, name in enumerate(self.headings) if matches(name)]

    def is_comment(self, line: str) -> bool:
        return bool(self._starts_comment(line)) and not re.match(SPREADSHEET_ERROR, line)

    def describe_column(self, index: int) -> str:
        heading = self.header[index][:40] if index < len(self.header) else ""
        return f"column {index + 1} ({heading})" if heading else f"column {index + 1}"

    def _inspect_text(self, source: Path | str) -> None:
        head = text_files.read_head(source)
        self._head_lines = list(enumerate(islice(io.StringIO(head), 10 * SAMPLE_ROWS), 1))
        self.delimiter = find_delimiter(self._get_typical_lines(), self.schema.delimiters)
        parsed = list(islice(self._parse_lines(self._head_lines, is_strict=False), 2 * SAMPLE_ROWS))
        is_comment = [isinstance(row, str) for _, row in parsed]
        rows = [self._split_comment(row) if isinstance(row, str) else row for _, row in parsed]
        self.format = self._find_format_by_rows([r for _, r in parsed if not isinstance(r, str)])
        if self.format:
            self.header = list(self.format.header)
            return
        index = find_header(
            rows, is_comment, self._get_known_headings(), self.schema.is_gene, self._has_term
        )
        if index is None:
            title_count = self._count_titles(rows, is_comment)
            header_line = self.first_line = parsed[title_count][0] if title_count else 1
        else:
            self.header, header_line = rows[index], parsed[index][0]
            self.first_line = parsed[index + 1][0] if index + 1 < len(parsed) else header_line + 1
        lines = (line.rstrip() for _, line in self._head_lines[: header_line - 1])
        self.titles = [line for line in lines if line.strip(f"{self.delimiter or ''} ")]

    def _get_typical_lines(self) -> list[str]:
        """Return lines that show the delimiter, which titles and rows without a term may lack."""
        lines = [line for _, line in self._head_lines if line.strip(' \t\n,;"')]
        lines = [line for line in lines if not self.is_comment(line)]
        with_terms = list(filter(self._has_term, lines))
        if len(with_terms) > 2:  # enough to outweigh a title, and the first line may be the header
            with_terms = list(dict.fromkeys([lines[0], *with_terms]))
        return (with_terms or lines)[:100]

    def _get_known_headings(self) -> str:
        patterns = [self.schema.other_headings]
        patterns += [role.headings for role in self.schema.roles if role.headings != ".*"]
        for role in self.schema.roles:
            selectors = chain(*self.options.get_selectors(role.option, self.name))
            patterns += [normalize_heading(s) for s in selectors if not re.match(r"\d+-?$", s)]
        return "|".join(patterns)

    def _count_titles(self, rows: list[Row], is_comment: list[bool]) -> int:
        """Count the leading rows that are a single phrase, in a table of several columns."""
        for index, row in enumerate(rows if self.delimiter else []):
            is_phrase = len(drop_missing(row)) == 1 and " " in row[0]
            is_data = self._has_term(row[0]) or any(map(self.schema.is_gene, row[0].split()[:50]))
            if not is_comment[index] and (is_data or not is_phrase):
                return 0 if all(is_comment[:index]) else index
        return 0

    def _find_format_by_rows(self, rows: list[Row]) -> Format | None:
        text = "".join("\t".join(row[:30])[:2000] + "\n" for row in rows[:SAMPLE_ROWS])
        candidates = (entry for entry in self._formats if entry.rows_pattern)
        return next((entry for entry in candidates if re.match(entry.rows_pattern, text)), None)

    def _find_format_by_header(self) -> Format | None:
        header = " ".join(self.headings[:SAMPLE_COLUMNS]).rstrip()
        suffixes = self.source.name.lower().split(".")[1:] if isinstance(self.source, Path) else []
        for candidate in self._formats:
            has_header = candidate.header_pattern and re.search(candidate.header_pattern, header)
            if has_header or candidate.suffix in filter(None, suffixes):
                return candidate
        return None

    def _parse_lines(
        self, lines: Iterable[tuple[int, str]], *, is_strict: bool
    ) -> Iterator[tuple[int, Row | str]]:
        """Parse numbered `lines`. Unless `is_strict`, they may end in the middle of a row."""
        if self.format and self.format.line_pattern:
            yield from _match_lines(lines, self.format)
            return
        lines = iter(lines)
        for line_number, line in lines:
            if self.is_comment(line):
                yield line_number, line.rstrip("\n")
                continue
            try:
                cells = self._split_line(line, (text for _, text in lines), is_strict=is_strict)
            except csv.Error as error:
                raise InputError(
                    f"{self.label} has a stray quote in line {line_number}: {error}."
                ) from error
            if is_strict and len(line) >= MAX_COLUMNS:
                self._check_size(line_number, cells)
            if any(cells):
                yield line_number, cells[:MAX_COLUMNS]

    def _split_line(
        self, line: str, following: Iterable[str] = (), *, is_strict: bool = False
    ) -> Row:
        """Split `line` into cells. A quoted cell may continue in the `following` lines."""
        delimiter = self.delimiter
        if delimiter is None:
            return [line.strip()]
        # Files that were joined together may have spaces in some rows and tabs in others.
        if delimiter == " " or (delimiter == "\t" and "\t" not in line and self._has_term(line)):
            line, delimiter = re.sub(r"[ \t]+", " ", line.strip()) + "\n", " "
        if '"' not in line or (delimiter == "\t" and LOOSE_QUOTE.search(line)):
            return list(map(str.strip, line.split(delimiter, MAX_COLUMNS)))
        csv.field_size_limit(text_files.MAX_LINE_CHARACTERS)
        lines = chain([line], following)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=is_strict)
        cells = next(reader)
        if is_strict and reader.line_num > 1 and any("\t" in cell for cell in cells):
            raise csv.Error("it would join several rows")
        return list(map(str.strip, cells))

    def _split_comment(self, line: str) -> Row:
        """Many programs write their header as a comment."""
        text = line.lstrip("#!") if self.delimiter == " " else line  # "#" is not a column
        return self._split_line(text) if line.startswith(("#", "!")) else [line]

    def _check_size(self, line_number: int, cells: Row) -> None:
        if len(cells) > MAX_COLUMNS:
            problem = f"over {MAX_COLUMNS:,} columns"
        elif max(map(len, cells)) > MAX_CELL_CHARACTERS:
            problem = f"a cell of over {MAX_CELL_CHARACTERS:,} characters"
        else:
            return
        raise InputError(f"{self.label} has {problem} in line {line_number}, which is the limit.")


def _match_lines(
    lines: Iterable[tuple[int, str]], table_format: Format
) -> Iterator[tuple[int, Row]]:
    match_row = re.compile(table_format.line_pattern).match
    match_section = re.compile(table_format.section_pattern or "(?!)").match
    section: tuple[str, ...] = ()
    for line_number, line in lines:
        if match := match_section(line):
            section = match.groups()
        elif match := match_row(line):
            yield line_number, [*section, *match.groups("")]
