"""A whole matrix of labels and targets, for a model that predicts many terms at once."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NotRequired, cast

import numpy as np

from nogo.arrays import Array, Sparse, build_boolean_matrix
from nogo.errors import InputError
from nogo.go.vocabulary import BRANCHES
from nogo.labelling.cells import cells_of
from nogo.labelling.evidence import counted_positives
from nogo.labelling.matrices import Part, matrices
from nogo.labelling.places import Places
from nogo.limits import UNLIMITED, InputLimits, check_limit
from nogo.queries import schemas
from nogo.queries.base import MultiOrganismQuery
from nogo.queries.lists.export import LICENCE
from nogo.queries.options import shared, types
from nogo.queries.options.declaration import Options, option
from nogo.queries.requested_terms import RequestedTerms, resolve_terms
from nogo.queries.schemas import Doc
from nogo.release.release import Release
from nogo.resolution.genes.joint_index import JointIndex
from nogo.resolution.terms.ids import TermStatus, find_branch
from nogo.tables.data_frames import format_cell
from nogo.version import __version__

PEAK_BYTES_PER_CELL = 18


class LabelRow(schemas.Resolution):
    fold: Annotated[int, Doc("From 0. It is the same for every term.")]
    organism: NotRequired[Annotated[str | None, Doc("The gene's own, if you named several.")]]


class LabelColumn(schemas.Record):
    input: Annotated[str, Doc("The term as you wrote it.", "GO:0003723")]
    id: Annotated[str | None, Doc("Its present id.", "GO:0003723")]
    name: Annotated[str | None, Doc("The term's name.", "RNA binding")]
    branch: Annotated[schemas.Branch | None, schemas.BRANCH_DOC]
    status: Annotated[TermStatus, Doc("A term that is not matched has weight 0.")]
    positives: Annotated[int, Doc("The organism's genes that count as having it.")]


class LabelsMetadata(schemas.ReleaseMetadata):
    method: schemas.Method
    evidence: Annotated[list[str] | None, Doc("The evidence that counted, or null for all.")]
    folds: schemas.FoldCount
    test_fold: Annotated[int | None, Doc("The fold that was hidden from the rankings, if any.")]
    seed: schemas.Seed
    read: schemas.ReadSummary


class LabelsResult(LabelsMetadata):
    genes: Annotated[list[LabelRow], Doc("The rows of the four matrices, in your order.")]
    terms: Annotated[list[LabelColumn], Doc("Their columns, in your order.")]
    label: Annotated[list[list[int]], Doc("1 is a positive, -1 a safe negative, 0 neither.")]
    target: Annotated[list[list[float]], Doc("What to train on, from 0 to 1.")]
    weight: Annotated[list[list[float]], Doc("For the loss. It is 0 where nothing is known.")]
    risk: Annotated[list[list[float | None]], Doc("Null unless the gene is a candidate.")]


@dataclass(frozen=True)
class _OrganismRows:
    ranks: Places
    positives: Sparse  # columns x genes, by the evidence that counts
    row_indices: Array  # in the caller's list
    genes: Array  # by row
    columns: Array  # by the caller's term, or -1

    def compute_part(self) -> Part:
        columns = np.unique(self.columns[self.columns >= 0])
        column_indices = np.where(self.columns >= 0, columns.searchsorted(self.columns), -1)
        order = np.argsort(self.genes)
        genes, gene_indices = np.unique(self.genes[order], return_inverse=True)
        cells = cells_of(self.ranks, self.positives, columns, genes)
        return Part(self.row_indices[order], gene_indices, column_indices, cells)


@dataclass(frozen=True)
class LabelPlan:
    """The arrays are computed on first use, so that a caller can reject the `shape` before."""

    metadata: LabelsMetadata
    genes: dict[str, list[Any]]
    terms: dict[str, list[Any]]
    notes: list[str]
    organisms: list[_OrganismRows]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.genes["input"]), len(self.terms["input"])

    @property
    def provenance(self) -> dict[str, Any]:
        return {**self.metadata, "version": __version__, "licence": LICENCE}

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """The genes x terms arrays label, target, weight and risk."""
        return matrices([rows.compute_part() for rows in self.organisms], self.shape)


class _AxisOptions(Options):
    genes: types.Names | None = option(
        types.NAMES,
        "The rows: ids, symbols or synonyms. By default, every annotated gene.",
        default=None,
        example=["TP53", "MDM2", "CDKN1A"],
        kw_only=False,
    )
    terms: types.Names | None = option(
        types.NAMES,
        "The columns: GO ids. By default, every term that a gene has.",
        default=None,
        example=["GO:0003723", "GO:0005634"],
        kw_only=False,
    )


class LabelsQuery(
    shared.TermColumnOptions,
    shared.FoldOptions,
    shared.EvidenceOption,
    shared.MethodOption,
    _AxisOptions,
    MultiOrganismQuery[LabelPlan],
):
    """Give a label, a soft target, a weight and a risk for each of your genes and terms.

    Train with binary cross-entropy on the target and the weight. A gene or a term that cannot be
    used keeps its row or column, with weight 0.
    """

    schema = LabelsResult

    groups: Iterable[Any] | Mapping[str, Any] | Path | None = option(
        types.GROUPS,
        "Genes that must share a fold, such as sequence clusters: a table of genes and groups, or "
        "a group for each gene.",
        default=None,
    )
    group_column: types.Columns | None = option(
        types.COLUMNS, shared.COLUMN_HELP.format("groups"), default=None
    )
    test_fold: int | None = option(
        types.build_integer_type(0, 99),
        "For cross-validation: rank afresh without this fold's genes, so that their annotations "
        "shape no other gene's target.",
        default=None,
    )
    branch: str | None = option(types.TEXT, "Without terms: only BP, MF or CC.", default=None)
    min_positives: int | None = option(
        types.build_integer_type(0),
        "Without terms: only those with at least this many positives.",
        default=None,
    )

    def __post_init__(self) -> None:
        groups = vars(self)["groups"]
        super().__post_init__()
        # The numbers that index a pandas series are positions, unless they are the genes' ids.
        if hasattr(groups, "to_frame") and hasattr(groups, "items") and self.genes:
            by_name = {str(name): format_cell(group) for name, group in groups.items()}
            if all(isinstance(name, str) and name in by_name for name in vars(self)["genes"]):
                vars(self)["groups"] = by_name

    def execute_all(
        self, releases: Sequence[Release], limits: InputLimits = UNLIMITED
    ) -> LabelPlan:
        if self.test_fold is not None and self.test_fold >= self.folds:
            raise InputError(
                f"`test_fold` must be from 0 to {self.folds - 1}, got {self.test_fold}."
            )
        organisms = JointIndex(releases)
        positives = [counted_positives(release, self.evidence) for release in releases]
        evidence = cast(list[str] | None, self.evidence)  # validation makes a list of a string
        if not any(matrix.nnz for matrix in positives):
            raise InputError(f"No annotation has the evidence {evidence}. Choose other codes.")
        methods = [release.resolve_method(self.method) for release in releases]
        terms = self._resolve_terms(releases, positives, limits)
        gene_table, genes, gene_notes, gene_summary = self._resolve_genes(organisms)
        _check_matrix_size(len(genes), len(terms.table["input"]), limits)
        folds, group_notes, group_summary = self._assign_folds(
            organisms, positives, gene_table["input"], genes, limits
        )
        organism_rows = []
        for (release, indices, local_genes), method, matrix, columns in zip(
            organisms.split_by_release(genes), methods, positives, terms.columns, strict=True
        ):
            if len(indices):
                test_genes = local_genes[folds[indices] == self.test_fold]
                ranks = Places(release, method, None if self.test_fold is None else test_genes)
                organism_rows.append(_OrganismRows(ranks, matrix, indices, local_genes, columns))
        metadata: LabelsMetadata = {
            **schemas.describe_release(*releases),
            "method": ",".join(dict.fromkeys(methods)),
            "evidence": evidence,
            "folds": self.folds,
            "test_fold": self.test_fold,
            "seed": self.seed,
            "read": f"{gene_summary} {group_summary}".strip(),
        }
        gene_table |= {"fold": folds.tolist()}
        term_table = terms.table | {"positives": terms.count_positives(positives).tolist()}
        notes = gene_notes + terms.notes + group_notes
        return LabelPlan(metadata, gene_table, term_table, notes, organism_rows)

    def _resolve_genes(
        self, organisms: JointIndex
    ) -> tuple[dict[str, list[Any]], Array, list[str], str]:
        """Return the table of rows, each row's gene or a negative number, notes and a summary."""
        index, notes, summary = organisms.index, [], ""
        if self.genes is None:
            genes = np.arange(index.annotated_count)
            table = index.genes.tabulate_genes(list(range(index.annotated_count)))
            table = {"input": table["id"], **table, "status": ["matched"] * index.annotated_count}
        else:
            gene_list = self.read_genes(index, "genes", one_per_item=True, one_per_row=True)
            if not gene_list.report["matched"]:
                raise gene_list.build_mismatch_error()
            genes = gene_list.entry_genes
            table = gene_list.build_entry_table()
            summary = gene_list.report["read"]
            notes = gene_list.describe_unusable_entries()
            if count := table["input"].count(""):
                notes.append(f"{count:,} {'entries are' if count > 1 else 'entry is'} blank.")
        if len(organisms.releases) > 1:
            organism_names = np.full(len(genes), None)
            for release, indices, _ in organisms.split_by_release(genes):
                organism_names[indices] = release.organism
            table["organism"] = organism_names.tolist()
        return table, genes, notes, summary

    def _resolve_terms(
        self, releases: Sequence[Release], positives: list[Sparse], limits: InputLimits
    ) -> RequestedTerms:
        if self.terms is not None:
            if self.branch or self.min_positives:
                raise InputError("Give either terms, or branch and min_positives to choose them.")
            inputs = self.read_terms()
            check_limit(len(inputs), limits.max_terms, "terms")
            return resolve_terms(releases, inputs)
        terms = resolve_terms(releases, sorted({term for r in releases for term in r.terms.ids}))
        min_positives = 1 if self.min_positives is None else self.min_positives
        keep_mask = terms.count_positives(positives) >= min_positives
        if self.branch:
            keep_mask &= np.array(terms.table["branch"]) == BRANCHES[find_branch(self.branch)]
        if not keep_mask.any():
            raise InputError(f"No term has {min_positives:,} positives. Lower `min_positives`.")
        check_limit(int(keep_mask.sum()), limits.max_terms, "terms")
        return terms.select(keep_mask)

    def _assign_folds(
        self,
        organisms: JointIndex,
        positives: list[Sparse],
        inputs: list[str],
        genes: Array,
        limits: InputLimits,
    ) -> tuple[Array, list[str], str]:
        """Return each row's fold, and the notes and the summary of reading `groups`.

        Folds are balanced over all the genes' terms, so they do not depend on the option `terms`.
        """
        from nogo.labelling.folds import deal  # these are slow to load
        from nogo.resolution.readers.groups import assign_groups

        source = cast(Any, self.groups)
        groups, notes, summary = assign_groups(
            organisms.index, inputs, genes, source, self.column_options, limits.max_rows
        )
        if self.groups is not None and groups.max() + 1 < self.folds:
            raise InputError(
                f"{self.folds} folds need as many groups, and there are {groups.max() + 1}."
            )
        term_indices: dict[str, int] = {}
        rows, columns = [], []
        for (release, indices, local_genes), matrix in zip(
            organisms.split_by_release(genes), positives, strict=True
        ):
            joint_columns = [
                term_indices.setdefault(t, len(term_indices)) for t in release.terms.ids
            ]
            is_annotated = local_genes < release.gene_count
            annotations = matrix.T.tocsr()[local_genes[is_annotated]].tocoo()
            rows.append(indices[is_annotated][annotations.row])
            columns.append(np.array(joint_columns)[annotations.col])
        shape = len(genes), len(term_indices)
        gene_terms = build_boolean_matrix(np.concatenate(rows), np.concatenate(columns), shape)
        return deal(gene_terms, groups, self.folds, self.seed), notes, summary


def _check_matrix_size(gene_count: int, term_count: int, limits: InputLimits) -> None:
    check_limit(gene_count * term_count, limits.max_cells, "pairs of a gene and a term")
    peak_bytes = gene_count * term_count * PEAK_BYTES_PER_CELL
    if peak_bytes > (memory_bytes := os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")):
        raise InputError(
            f"{gene_count:,} genes x {term_count:,} terms need about {peak_bytes / 1e9:.0f} GB, "
            f"and this machine has {memory_bytes / 1e9:.0f}. Give fewer terms, or min_positives."
        )
