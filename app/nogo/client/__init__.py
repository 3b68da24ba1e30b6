"""The Python interface: results as pandas data frames."""

from nogo.client.connection import Connection, connect
from nogo.client.dataset import Dataset
from nogo.client.files import from_files
from nogo.client.labels import Labels

__all__ = ["Connection", "Dataset", "Labels", "connect", "from_files"]
