"""Save a file atomically, and refuse a path at which other data would be lost."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from nogo.errors import InputError
from nogo.output.chunks import compress_chunks

# A file name's extension, if it is one of these, must agree with the file's content.
FORMATS = {
    "tsv", "gmt", "json", "npz", "parquet", "csv", "xls", "xlsx", "npy", "feather", "arrow", "h5",
    "h5ad", "rds", "pkl", "xz", "bz2", "zip", "zst", "jsonl", "pt", "pickle", "hdf5", "rdata",
    "bgz", "sqlite-journal", "sqlite-wal",
}  # fmt: skip
SQLITE_HEADER = b"SQLite format 3\0"
_protected_inputs: ContextVar[tuple[Any, ...]] = ContextVar("arguments", default=())


def get_named_format(path: Path) -> str | None:
    """Return the format that the extension names, in any letter case and before any .gz."""
    extension = Path(path.name.lower().removesuffix(".gz")).suffix[1:].replace("pq", "parquet")
    return extension if extension in FORMATS else None


def is_stream(path: Path) -> bool:
    """Whether the existing `path` is a descriptor, a device or a FIFO."""
    return not path.is_file() or _find_descriptor(path) is not None


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def save_chunks(
    chunks: Iterable[bytes],
    path: Path,
    provenance: dict[str, Any] | None = None,
    formats: tuple[str, ...] = ("tsv",),
) -> None:
    """Write `chunks`, which are valid in each of `formats`.

    A name that ends in .gz is compressed, and then has room for the `provenance`.
    """
    if (named_format := get_named_format(path)) not in (None, *formats):
        raise InputError(
            f"Cannot write {path}: this output is not {named_format}. End the name in "
            f".{formats[0]}."
        )
    with open_output(path) as file:
        file.writelines(compress_chunks(chunks, provenance) if is_gzip(path) else chunks)


@contextmanager
def protect_inputs(arguments: Iterable[Any]) -> Iterator[None]:
    """Within this context, refuse to write to any path among `arguments`."""
    token = _protected_inputs.set(tuple(arguments))
    try:
        yield
    finally:
        _protected_inputs.reset(token)


def _iter_paths(values: Iterable[Any]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, Mapping | list | tuple):
            yield from _iter_paths(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, os.PathLike):
            yield Path(value)


@contextmanager
def open_output(path: Path) -> Iterator[IO[bytes]]:
    try:
        with _open_target(path) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _open_target(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Only a regular file is replaced. A descriptor, a device or a FIFO is written to."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return _open_replacement(path.resolve(), None)
    is_regular = stat.S_ISREG(status.st_mode)
    if is_regular and any(
        map(path.samefile, filter(Path.exists, _iter_paths(_protected_inputs.get())))
    ):
        raise InputError(f"Cannot write {path}: it is an input file. Choose another name.")
    if (descriptor := _find_descriptor(path)) is not None:
        return open(descriptor, "wb", closefd=False)  # reopening it would truncate its file
    if not is_regular:
        return path.open("wb")
    with path.open("r+b") as file:  # a rename would ignore that the file is read-only
        if file.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
            raise InputError(f"Cannot write {path}: it is a database. Choose another name.")
    return _open_replacement(path.resolve(), status)


def _find_descriptor(path: Path) -> int | None:
    """Return N if `path` is /dev/fd/N or a symbolic link to it, as /dev/stdout is."""
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _find_descriptor(path.parent / path.readlink()) if path.is_symlink() else None


@contextmanager
def _open_replacement(target: Path, status: os.stat_result | None) -> Iterator[IO[bytes]]:
    """The new file gets the mode, group and owner in `status`, as far as this user may set them."""
    with _create_partial_path(target.parent) as partial:
        with partial.open("wb") as file:
            if status:
                with suppress(OSError):
                    os.chown(partial, -1, status.st_gid)
                    os.chown(partial, status.st_uid, -1)
                with suppress(OSError):  # some file systems have no modes
                    partial.chmod(stat.S_IMODE(status.st_mode))
            yield file
        partial.replace(target)


@contextmanager
def _create_partial_path(directory: Path) -> Iterator[Path]:
    """Yield a unique hidden path. Its lock ends with the process, so stale files can be found."""
    from filelock import FileLock  # slow to load

    for stale_lock in directory.glob(".nogo-*.lock"):
        with suppress(OSError, NotImplementedError):
            with FileLock(stale_lock, blocking=False):
                stale_lock.with_suffix(".partial").unlink(missing_ok=True)
            stale_lock.unlink()
    lock = directory / f".nogo-{secrets.token_hex(8)}.lock"
    lock.touch()
    with ExitStack() as stack:
        stack.callback(lock.unlink, missing_ok=True)
        with suppress(OSError, NotImplementedError):  # some network disks have no locks
            stack.enter_context(FileLock(lock))
        stack.callback(lock.with_suffix(".partial").unlink, missing_ok=True)
        yield lock.with_suffix(".partial")
