"""A database, as seen from Python."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, Concatenate, TypeAlias, cast

import pandas as pd

from nogo.client.dataset import Dataset
from nogo.client.signatures import Params, Result, document_method
from nogo.release.catalog import Catalog
from nogo.store.database import Database

Organism: TypeAlias = str | int | Iterable[str | int]
ORGANISM = inspect.Parameter(
    "organism", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Organism
)


def _delegate(
    dataset_method: Callable[Concatenate[Dataset, Params], Result],
) -> Callable[Concatenate["Connection", Organism, Params], Result]:
    @wraps(dataset_method)
    def method(self: "Connection", organism: Organism, *args: Any, **kwargs: Any) -> Result:
        return dataset_method(self.dataset(organism, kwargs.get("release")), *args, **kwargs)

    method.__qualname__ = f"Connection.{dataset_method.__name__}"
    document_method(method, ORGANISM)
    return cast(Any, method)


class Connection:
    """Has every method of `Dataset`, with the organism first and an optional `release=`.

    It can be pickled, which includes any password in its URL, and used from threads and forked
    processes. The examples start from ``db = nogo.connect()``.
    """

    def __init__(self, url: str | None = None) -> None:
        self._catalog = Catalog(Database(url))

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._catalog.database.close()

    def releases(self) -> pd.DataFrame:
        """List every organism's releases, the newest first."""
        rows = [
            (
                release.organism,
                release.name,
                release.gene_count,
                release.summary.terms,
                release.methods,
            )
            for release in self._catalog.list_releases()
        ]
        return pd.DataFrame(rows, columns=["organism", "release", "genes", "terms", "methods"])

    def dataset(self, organism: Organism, release: str | None = None) -> Dataset:
        """Return one release, which stays the same when a newer one is published.

        With a list of organisms, it answers `labels`, `check` and `rescore` for all their genes.
        """
        if isinstance(organism, Iterable) and not isinstance(organism, str):
            organism = ",".join(map(str, organism))
        return Dataset(*self._catalog.find_releases(str(organism), release))

    negatives = _delegate(Dataset.negatives)
    likely = _delegate(Dataset.likely)
    negatives_for = _delegate(Dataset.negatives_for)
    resolve = _delegate(Dataset.resolve)
    training_set = _delegate(Dataset.training_set)
    labels = _delegate(Dataset.labels)
    check = _delegate(Dataset.check)
    rescore = _delegate(Dataset.rescore)
    positives = _delegate(Dataset.positives)
    terms = _delegate(Dataset.terms)
    validation = _delegate(Dataset.validation)
    expected_errors = _delegate(Dataset.expected_errors)
    profile = _delegate(Dataset.profile)
    gene = _delegate(Dataset.gene)
    genes = _delegate(Dataset.genes)
    term = _delegate(Dataset.term)
    describe = _delegate(Dataset.describe)
    export = _delegate(Dataset.export)


def connect(url: str | None = None) -> Connection:
    """Open a database: by default NOGO_DATABASE_URL, or else the one that `nogo demo` fills."""
    return Connection(url)
