"""The classifier test: does a choice of negatives train a better logistic regression?"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from nogo.arrays import Array, get_row_indices
from nogo.benchmark import figures
from nogo.benchmark.baselines.method_set import MethodSet, sample_columns
from nogo.benchmark.experiments.metrics import compute_roc_auc, measure_terms, summarize_mean
from nogo.benchmark.gene_network import GeneNetwork
from nogo.benchmark.report import Section
from nogo.methods.interface import count_safest_half
from nogo.validation.holdout import Holdout
from nogo.validation.targets import compute_training_size, draw_negatives

BASELINE = "all non-positive"
FOLD_COUNT = 5
MIN_POSITIVES, MIN_GAINED = 10, 3


def _iter_negative_sets(
    methods: MethodSet, column: int, connected_genes: Array
) -> Iterator[tuple[str, Array]]:
    """Yield (name, negative genes). Both the genes and the percentages are of `connected_genes`."""
    snapshot = methods.snapshot
    positives = np.intersect1d(get_row_indices(snapshot.positives, column), connected_genes)
    candidates = np.setdiff1d(connected_genes, positives)
    negative_count = compute_training_size(len(positives), len(candidates), len(connected_genes))
    rng = np.random.default_rng([snapshot.seed, column])
    yield BASELINE, candidates
    for name in methods.complete_rankers:
        ranking = methods.rank_candidates(name, column)
        ranking = ranking[np.isin(ranking, connected_genes)]
        yield f"{name}, top 20%", ranking[:negative_count]
        if name in ("ensemble", "snob"):
            yield f"{name}, top 500", ranking[:500]
            pool = ranking[: count_safest_half(len(ranking))]
            yield f"{name}, 20% from the safest half", draw_negatives(pool, negative_count, rng)
    is_unrelated = methods.rules["geneplexus"](np.array([column]))[0]
    yield "geneplexus", candidates[is_unrelated[candidates]]
    yield "random 20%", rng.choice(candidates, negative_count, replace=False)


def sample_testable_columns(
    holdout: Holdout, network: GeneNetwork, max_terms: int, seed: int
) -> Array:
    """Sample headline terms with MIN_POSITIVES positives and MIN_GAINED gains in `network`."""
    is_connected = np.isin(np.arange(network.gene_count), network.connected_genes).astype(int)
    is_testable = holdout.positives @ is_connected >= MIN_POSITIVES
    is_testable &= holdout.gained @ is_connected >= MIN_GAINED
    return sample_columns(
        holdout.headline_columns[is_testable[holdout.headline_columns]], max_terms, seed
    )


def run_classifier_test(
    methods: MethodSet, holdout: Holdout, network: GeneNetwork, max_terms: int
) -> Section | None:
    """Return None if no term has enough positives and gains in `network`."""
    connected_genes, features = network.connected_genes, network.embedding
    columns = sample_testable_columns(holdout, network, max_terms, methods.snapshot.seed)
    if not len(columns):
        return None

    def measure_term(column: int) -> dict[str, tuple[float, float, float]]:
        """Return each negative set's AUC, average precision, and AUC on its own negatives."""
        is_positive = np.isin(connected_genes, get_row_indices(holdout.positives, column))
        is_gained = np.isin(connected_genes, get_row_indices(holdout.gained, column))
        # Stratified, and random because the genes are in a seeded order.
        folds = np.argsort(np.argsort(is_positive, kind="stable")) % FOLD_COUNT
        test_mask = ~is_positive & holdout.is_retained[connected_genes]
        results = {}
        for name, genes in _iter_negative_sets(methods, column, connected_genes):
            is_negative, scores = np.isin(connected_genes, genes), np.zeros(len(connected_genes))
            for fold in range(FOLD_COUNT):
                train_mask = (is_positive | is_negative) & (folds != fold)
                if is_negative[train_mask].any():
                    model = LogisticRegression(C=0.01, class_weight="balanced", max_iter=300)
                    model.fit(features[train_mask], is_positive[train_mask])
                    scores[folds == fold] = model.decision_function(features[folds == fold])
            auc = compute_roc_auc(scores[test_mask], is_gained[test_mask])
            precision = average_precision_score(is_gained[test_mask], scores[test_mask])
            circular_auc, circular_mask = 0.5, is_gained | is_negative
            if (is_negative & ~is_gained).any():
                circular_auc = compute_roc_auc(scores[circular_mask], is_gained[circular_mask])
            results[name] = auc, precision, circular_auc
        return results

    results = measure_terms(measure_term, columns)
    baseline_aucs, baseline_precisions, _ = results[BASELINE].T
    rows = []
    for name, values in results.items():
        aucs, precisions, circular_aucs = values.T
        snob_name = f"snob,{name.partition(',')[2]}"
        snob_changes = aucs - results[snob_name][:, 0] if snob_name in results else np.empty(0)
        rows.append(
            {"negatives": name, "terms": len(columns), "auc": aucs.mean()}
            | summarize_mean("change_in_auc", aucs - baseline_aucs)
            | summarize_mean("against_snob", snob_changes)
            | {"average_precision": precisions.mean()}
            | summarize_mean("change_in_precision", precisions - baseline_precisions)
            | {"auc_if_tested_on_these_negatives": circular_aucs.mean()}
        )
    table = pl.DataFrame(rows).rename({"change_in_auc_low": "low", "change_in_auc_high": "high"})
    text = (
        f"Class-balanced logistic regression on a network embedding, in {FOLD_COUNT} folds over "
        f"genes, on a seeded sample of {len(columns)} headline terms with at least {MIN_POSITIVES} "
        f"positives and {MIN_GAINED} gained genes in the network. The change is against "
        "training on all non-positives."
    )
    figure = figures.plot_bars(table.slice(1), "negatives", "change_in_auc", colour="negatives")
    for bar in figure.data:
        bar.update(marker_color=figures.COLOURS.get(bar.name.split()[0].rstrip(",")))
    return Section("classifier", "The classifier test", text, table, figure)
