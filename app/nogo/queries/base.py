"""The base classes of queries and of their results."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic

from typing_extensions import TypeVar

from nogo.limits import UNLIMITED, InputLimits
from nogo.queries.options.declaration import Options, option
from nogo.queries.options.types import NAMES, TEXT
from nogo.release.release import Release, require_single_release

Result = TypeVar("Result", covariant=True)
Json = TypeVar("Json", bound=Mapping[str, object], default=Any, covariant=True)
NAME_CHARACTER_COST = 2


class Query(Options, ABC, Generic[Result]):
    """A subclass's docstring and its options' help are what users read, in every interface."""

    schema: ClassVar[type]  # the `Record` that describes its result as JSON

    release: str | None = option(TEXT, "A release's name. By default, the newest.", default=None)

    @abstractmethod
    def execute(self, release: Release) -> Result: ...

    def execute_all(self, releases: Sequence[Release], limits: InputLimits = UNLIMITED) -> Result:
        return self.execute(require_single_release(releases))

    def estimate_cost(self, release: Release) -> float:
        """Return about how many rows could be written in the time that the query takes.

        This default is the cost of resolving the query's lists of names.
        """
        return sum(
            NAME_CHARACTER_COST * (len(item) + 1) if isinstance(item, str) else math.inf
            for name, items in vars(self).items()
            if items and self.declarations[name].type is NAMES
            for item in items
        )


class MultiOrganismQuery(Query[Result]):
    """A query that takes several organisms at once, and ranks each gene within its own."""

    @abstractmethod
    def execute_all(self, releases: Sequence[Release], limits: InputLimits = UNLIMITED) -> Result:
        """Raise InputError as soon as the input passes one of `limits`."""

    def execute(self, release: Release) -> Result:
        return self.execute_all([release])

    def estimate_cost(self, release: Release) -> float:
        return math.inf  # the size of a table is unknown until it has been read


@dataclass(frozen=True)
class Table(Generic[Json]):
    """A result with rows. As JSON, they follow the `metadata`, under `rows_key`."""

    metadata: Json
    rows_key: str
    columns: dict[str, list[Any]]
    notes: list[str] = field(default_factory=list)  # on names that could not be used

    def get_rows(self) -> list[dict[str, Any]]:
        return to_records(self.columns)


@dataclass(frozen=True)
class Document(Generic[Json]):
    """A result that is one JSON object."""

    content: Json
    notes: list[str] = field(default_factory=list)


def to_records(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
