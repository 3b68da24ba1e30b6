"""Resolve a user's list of genes, and report the status of every entry."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import chain, compress, groupby
from typing import Any

import numpy as np

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.resolution.genes import id_types
from nogo.resolution.genes.index import NEEDS_FULL_MATCH, GeneIndex
from nogo.resolution.genes.matching import RESOLVED_STATUSES, Match, match_cell, match_plain_names
from nogo.resolution.readers.gene_cells import (
    MAX_ENTRIES,
    GeneCells,
    check_entry_count,
    read_gene_cells,
)
from nogo.tables.data_frames import MemoryTable
from nogo.tables.schema import ColumnOptions
from nogo.tables.text_files import FileText

MAX_NAME_CHARACTERS = 500
MAX_LISTED_NAMES = 20
BATCH_SIZE = 5000
# Below this fraction of matched entries, the matches may be coincidental.
MIN_MATCH_RATE = 0.1


class GeneList:
    """An entry's code is its gene, or NO_GENE, or ~its index in `_unresolved`."""

    def __init__(self, index: GeneIndex, option: str) -> None:
        self.index, self.option = index, option
        self._inputs: list[str] = []
        self._codes: list[int] = []
        self._unresolved = [Match("", "unknown")]
        self._ignored_columns: set[int] = set()
        self._summaries: list[str] = []

    def add_cells(self, source: GeneCells, *, one_per_cell: bool = False) -> None:
        """Add an entry for each name in the cells or, with `one_per_cell`, for each cell."""
        # Refuse before the work. Names may hold separators, so the exact count comes afterwards.
        separator_count = sum(map("".join(source.cells).count, ",;/| \t"))
        check_entry_count(max(len(source.cells), separator_count // 4), self.option)
        match = cache(partial(match_cell, self.index))
        for start in range(0, len(source.cells), BATCH_SIZE):
            cells = source.cells[start : start + BATCH_SIZE]
            codes, next_index = match_plain_names(self.index, cells), 0
            for cell_index in np.flatnonzero(np.array(codes) == NEEDS_FULL_MATCH).tolist():
                self._extend(cells[next_index:cell_index], codes[next_index:cell_index])
                matches = match(cells[cell_index])
                matches = [_merge_matches(cells[cell_index], matches)] if one_per_cell else matches
                self._extend([item.name for item in matches], map(self._encode_match, matches))
                next_index = cell_index + 1
            self._extend(cells[next_index:], codes[next_index:])
        if len(longest := max(self._inputs, key=len, default="")) > MAX_NAME_CHARACTERS:
            raise InputError(
                f"`{self.option}` has an entry of over {MAX_NAME_CHARACTERS} characters, which "
                f"starts {longest[:40]!r}. Give a list of names."
            )
        self._ignored_columns.update(source.ignored_columns)
        self._summaries.append(source.summary)

    def _extend(self, names: list[str], codes: Iterable[int]) -> None:
        self._inputs += names
        self._codes += codes
        check_entry_count(len(self._inputs), self.option)

    def _encode_match(self, match: Match) -> int:
        if match.status in RESOLVED_STATUSES:
            return match.genes[0]
        if match.is_sentence and match.genes:
            raise InputError(
                f"`{self.option}` has a sentence or a description: {match.name[:80]!r}. Give a "
                "list, with only commas, spaces or line breaks between the names. If it is a "
                "table, select its genes with --gene-column (`gene_column` in Python and the API)."
            )
        self._unresolved.append(match)
        return -len(self._unresolved)

    @property
    def entry_genes(self) -> Array:
        """The gene of each entry, or a number below 0."""
        return np.array(self._codes, int)

    @cached_property
    def genes(self) -> dict[int, str]:
        """The resolved genes in order, each with the first name that the user gave it."""
        codes, first_indices = np.unique(self.entry_genes, return_index=True)
        return {
            self._codes[i]: self._inputs[i] for i in np.sort(first_indices[codes >= 0]).tolist()
        }

    @cached_property
    def possible_genes(self) -> list[int]:
        """The other genes, which an unresolved entry may mean."""
        candidates = chain.from_iterable(match.genes for match in self._unresolved)
        return sorted(set(candidates).difference(self.genes))

    def build_entry_table(self) -> dict[str, list[Any]]:
        """Return the columns input, id, symbol and status, with a row for each entry."""
        genes, codes = self.index.genes, self.entry_genes
        blank = [None] * len(self._unresolved)
        return {
            "input": self._inputs,
            "id": np.array(genes.ids + blank, object)[codes].tolist(),
            "symbol": np.array(genes.symbols + blank, object)[codes].tolist(),
            "status": self.statuses.tolist(),
        }

    @cached_property
    def statuses(self) -> Array:
        unannotated = len(self.index.genes.ids) - self.index.annotated_count
        by_code = ["matched"] * self.index.annotated_count + ["unannotated"] * unannotated
        by_code += [match.status for match in reversed(self._unresolved)]
        return np.array(by_code, object)[self.entry_genes]

    @cached_property
    def report(self) -> dict[str, Any]:
        brief, size = self.index.genes.describe_gene, self.index.annotated_count
        unknown = compress(self._inputs, (self.statuses == "unknown").tolist())

        def get_choices(status: str) -> dict[str, Any]:
            genes = {m.name: m.genes for m in self._unresolved if m.status == status}
            return {name: list(map(brief, choices)) for name, choices in genes.items()}

        return {
            "matched": sum(gene < size for gene in self.genes),
            "unknown": list(dict.fromkeys(filter(None, unknown))),
            "ambiguous": get_choices("ambiguous"),
            "uncertain": get_choices("uncertain"),
            "dates": get_choices("date"),
            "unannotated": [brief(gene) for gene in self.genes if gene >= size],
            "withheld": [brief(gene) for gene in self.possible_genes if gene < size],
            "ignored_columns": sorted(self._ignored_columns),
            "read": " ".join(filter(None, self._summaries)),
        }

    @property
    def has_low_match_rate(self) -> bool:
        matched_count = len(self.genes)
        return matched_count < MIN_MATCH_RATE * (matched_count + len(self.report["unknown"]))

    def describe_mismatch(self) -> str:
        """Return a sentence on how few entries match, and what type of id the others are."""
        matched, unknown = self.report["matched"], self.report["unknown"]
        example = "{symbol} or {id}".format(**self.index.genes.describe_gene(0))
        amount = f"Only {matched:,} of the entries" if matched else "Nothing"
        advice = f" {id_types.describe_unknown_ids(unknown, self.index)}" if unknown else ""
        return (
            f"{amount} in `{self.option}` name{'s' * (matched < 2)} an annotated gene of "
            f"{self.index.source}, such as {example}.{advice}"
        )

    def describe_unusable_entries(self) -> list[str]:
        """Return the notes for a result that has a row for each entry, and so withholds no gene."""
        mismatch = [self.describe_mismatch()] if self.has_low_match_rate else []
        return mismatch + describe_unresolved(self.report | {"withheld": []})

    def build_mismatch_error(self) -> InputError:
        sentences = [
            self.describe_mismatch(),
            *describe_unresolved(self.report),
            self.report["read"],
        ]
        if self._ignored_columns:
            sentences.append("--gene-column (`gene_column`) selects another column.")
        return InputError(" ".join(sentences).strip())

    def require_matches(self) -> None:
        if self.has_low_match_rate or not self.report["matched"]:
            raise self.build_mismatch_error()


def read_gene_list(
    index: GeneIndex,
    option: str,
    items: Sequence[str | MemoryTable],
    columns: ColumnOptions,
    *,
    one_per_item: bool = False,
    one_per_row: bool = False,
) -> GeneList:
    """Read the value of `option`. Each of its `items` is `FileText`, a data frame or a line.

    With `one_per_item` a line or a frame's row is exactly one entry, and with `one_per_row` so is
    a row of a text. The entries then stay aligned with the caller's other data.
    """
    genes = GeneList(index, option)
    for item_type, group in groupby(items, type):
        sources: list[Any] = list(group)
        text = "" if item_type is MemoryTable else "".join(sources)
        if "\0" in text:
            raise InputError(f"`{option}` is not text: it holds NUL bytes.")
        if item_type is str and (one_per_item or "\n" not in text):
            genes.add_cells(GeneCells(sources), one_per_cell=one_per_item)
            continue
        for source in sources:
            is_frame = item_type is MemoryTable
            is_aligned = one_per_item if is_frame else one_per_row
            content = source if is_frame else FileText.normalize(source)
            cells = read_gene_cells(content, option, index, columns, is_aligned=is_aligned)
            genes.add_cells(cells, one_per_cell=is_aligned and cells.has_one_per_row)
    return genes


def resolve_names(index: GeneIndex, names: list[str]) -> tuple[Array, Array]:
    """Return the gene of each of any number of `names`, or a number below 0, and its status."""
    genes, statuses = [np.empty(0, int)], [np.empty(0, object)]
    for start in range(0, len(names), MAX_ENTRIES):
        batch = GeneList(index, "names")
        batch.add_cells(GeneCells(names[start : start + MAX_ENTRIES]), one_per_cell=True)
        genes.append(batch.entry_genes)
        statuses.append(batch.statuses)
    return np.concatenate(genes), np.concatenate(statuses)


def _merge_matches(cell: str, matches: Sequence[Match]) -> Match:
    """Return one match for `cell`, which is resolved if its names mean only one gene."""
    resolved = {m.genes[0]: m.status for m in matches if m.status in RESOLVED_STATUSES}
    if len(resolved) == 1:
        ((gene, status),) = resolved.items()
        return Match(cell, status, [gene])
    candidates = list(dict.fromkeys(gene for match in matches for gene in match.genes))
    status = matches[0].status if len(matches) == 1 else "unknown"
    return Match(cell, "ambiguous" if resolved else status, candidates)


def describe_unresolved(report: dict[str, Any]) -> list[str]:
    """Return a sentence for each type of unusable name in a gene list's `report`."""

    def describe_choices(key: str) -> list[str]:
        return [
            f"{name} ({' or '.join('{symbol} {id}'.format(**g) for g in genes[:5]) or 'no match'})"
            if index < MAX_LISTED_NAMES
            else name
            for index, (name, genes) in enumerate(report[key].items())
        ]

    names_by_problem = {
        "Unknown": report["unknown"],
        "Ambiguous, so give an id": describe_choices("ambiguous"),
        "Not surely meant as genes": describe_choices("uncertain"),
        "Symbols that a spreadsheet seems to have turned into dates": describe_choices("dates"),
        "Known, but with no annotation to go by": [g["symbol"] for g in report["unannotated"]],
        "Possibly meant, so never listed": [gene["symbol"] for gene in report["withheld"]],
        "Columns not read as genes": [str(column) for column in report["ignored_columns"]],
    }
    return format_name_lists(names_by_problem)


def format_name_lists(names_by_problem: dict[str, list[str]]) -> list[str]:
    return [
        f"{problem} ({len(names):,}): {', '.join(name[:200] for name in names[:MAX_LISTED_NAMES])}"
        + (", ..." if len(names) > MAX_LISTED_NAMES else ".")
        for problem, names in names_by_problem.items()
        if names
    ]
