"""The multi-label test: do soft targets train a better model, and does `rescore` improve one?"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import polars as pl
import torch
from scipy.special import expit

from nogo.arrays import Array
from nogo.benchmark import figures
from nogo.benchmark.baselines.method_set import MethodSet
from nogo.benchmark.experiments import neural_network
from nogo.benchmark.experiments.classifier import sample_testable_columns
from nogo.benchmark.experiments.metrics import (
    Estimate,
    compute_metrics,
    compute_roc_auc,
    estimate_mean,
)
from nogo.benchmark.experiments.neural_network import TrainingTargets
from nogo.benchmark.gene_network import GeneNetwork
from nogo.benchmark.report import Section
from nogo.go.snapshot import Snapshot
from nogo.parallel import map_parallel
from nogo.queries.pairs.labels import LabelPlan, LabelsQuery
from nogo.queries.pairs.rescore import RescoreQuery
from nogo.release.release import Release
from nogo.validation.holdout import Holdout

FOLD_COUNT = 3
BASELINE, REBUILT = "all unlabelled", "soft targets, rebuilt"
Metrics: TypeAlias = dict[str, Estimate]
# A labelling's name, its hyperparameter setting, and its targets for each test fold.
Trial: TypeAlias = tuple[str, str, list[TrainingTargets]]


def run_multi_label_test(
    methods: MethodSet,
    holdout: Holdout,
    network: GeneNetwork,
    max_terms: int,
    build_release: Callable[[Snapshot], Release],
) -> Iterator[Section]:
    """Train a neural network on each labelling, and evaluate it on the gains in `holdout`."""
    snapshot, genes, features = methods.snapshot, network.connected_genes, network.embedding
    if not len(columns := sample_testable_columns(holdout, network, max_terms, snapshot.seed)):
        return
    params: dict[str, Any] = {
        "genes": snapshot.genes["id"].gather(genes).to_list(),
        "terms": [snapshot.term_ids[column] for column in columns],
        "folds": FOLD_COUNT,
        "seed": snapshot.seed,
    }
    release = build_release(snapshot)
    labels = LabelsQuery(**params).execute(release)
    folds = np.array(labels.genes["fold"])
    is_positive = holdout.positives[columns][:, genes].toarray().T
    is_gained = holdout.gained[columns][:, genes].toarray().T
    test_mask = ~is_positive & holdout.is_retained[genes, None]
    evaluate_scores = partial(compute_metrics, is_positive=is_gained, test_mask=test_mask)

    def rebuild_labels(test_fold: int) -> LabelPlan:
        is_retained = ~pl.col("gene").is_in(genes[folds == test_fold])
        reduced_release = build_release(snapshot.filter_rows(is_retained, filter_sources=False))
        return LabelsQuery(**params).execute(reduced_release)

    def run_trial(trial: Trial) -> tuple[str, str, list[Metrics], Array]:
        name, setting, fold_targets = trial
        logits = neural_network.cross_validate(features, fold_targets, folds, snapshot.seed)
        return name, setting, list(map(evaluate_scores, logits)), logits[-1]

    soft_targets = {
        "soft targets": [
            _get_targets(LabelsQuery(**params, test_fold=fold).execute(release))
            for fold in range(FOLD_COUNT)
        ],
        "soft targets, test fold in view": [_get_targets(labels)] * FOLD_COUNT,
        REBUILT: [_get_targets(rebuild_labels(fold)) for fold in range(FOLD_COUNT)],
    }
    baselines = _iter_baseline_targets(methods, columns, genes, labels.arrays["label"] < 0)
    trials = chain(
        ((name, setting, [targets] * FOLD_COUNT) for name, setting, targets in baselines),
        ((name, "default", fold_targets) for name, fold_targets in soft_targets.items()),
    )
    results: dict[str, dict[str, Metrics]] = defaultdict(dict)  # by labelling, then by setting
    final_logits: dict[str, Array] = {}
    torch.set_num_threads(1)  # parallelism is over trials instead
    for name, setting, epoch_metrics, logits in map_parallel(run_trial, trials):
        for epoch, metrics in zip(neural_network.EPOCHS, epoch_metrics, strict=True):
            results[name][f"{setting}, {epoch} epochs"] = metrics
        if name == BASELINE or name in soft_targets:
            final_logits.setdefault(name, logits)
    yield from _iter_result_sections(results, len(genes), len(columns))
    yield _build_rescore_section(final_logits.pop(BASELINE), labels, release, evaluate_scores)
    yield _build_leakage_section({REBUILT: final_logits[REBUILT]} | final_logits, is_positive)


def _get_targets(labels: LabelPlan) -> TrainingTargets:
    return TrainingTargets(labels.arrays["target"], labels.arrays["weight"])


def _iter_baseline_targets(
    methods: MethodSet, columns: Array, genes: Array, is_safe: Array
) -> Iterator[tuple[str, str, TrainingTargets]]:
    """Yield (labelling, setting, targets). `is_safe` is NoGO's negatives, as genes x columns."""
    is_positive = methods.snapshot.positives[columns][:, genes].toarray().T
    unit_weights = np.ones(is_positive.shape, np.float32)

    def build_hard_targets(is_negative: Array, positive_weight: float = 1) -> TrainingTargets:
        weights = np.where(is_positive, np.float32(positive_weight), is_negative)
        return TrainingTargets(is_positive, weights)

    negative_masks = {
        BASELINE: unit_weights,
        "geneplexus": methods.rules["geneplexus"](columns)[:, genes].T,
        "NoGO's hard labels": is_safe,
    }
    for name, is_negative in negative_masks.items():
        for weight in (1, 4, 16):
            yield name, f"positives weigh {weight}", build_hard_targets(is_negative, weight)
    for mass in (0.1, 0.5, 2):
        smoothed = np.where(is_positive, 1, np.minimum(mass * is_positive.mean(axis=0), 0.9))
        yield "label smoothing", f"mass {mass}", TrainingTargets(smoothed, unit_weights)
    for prior in (1.5, 3, 6):
        targets = TrainingTargets(is_positive, unit_weights, prior)
        yield "positive-unlabelled loss", f"prior {prior}x", targets
    if "snob" in methods.rankers:
        depths = methods.compute_depths("snob", columns)[:, genes].T
        for limit in (0.5, 0.8, 0.95):
            yield "snob's negatives", f"safest {limit:.0%}", build_hard_targets(depths < limit)


def _tabulate_changes(heading: str, results: dict[str, Metrics]) -> pl.DataFrame:
    """Return a row for each of `results`, with each metric's paired change from the first."""
    reference = next(iter(results.values()))
    rows = []
    for name, metrics in results.items():
        cells: dict[str, Any] = {heading: name}
        for metric, estimate in metrics.items():
            changes = estimate.resampled - reference[metric].resampled
            cells[metric] = estimate.value
            cells[f"{metric}_change"] = estimate.value - reference[metric].value
            cells[f"{metric}_low"], cells[f"{metric}_high"] = np.quantile(changes, [0.025, 0.975])
        rows.append(cells)
    return pl.DataFrame(rows)


def _iter_result_sections(
    results: dict[str, dict[str, Metrics]], gene_count: int, term_count: int
) -> Iterator[Section]:
    best_metrics: dict[str, Metrics] = defaultdict(dict)
    setting_rows = []
    for name, settings in results.items():
        for setting, metrics in settings.items():
            values = {metric: estimate.value for metric, estimate in metrics.items()}
            setting_rows.append({"labels": name, "setting": setting} | values)
            for metric, estimate in metrics.items():
                if estimate.value > best_metrics[name].setdefault(metric, estimate).value:
                    best_metrics[name][metric] = estimate
    del best_metrics[REBUILT]
    table = _tabulate_changes("labels", best_metrics)
    table.insert_column(1, pl.Series("terms", [term_count] * table.height))
    text = (
        f"One network of {neural_network.HIDDEN_UNITS} hidden units learns {term_count:,} terms "
        f"from an embedding of {gene_count:,} genes, in {FOLD_COUNT} folds, and is scored on the "
        "pairs gained later. Each figure is that of the setting and the length of training that "
        "proved best for it. The soft targets have only their default setting. Changes are "
        "against treating all unlabelled genes as negatives, with paired 95% intervals."
    )
    plotted_rows = table.slice(1).select("labels", "auc_change", low="auc_low", high="auc_high")
    figure = figures.plot_bars(plotted_rows, "labels", "auc_change", colour="labels")
    yield Section("multi-label", "The multi-label test", text, table, figure)
    text = "Every setting that the multi-label test tried."
    yield Section("multi-label-settings", "Its settings", text, pl.DataFrame(setting_rows))


def _build_rescore_section(
    logits: Array, labels: LabelPlan, release: Release, evaluate_scores: Callable[[Array], Metrics]
) -> Section:
    scores = expit(logits.astype(float))
    pairs = pl.DataFrame({"gene": labels.genes["input"]}).join(
        pl.DataFrame({"term": labels.terms["input"]}), how="cross", maintain_order="left_right"
    )
    _, batches = RescoreQuery(pairs.with_columns(score=scores.ravel())).execute(release).open()
    combined = np.concatenate([batch["score"] for _, batch in batches]).reshape(scores.shape)
    results = {
        "both, by rescore": evaluate_scores(combined),
        "the network alone": evaluate_scores(scores),
        "NoGO's risk alone": evaluate_scores(np.nan_to_num(labels.arrays["risk"], nan=1)),
    }
    text = (
        "The network was trained with all unlabelled genes as negatives. Changes are against the "
        "combined scores."
    )
    table = _tabulate_changes("scores", results)
    return Section("rescore", "Combining a predictor with the risk", text, table)


def _build_leakage_section(logits: dict[str, Array], is_positive: Array) -> Section:
    results = {
        name: {"auc": estimate_mean(list(map(compute_roc_auc, scores.T, is_positive.T)))}
        for name, scores in logits.items()
    }
    text = (
        "Ordinary cross-validated AUC, on the test fold's known positives. Changes are against "
        "targets from a release that was built without the test fold's genes."
    )
    table = _tabulate_changes("labels", results)
    return Section("folds", "What a test fold adds to its own score", text, table)
