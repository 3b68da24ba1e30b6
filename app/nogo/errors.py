"""Errors that users can correct. Each message is shown to the user verbatim."""

from collections.abc import Sequence
from typing import NamedTuple


class NogoError(Exception):
    """The base of every error that NoGO reports without a traceback."""


class InputError(NogoError):
    """A file, option or request that cannot be used."""


class ColumnChoice(NamedTuple):
    selector: str  # the value of the option that selects the column
    label: str
    examples: str


class ColumnError(InputError):
    """A table whose columns the user must select, by giving `option` one of the `choices`."""

    def __init__(
        self,
        message: str,
        problem: str,
        option: str,
        choices: Sequence[ColumnChoice],
        allows_multiple: bool,
    ) -> None:
        super().__init__(message, problem, option, choices, allows_multiple)  # for pickle
        self.problem, self.option = problem, option
        self.choices, self.allows_multiple = choices, allows_multiple

    def __str__(self) -> str:
        return self.args[0]


class MultipleSpeciesError(InputError):
    """A plain table has several species, and no option selects among them."""


class NotFoundError(NogoError):
    """An organism, release, term, gene or method that does not exist."""


class UnrankedTermError(NotFoundError):
    """A GO id with no ranking in a release. `alternative_columns` are possible substitutes."""

    def __init__(self, problem: str, advice: str, term: str, columns: list[int]) -> None:
        super().__init__(problem, advice, term, columns)  # for pickle
        self.problem = problem
        self.advice = advice
        self.term = term
        self.alternative_columns = columns

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}"


class ReleaseDroppedError(NotFoundError):
    """A release that was dropped or replaced while it was being read."""


class DownloadError(NogoError):
    """A file could not be downloaded from GO's archive."""


class DatabaseError(NogoError):
    """The database cannot be reached, read or written."""


class CorruptionError(DatabaseError):
    """Stored data is missing or failed its checksum."""
