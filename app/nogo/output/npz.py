"""Stream arrays as the .npz file that NumPy loads."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from nogo.output.chunks import CHUNK_BYTES


def iter_array(value: Any) -> Iterator[bytes]:
    """Yield the array-like `value` in the .npy format."""
    array = np.asarray(value, order="C")
    data = array.reshape(-1).view(np.uint8)
    chunks = (data[i : i + CHUNK_BYTES].tobytes() for i in range(0, len(data), CHUNK_BYTES))
    return iter_npy(array.dtype.str, array.shape, chunks)


def iter_npy(dtype: str, shape: tuple[int, ...], chunks: Iterable[bytes]) -> Iterator[bytes]:
    header = io.BytesIO()
    fields = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    yield header.getvalue()
    yield from chunks


class _ChunkSink(io.RawIOBase):
    """It cannot seek, so zipfile writes each member's size after its data."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)


def iter_npz(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Yield an archive of `members`, each of which is a name and .npy content."""
    sink = _ChunkSink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, chunks in members:
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield from sink.chunks
                    sink.chunks.clear()
    yield from sink.chunks
