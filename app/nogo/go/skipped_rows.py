"""The report on an annotation file: the rows read, and the cause of each skipped row."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from nogo.errors import InputError

MAX_EXAMPLES = 5
MAX_UNUSABLE_FRACTION = 0.2
MAX_UNUSABLE_ROWS = 100


@dataclass
class Cause:
    row_count: int = 0
    examples: list[str] = field(default_factory=list)

    def describe(self, name: str) -> str:
        examples = f" ({'; '.join(self.examples)})" if self.examples else ""
        return f"{self.row_count:,} {'row' if self.row_count == 1 else 'rows'}: {name}{examples}"


@dataclass
class ParseReport:
    path: Path
    row_count: int = 0
    columns: str = ""  # which were read, unless the format fixes them
    unusable: dict[str, Cause] = field(default_factory=dict)  # invalid, so positives may be lost
    excluded: dict[str, Cause] = field(default_factory=dict)  # valid, and filtered out
    retained: dict[str, Cause] = field(default_factory=dict)  # used, with a note
    warnings: list[str] = field(default_factory=list)

    @property
    def needs_attention(self) -> bool:
        """Whether a GO id that the user may have meant went unused."""
        has_unread_ids = any(name.startswith(("GO ids", "not labelled")) for name in self.excluded)
        return bool(self.unusable or self.warnings or has_unread_ids)

    def format_lines(self) -> list[str]:
        causes_by_action = {
            "skipped": self.unusable,
            "left out": self.excluded,
            "kept": self.retained,
        }
        counts = [
            f"{action} {cause.describe(name)}"
            for action, causes in causes_by_action.items()
            for name, cause in causes.items()
        ]
        return [*self.warnings, *([f"read {self.columns}"] if self.columns else []), *counts]

    def check_unusable_fraction(self) -> None:
        unusable_count = sum(cause.row_count for cause in self.unusable.values())
        eligible_count = self.row_count - sum(cause.row_count for cause in self.excluded.values())
        if unusable_count > max(MAX_UNUSABLE_ROWS, MAX_UNUSABLE_FRACTION * eligible_count):
            raise self.build_error(
                f"has {unusable_count:,} unusable rows of {eligible_count:,}. The positives "
                "lost with them would be offered as negatives, so fix the file or use a matching "
                "ontology"
            )

    def build_error(self, problem: str) -> InputError:
        return InputError("\n  ".join([f"{self.path} {problem}.", *self.format_lines()]))


def record_rows(
    causes: dict[str, Cause], name: str, rows: pl.DataFrame, example: pl.Expr | None = None
) -> None:
    """Add `rows` to `causes[name]`, with the first few distinct values of `example`."""
    if rows.is_empty():
        return
    cause = causes.setdefault(name, Cause())
    cause.row_count += rows.height
    if example is not None:
        examples = rows.select(example.str.slice(0, 160)).to_series().unique(maintain_order=True)
        distinct = dict.fromkeys([*cause.examples, *examples.head(MAX_EXAMPLES)])
        cause.examples = list(distinct)[:MAX_EXAMPLES]


def drop_rows(
    causes: dict[str, Cause],
    name: str,
    rows: pl.DataFrame,
    condition: pl.Expr,
    example: pl.Expr | None = None,
) -> pl.DataFrame:
    """Record the `rows` that meet `condition` in `causes[name]`, and return the others."""
    mask = rows.select(condition.fill_null(False)).to_series()
    if not mask.any():
        return rows
    record_rows(causes, name, rows.filter(mask), example)
    return rows.filter(~mask)


def format_example(value: pl.Expr) -> pl.Expr:
    return pl.format("line {}: {}", "line", value)
