"""The specificity of the negative lists to their terms: the paper's Table 1."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from nogo.arrays import Array
from nogo.benchmark.baselines.method_set import MethodSet, sample_columns
from nogo.benchmark.report import Section
from nogo.go.snapshot import Snapshot
from nogo.methods.ensemble.variety import NARROW
from nogo.validation.holdout import Holdout

# The paper's table has 101 terms, whose lists hold about 15% of the genes on average.
TERM_COUNT, LIST_FRACTION = 101, 0.15


def compute_negative_frequency(negative_mask: Array) -> float | None:
    """Return the mean number of lists per listed gene. `negative_mask` is lists x genes."""
    list_counts = negative_mask.sum(axis=0)
    return float(list_counts[list_counts > 0].mean()) if list_counts.any() else None


def _compute_largest_family_fraction(negative_mask: Array, snapshot: Snapshot) -> float:
    """Return the median fraction of a list that has the list's most frequent narrow term."""
    narrow_matrix = snapshot.matrix[
        :, snapshot.positive_counts <= NARROW * snapshot.matrix.shape[0]
    ]
    counts = (negative_mask.astype(np.float32) @ narrow_matrix).max(axis=1, initial=0)
    return float(np.median(counts / np.maximum(negative_mask.sum(axis=1), 1)))


def measure_list_contents(methods: MethodSet, holdout: Holdout) -> Section:
    snapshot = methods.snapshot
    columns = sample_columns(holdout.headline_columns, TERM_COUNT, snapshot.seed)
    gained = holdout.gained[columns].toarray()
    is_unknown = ~snapshot.known_in_branch[snapshot.branches[columns]]
    rows = [
        {
            "method": name,
            "list": label,
            "negatives": int(negative_mask.sum()),
            "false_negatives": int((negative_mask & gained).sum()),
            "negative_frequency": compute_negative_frequency(negative_mask),
            "largest_family": _compute_largest_family_fraction(negative_mask, snapshot),
            "unknown_in_branch": (negative_mask & is_unknown).sum() / max(negative_mask.sum(), 1),
        }
        for name, label, negative_mask in _iter_negative_masks(methods, holdout, columns)
    ]
    text = (
        f"On a seeded sample of {len(columns)} headline terms. Negative frequency is the mean "
        "number of lists that a listed gene is in: lower is more specific to the term. The largest "
        "family is the share of a list that has its commonest narrow term, one that at most a "
        "tenth of the genes have, in the median list. The last column is the share of negatives "
        "with no annotation in the term's branch. The paper's third column needs its expression "
        "data."
    )
    table = pl.DataFrame(rows).sort("list", descending=True, maintain_order=True)
    return Section("lists", "What the lists hold (Table 1)", text, table)


def _iter_negative_masks(
    methods: MethodSet, holdout: Holdout, columns: Array
) -> Iterator[tuple[str, str, Array]]:
    """Yield (method name, list label, boolean columns x genes array)."""
    is_candidate = ~methods.snapshot.positives[columns].toarray() & holdout.is_retained
    depths = {name: methods.compute_depths(name, columns) for name in methods.complete_rankers}
    depths["random"] = np.random.default_rng(methods.snapshot.seed).random(is_candidate.shape)
    limits = {"top 500": 500, f"top {LIST_FRACTION:.0%}": round(LIST_FRACTION * holdout.gene_count)}
    for name in depths:
        ranks = np.where(is_candidate, depths[name], np.inf).argsort(axis=1).argsort(axis=1)
        for label, limit in limits.items():
            yield name, label, (ranks < limit) & is_candidate
    for name in methods.complete_rules:
        yield name, "its own", methods.rules[name](columns) & holdout.is_retained
