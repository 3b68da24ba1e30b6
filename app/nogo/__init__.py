"""Negative examples for Gene Ontology terms. Start with `connect` or `from_files`."""

from typing import TYPE_CHECKING, Any

from nogo.errors import DatabaseError, InputError, NogoError, NotFoundError
from nogo.version import __version__

if TYPE_CHECKING:
    from nogo.client import Connection, Dataset, Labels, connect, from_files

__all__ = [
    "Connection",
    "DatabaseError",
    "Dataset",
    "InputError",
    "Labels",
    "NogoError",
    "NotFoundError",
    "__version__",
    "connect",
    "from_files",
]


def __getattr__(name: str) -> Any:
    """Load the rest on first use, so that `import nogo` and `nogo --help` stay quick."""
    if name not in __all__:
        raise AttributeError(f"module 'nogo' has no attribute {name!r}")
    from nogo import client

    return getattr(client, name)
