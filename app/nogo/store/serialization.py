"""Serialize a release's contents, and compute the CRC-32 checksums that every read verifies.

A release's row has its own checksum, `seal`, and holds the checksums of its contents. One content
holds the checksums of a method's rankings. So corrupt bytes, or a row from another database, fail
verification.
"""

import io
import json
from typing import Any

import numpy as np
import orjson
from isal.isal_zlib import compress, crc32, decompress

JSON_KEY = "_json"
FIRST_DEPTH = 512


def pack_values(values: dict[str, Any]) -> bytes:
    """Serialize `values` as a deflated .npz of its arrays, with everything else as JSON."""
    arrays: Any = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    json_data = orjson.dumps({name: value for name, value in values.items() if name not in arrays})
    arrays[JSON_KEY] = np.frombuffer(json_data, np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return compress(buffer.getbuffer(), 1)


def unpack_values(data: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(decompress(data))) as archive:
        arrays = dict(archive)
    json_values = orjson.loads(arrays.pop(JSON_KEY).data)
    return arrays | json_values


def get_checksum_depths(gene_count: int) -> list[int]:
    """Return the prefix lengths at which a ranking has a checksum, to verify its top alone."""
    lengths = [FIRST_DEPTH]
    while lengths[-1] < gene_count:
        lengths.append(4 * lengths[-1])
    return lengths


def hash_ranking(scores: bytes, genes: bytes) -> int:
    return crc32(genes, crc32(scores))


def hash_release_row(
    organism: str, name: str, fingerprint: str, summary: dict[str, Any], contents: dict[str, int]
) -> int:
    row = [organism, name, fingerprint, summary, contents]
    return crc32(json.dumps(row, sort_keys=True).encode())
