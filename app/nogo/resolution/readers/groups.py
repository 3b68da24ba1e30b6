"""Read the groups of genes that must share a fold, such as sequence clusters."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np
from scipy.sparse.csgraph import connected_components

from nogo.arrays import Array, build_boolean_matrix
from nogo.errors import InputError
from nogo.go.formats.table_layout import build_gene_pattern
from nogo.go.table_formats import FORMATS
from nogo.go.table_roles import GENES, GROUP
from nogo.limits import check_limit, yield_control
from nogo.resolution.genes import id_types
from nogo.resolution.genes.index import GeneIndex
from nogo.resolution.genes.lists import MIN_MATCH_RATE, resolve_names
from nogo.resolution.readers.gene_cells import starts_with_gene
from nogo.tables.cells import is_missing, is_number
from nogo.tables.columns import build_column_error, select_columns, summarize_reading
from nogo.tables.schema import ColumnOptions, Schema
from nogo.tables.table import Source, Table

# A group for each entry, a group by name, or a table of genes and groups.
Groups: TypeAlias = list[str] | dict[str, str] | Source
Node: TypeAlias = int | str  # a gene, or a name that is no gene's
MAX_MEMBERS = 5_000_000


def assign_groups(
    index: GeneIndex,
    inputs: list[str],
    genes: Array,
    groups: Groups | None,
    options: ColumnOptions,
    max_members: float,
) -> tuple[Array, list[str], str]:
    """Return each entry's group from 0, any warnings, and a summary of how a table was read.

    `inputs` has the entries' names and `genes` their genes. Two entries for one gene share a group.
    """
    entries = _get_nodes(inputs, genes)
    if groups is None:
        return _number_components(entries, []), [], ""
    table, summary = None, ""
    if not isinstance(groups, list | dict):
        schema = Schema((GROUP, GENES), FORMATS, partial(starts_with_gene, index))
        options = options if options.group else options.mark_shared("gene")
        if (table := Table(groups, "groups", schema, options)).width == 1:
            groups = [row[0] for _, row in islice(table.iter_rows(), MAX_MEMBERS)]
    if isinstance(groups, list):
        if len(groups) != len(inputs):
            raise InputError(
                f"`groups` has {len(groups):,} items for {len(inputs):,} genes. Give a group for "
                "each gene, in the same order, or a table of genes and groups."
            )
        return _number_components(entries, _build_links(entries, groups)), [], ""
    if isinstance(groups, dict):
        names, labels = list(groups), list(groups.values())
    elif table:
        names, labels, summary = _read_members(table, max_members)
    members = _get_nodes(names, resolve_names(index, names)[0])
    # A group that is named after a gene includes it, as a cluster includes its representative.
    named_labels = [label for label in dict.fromkeys(labels) if not is_number(label)]
    label_nodes = _get_nodes(named_labels, resolve_names(index, named_labels)[0])
    listed, grouped = set(entries), set(members)
    if len(listed & grouped) <= MIN_MATCH_RATE * min(len(listed), len(grouped)):
        problem = f"names hardly any of the genes, such as {inputs[0][:100]}."
        problem += f" {id_types.describe_unknown_ids(names, index)}"
        if table:
            raise build_column_error(table, GENES, problem)
        raise InputError(f"`groups` {problem}")
    links = _build_links([*members, *label_nodes], [*labels, *named_labels])
    ungrouped_count = len(listed.difference(member for member, _ in links))
    warning = f"{ungrouped_count:,} genes are in no group, so each stands alone."
    return _number_components(entries, links), [warning] if ungrouped_count else [], summary


def _read_members(table: Table, max_members: float) -> tuple[list[str], list[str], str]:
    """Return every member's name, its group, and a summary. A cell may list several members."""
    selection = select_columns(table)
    genes, group = selection["gene"], selection["group"]
    if group.rule == "position" and table.width > 2:
        raise build_column_error(table, GROUP, "has no header, and more than two columns.")
    member_pattern = re.compile(
        build_gene_pattern(table, genes, is_gene_set=False, separators=r"\s")
    )
    names: list[str] = []
    labels: list[str] = []
    for line, row in table.iter_rows():
        yield_control()
        members = member_pattern.findall(" ".join(genes.get_cells(row)))
        if len(row) == 1 and len(row[0].split()) > 1:
            raise InputError(f"Line {line} of {table.label} has spaces where others have tabs.")
        names += members
        labels += group.get_cells(row) * len(members)
        if (member_count := max(len(names), table.row_count)) > MAX_MEMBERS:
            raise InputError(f"{table.label} has over {MAX_MEMBERS:,} genes, which is the limit.")
        check_limit(member_count, max_members, "genes in `groups`")
    return names, labels, summarize_reading(table, selection)


def _get_nodes(names: Sequence[str], genes: Array) -> list[Node]:
    """Return each entry's gene, or else its name. A blank entry gets a unique negative number."""
    entries = enumerate(zip(names, genes.tolist(), strict=True))
    return [gene if gene >= 0 else ~n if is_missing(name) else name for n, (name, gene) in entries]


def _build_links(members: Sequence[Node], labels: Sequence[str]) -> list[tuple[Node, str]]:
    pairs = zip(members, labels, strict=True)
    return [(member, label) for member, label in pairs if not is_missing(label)]


def _number_components(entries: list[Node], links: list[tuple[Node, str]]) -> Array:
    """Return each entry's connected component, numbered independently of the entries' order."""
    ordered = sorted(set(entries), key=lambda node: (isinstance(node, str), node))
    node_indices: dict[object, int] = {node: node_index for node_index, node in enumerate(ordered)}
    edges = [
        (
            node_indices.setdefault(member, len(node_indices)),
            node_indices.setdefault((label,), len(node_indices)),
        )
        for member, label in links
    ]
    starts, ends = np.array(edges, int).reshape(-1, 2).T
    graph = build_boolean_matrix(starts, ends, (len(node_indices), len(node_indices)))
    _, components = connected_components(graph, directed=False)
    return np.unique(components[[node_indices[node] for node in entries]], return_inverse=True)[1]
