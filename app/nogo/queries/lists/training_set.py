"""A term's positives and sampled negatives in one table, with folds for cross-validation."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from nogo.arrays import Array
from nogo.errors import InputError
from nogo.labelling.cells import DENIED, POSITIVE, SAFE, WEIGHTS, cells_of
from nogo.labelling.evidence import counted_positives
from nogo.labelling.places import Places
from nogo.queries.base import Query
from nogo.queries.lists.negatives import ListMetadata, RankedList
from nogo.queries.options import shared
from nogo.queries.options.declaration import option
from nogo.queries.options.filters import FilterOptions, GeneFilter
from nogo.queries.options.types import SIZE, Size
from nogo.queries.schemas import Doc, FoldCount, ListedGene, Seed
from nogo.release.rankings import filter_ranking, get_term_ranking
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_term
from nogo.validation.targets import compute_training_size, draw_negatives


class LabelledGene(ListedGene):
    label: Annotated[Literal[1, -1, 0], Doc("Positive, negative, or for testing only.")]
    fold: Annotated[int, Doc("The gene's fold for cross-validation, from 0.")]
    target: Annotated[float, Doc("1 for a positive, and else higher the likelier it is one.")]
    weight: Annotated[float, Doc("0 for a gene that has the term only by excluded evidence.")]


class TrainingSetMetadata(ListMetadata):
    negatives: Annotated[int, Doc("How many genes have the label -1.")]
    seed: Seed
    folds: FoldCount


class TrainingSetResult(TrainingSetMetadata):
    genes: Annotated[list[LabelledGene], Doc("A row for every gene, the positives first.")]


@dataclass(frozen=True)
class TrainingSet:
    """Each array has an entry for each row."""

    release: Release
    metadata: TrainingSetMetadata
    gene_filter: GeneFilter
    genes: Array
    labels: Array
    folds: Array
    targets: Array
    weights: Array

    @property
    def notes(self) -> list[str]:
        return self.gene_filter.notes


class TrainingSetQuery(
    FilterOptions,
    shared.FoldOptions,
    shared.EvidenceOption,
    shared.SizeOption,
    shared.MethodOption,
    shared.TermOption,
    Query[TrainingSet],
):
    """Give every gene a label, a fold and a soft target, for training a classifier of one term.

    The label is 1 for a positive, -1 for a negative, and 0 for any other gene. Train outside a
    fold, on the targets with their weights or on the labelled genes alone. Test on every gene in
    the fold: testing on chosen negatives alone flatters a classifier.
    """

    schema = TrainingSetResult

    n: Size | None = option(
        SIZE,
        shared.SIZE_HELP.format("a fifth of the genes"),
        default=None,
        example=5,
        kw_only=False,
    )

    def estimate_cost(self, release: Release) -> float:
        return math.inf  # it has a row for every gene, and needs every ancestor's ranking

    def execute(self, release: Release) -> TrainingSet:
        column, method = find_term(release, self.term), release.resolve_method(self.method)
        gene_filter = self.build_filter(release)
        mask = gene_filter.get_mask(release, column)
        ranking = filter_ranking(get_term_ranking(release, method, column), mask, None)
        all_genes = np.arange(release.gene_count)
        genes = all_genes if gene_filter.mask is None else np.flatnonzero(gene_filter.mask)
        positives = counted_positives(release, self.evidence)
        cells = cells_of(Places(release, method), positives, np.array([column]), all_genes)
        cell_types, candidates = cells.kind[0], ranking.genes
        labels = (cell_types == POSITIVE).astype(np.int8)
        positive_count = int(labels[genes].sum())
        # The safest half is that of the whole ranking, since a filter may leave only likely genes.
        safe, negated = (candidates[cell_types[candidates] == value] for value in (SAFE, DENIED))
        if not positive_count or not len(safe):
            raise InputError(
                f"{release.terms.ids[column]} has {positive_count:,} positives and {len(safe):,} "
                "candidates of its safest half among these genes, and a training set needs both."
            )
        default_size = compute_training_size(positive_count, len(candidates), len(genes))
        size = self.resolve_size(len(candidates), default_size)
        rng, negated = np.random.default_rng(self.seed), negated[:size]
        negatives = np.append(negated, draw_negatives(safe, size - len(negated), rng))
        labels[negatives] = -1

        # Round robin in order of label gives every fold its share of the positives.
        genes = rng.permutation(genes)
        genes = np.concatenate([genes[labels[genes] == label] for label in (1, -1, 0)])
        folds = np.arange(len(genes)) % self.folds
        metadata: TrainingSetMetadata = {
            **RankedList(release, method, column, positive_count, ranking, gene_filter).metadata,
            "total": len(genes),
            "negatives": len(negatives),
            "seed": self.seed,
            "folds": self.folds,
        }
        arrays = genes, labels[genes], folds, cells.target[0, genes], WEIGHTS[cell_types[genes]]
        return TrainingSet(release, metadata, gene_filter, *arrays)
