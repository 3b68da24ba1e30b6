"""Group and compress streams of bytes."""

import json
import struct
import time
from collections.abc import Iterable, Iterator
from typing import Any

from isal import isal_zlib

CHUNK_BYTES = 1 << 20
CHUNK_SECONDS = 0.05
GZIP_BLOCK_BYTES = 1 << 18


def group_chunks(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Join `parts` into chunks. Slow work gives small ones, so that a server can interleave it."""
    buffer: list[bytes] = []
    byte_count, start_time = 0, time.monotonic()
    for part in parts:
        buffer.append(part)
        byte_count += len(part)
        if byte_count >= CHUNK_BYTES or time.monotonic() > start_time + CHUNK_SECONDS:
            yield b"".join(buffer)
            buffer, byte_count, start_time = [], 0, time.monotonic()
    yield b"".join(buffer)


def compress_chunks(
    chunks: Iterable[bytes], provenance: dict[str, Any] | None = None
) -> Iterator[bytes]:
    """Yield gzip, with `provenance` as a line of JSON in its comment.

    An interrupted stream lacks gzip's trailer, so a reader never takes it for a complete one.
    """
    comment = b"\x10\0\0\0\0\0\xff\n%b\n\0" % json.dumps(provenance).encode()
    yield b"\x1f\x8b\x08" + (comment if provenance else b"\0\0\0\0\0\0\xff")
    compressor, checksum, byte_count = isal_zlib.compressobj(1, wbits=-15), 0, 0
    buffer = bytearray()
    for chunk in chunks:
        checksum, byte_count = isal_zlib.crc32(chunk, checksum), byte_count + len(chunk)
        buffer += chunk
        # ISA-L's output depends on how its input is split, and the chunks' sizes on timing.
        offsets = range(0, len(buffer) - GZIP_BLOCK_BYTES + 1, GZIP_BLOCK_BYTES)
        yield b"".join(compressor.compress(buffer[i : i + GZIP_BLOCK_BYTES]) for i in offsets)
        del buffer[: len(offsets) * GZIP_BLOCK_BYTES]
    yield compressor.compress(buffer) + compressor.flush()
    yield struct.pack("<II", checksum, byte_count % 2**32)
