"""How a caller bounds a query: by limits on its input, and by a callback that can cancel it."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from nogo.errors import InputError

# A server sets it to a function that pauses the work, or raises once the client has disconnected.
yield_callback: ContextVar[Callable[[], None]] = ContextVar("yield_callback", default=lambda: None)


def yield_control() -> None:
    """Call this in every loop that can run for long."""
    yield_callback.get()()


@dataclass(frozen=True)
class InputLimits:
    max_terms: float = math.inf
    max_rows: float = math.inf  # in a table, as input or as text output
    max_cells: float = math.inf  # in a matrix of genes x terms


UNLIMITED = InputLimits()


def check_limit(count: int, limit: float, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"That is {count:,} {unit}, and a request may have at most {limit:,}. Ask for fewer at "
            "a time. The `nogo` command and Python have no such limit."
        )
