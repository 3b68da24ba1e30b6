"""Read a file as text, a few megabytes at a time. It may be compressed, or be a workbook."""

import bz2
import codecs
import io
import lzma
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from nogo.errors import InputError

CHUNK_CHARACTERS = 2_000_000  # also bounds a chunk's lines, which cost memory even if blank
MAX_LINE_CHARACTERS = 10_000_000
MAX_LIST_CHARACTERS = 20_000_000
MAX_COLUMNS = 250_000  # a row of a GMT file may list a whole genome
MAX_CELL_CHARACTERS = 1_000_000
# Real annotations and predictions compress 5 to 40 times.
MAX_COMPRESSION_RATIO = 200
DECOMPRESSION_ERRORS: Any = (EOFError, lzma.LZMAError, isal_zlib.error, igzip.BadGzipFile)
OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": igzip.open,
    b"\xfd7z": lzma.open,
    b"BZh": bz2.open,
}
ZIP_SIGNATURE = b"PK\x03"


class FileText(str):
    """The content of a file, which may have its own header and columns, as against one name."""

    @classmethod
    def normalize(cls, text: str) -> "FileText":
        """Return pasted `text` as a file's would be decoded."""
        return cls(text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n"))


def iter_chunks(source: Path | str, chunk_size: int = CHUNK_CHARACTERS) -> Iterator[str]:
    """Yield a file's text, or a string, in chunks of whole lines and about `chunk_size` long."""
    if isinstance(source, str):
        yield from (m[0] for m in re.finditer(rf"(?s).{{1,{chunk_size}}}[^\n]*\n?", source))
        return
    try:
        with source.open("rb") as file:
            yield from _read_chunks(file, str(source), chunk_size, source.stat().st_size)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error


def read_head(source: Path | str) -> str:
    """Return enough of the start of `source` to recognise its format."""
    return next(iter_chunks(source, 1_000_000), "")


def read_text(source: Path | bytes) -> str:
    """Return the whole text of `source`, which is a path or a file's content."""
    if isinstance(source, Path):
        name, batches = str(source), iter_chunks(source)
    else:
        name, file = "The input", io.BufferedReader(io.BytesIO(source))
        batches = _read_chunks(file, name, CHUNK_CHARACTERS, len(source))
    text = ""
    for batch in batches:
        text += batch
        if len(text) > MAX_LIST_CHARACTERS:
            raise InputError(
                f"{name} is too long: the limit is {MAX_LIST_CHARACTERS:,} characters."
            )
    return text


def ends_with_newline(path: Path) -> bool:
    """Return whether `path` ends with a line break, as a file that was cut off rarely does."""
    return deque(iter_chunks(path), maxlen=1)[0].endswith("\n")


def looks_like_markup(text: str) -> bool:
    return text.lstrip().startswith("<")


def _read_chunks(file: Any, name: str, chunk_size: int, byte_count: int) -> Iterator[str]:
    """Decode the buffered binary `file` of `byte_count` bytes, and limit its expansion."""
    character_count, limit = 0, max(MAX_LIST_CHARACTERS, MAX_COMPRESSION_RATIO * byte_count)
    for chunk in _decode_chunks(file, name, chunk_size):
        if (character_count := character_count + len(chunk)) > limit:
            raise InputError(
                f"{name} is too long: its {byte_count:,} bytes expand to over {limit:,} "
                "characters. If that is right, give it as an uncompressed text file."
            )
        yield chunk


def _decode_chunks(file: Any, name: str, chunk_size: int) -> Iterator[str]:
    signature = file.peek(3)[:3]
    if signature == ZIP_SIGNATURE:
        from nogo.tables.workbooks import iter_workbook_chunks  # slow to load

        yield from iter_workbook_chunks(file, name, chunk_size)
        return
    # Excel's "Unicode text" is UTF-16, and starts with a mark that says so.
    encoding = "utf-16" if signature.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
    decompressed = OPENERS[signature](file) if signature in OPENERS else file
    try:
        with io.TextIOWrapper(decompressed, encoding, "replace") as text:
            while chunk := text.read(chunk_size):
                rest = text.readline(MAX_LINE_CHARACTERS)
                if len(rest) == MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters."
                    )
                if "\0" in chunk or "\0" in rest:
                    raise InputError(
                        f"{name} is not text: it holds NUL bytes. Save it as UTF-8 text, or as an "
                        ".xlsx workbook."
                    )
                yield chunk + rest
    except (*DECOMPRESSION_ERRORS, OSError) as error:
        raise InputError(
            f"{name} is incomplete or damaged ({error}). Download or copy it again."
        ) from error
