"""Read an .xlsx workbook as tab-separated text."""

import csv
import io
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any
from zipfile import ZipFile

import openpyxl

from nogo.errors import InputError
from nogo.limits import yield_control
from nogo.tables.text_files import MAX_LINE_CHARACTERS

MAX_UNPACKED_BYTES, MAX_STYLE_BYTES = 30_000_000, 1_000_000
MAX_XML_ELEMENTS = 1_200_000  # a parsed element takes up to 600 bytes, and a cell has 2 or 3
INSPECTED_ROWS = 1000
MAX_CELLS = 2_000_000


def iter_workbook_chunks(file: IO[bytes], name: str, chunk_size: int) -> Iterator[str]:
    """Yield the only filled sheet of `file` in chunks of about `chunk_size` characters."""
    text, cell_count = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    try:
        for row in _load_only_sheet(file, name).values:
            yield_control()
            if (cell_count := cell_count + len(row) + 1) > MAX_CELLS:
                raise InputError(f"{name} has over {MAX_CELLS:,} cells. Save it as text.")
            # Every cell of a row may refer to one long shared string.
            if sum(len(cell) for cell in row if isinstance(cell, str)) > MAX_LINE_CHARACTERS:
                raise InputError(f"{name} has a row of over {MAX_LINE_CHARACTERS:,} characters.")
            writer.writerow(row)
            if text.tell() > chunk_size:
                yield text.getvalue()
                text.seek(0)
                text.truncate()
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"{name} is a zip archive, but no readable .xlsx workbook. Unpack it, or save the "
            "table as text."
        ) from error
    yield text.getvalue()


def _load_only_sheet(file: IO[bytes], name: str) -> Any:
    archive = ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as text.")
    if any(m.file_size > MAX_STYLE_BYTES for m in archive.infolist() if "styles" in m.filename):
        raise InputError(f"{name} has over {MAX_STYLE_BYTES:,} bytes of styles. Save it as text.")
    parts = (archive.open(member).read(member.file_size) for member in archive.infolist())
    if sum(part.count(b"<") - part.count(b"</") for part in parts) > MAX_XML_ELEMENTS:
        raise InputError(f"{name} has over {MAX_XML_ELEMENTS:,} XML elements. Save it as text.")
    with warnings.catch_warnings(action="ignore"):  # on styles, which do not matter here
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state too few rows
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    filled = [sheet for sheet in visible if any(map(any, islice(sheet.values, INSPECTED_ROWS)))]
    if len(filled) > 1:
        titles = ", ".join(sheet.title for sheet in filled[:10])
        raise InputError(
            f"{name} has {len(filled)} sheets: {titles}. Save the one that you mean by itself."
        )
    return (filled or sheets)[0]
