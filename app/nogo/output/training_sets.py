"""Serialize a training set as JSON, TSV or a data frame's columns."""

from typing import Any

import numpy as np
import orjson

from nogo.arrays import Array
from nogo.output.fragments import encode_fragments, format_tsv_genes, join_rows
from nogo.output.lists import format_input_names, format_json_inputs
from nogo.queries.lists.training_set import TrainingSet
from nogo.release.release import Release


def serialize_json(rows: TrainingSet) -> bytes:
    body = join_rows(
        rows.release.get_derived(_format_json_genes).take(rows.genes),
        *_format_numbers(rows, '"label":{},"fold":{},', '"target":{},"weight":{}'),
        *format_json_inputs(rows.gene_filter, rows.genes),
    )
    return b"".join([orjson.dumps(rows.metadata)[:-1], b',"genes":[', memoryview(body)[2:], b"}]}"])


def serialize_tsv(rows: TrainingSet, ids: str) -> bytes:
    header = b"id\tsymbol\tlabel\tfold\ttarget\tweight"
    genes = rows.release.get_derived(format_tsv_genes).take(rows.genes)
    if (inputs := format_input_names(rows.release, rows.gene_filter, ids)) is None:
        return header + b"\n" + join_rows(genes, *_format_numbers(rows, "{}\t{}\t", "{}\t{}\n"))
    numbers = _format_numbers(rows, "{}\t{}\t", "{}\t{}\t")
    return header + b"\tinput\n" + join_rows(genes, *numbers, inputs.take(rows.genes) + b"\n")


def to_columns(rows: TrainingSet) -> dict[str, Any]:
    genes, (targets, indices) = rows.genes.tolist(), _factorize_floats(rows.targets)
    return rows.release.genes.tabulate_genes(genes) | {
        "label": rows.labels.astype(int),
        "fold": rows.folds,
        "target": np.array(targets, float)[indices],
        "weight": rows.weights.astype(float),
        **rows.gene_filter.get_input_column(genes),
    }


def _format_numbers(rows: TrainingSet, label_template: str, target_template: str) -> list[Array]:
    """Return each row's label and fold, and its target and weight, as two columns of fragments.

    Few pairs of values occur, and each is formatted once.
    """
    fold_count = int(rows.folds.max()) + 1
    labels = encode_fragments(
        label_template.format(label, fold) for label in (-1, 0, 1) for fold in range(fold_count)
    )
    texts, indices = _factorize_floats(rows.targets)
    targets = encode_fragments(target_template.format(text, 1.0) for text in texts).take(indices)
    if len(weighted := np.flatnonzero(rows.weights != 1)):
        pairs = zip(indices[weighted].tolist(), rows.weights[weighted].tolist(), strict=True)
        targets[weighted] = encode_fragments(target_template.format(texts[i], w) for i, w in pairs)
    return [labels.take((rows.labels.astype(int) + 1) * fold_count + rows.folds), targets]


def _factorize_floats(values: Array) -> tuple[list[str], Array]:
    """Return the shortest text of each distinct 32-bit value, and each value's index among them."""
    distinct, indices = np.unique(values, return_inverse=True)
    return distinct.astype(str).tolist(), indices


def _format_json_genes(release: Release) -> Array:
    """Return, by gene, the end of the previous row and the start of its own."""
    records = map(release.genes.describe_gene, range(release.gene_count))
    return np.array([b"},%b," % orjson.dumps(record)[:-1] for record in records], object)
