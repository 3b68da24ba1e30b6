"""Function prediction by label propagation with each method's negatives: the paper's Figure 4."""

import numpy as np
import polars as pl

from nogo.arrays import get_row_indices
from nogo.benchmark import figures
from nogo.benchmark.baselines.method_set import MethodSet, sample_columns
from nogo.benchmark.baselines.rules import Rules
from nogo.benchmark.experiments.comparison import group_by_branch
from nogo.benchmark.experiments.metrics import compute_roc_auc, measure_terms, summarize_mean
from nogo.benchmark.gene_network import GeneNetwork
from nogo.benchmark.report import Section
from nogo.methods.snob import Snob
from nogo.validation.holdout import Holdout
from nogo.validation.targets import compute_training_size


def run_label_propagation(
    methods: MethodSet, holdout: Holdout, network: GeneNetwork, max_terms: int
) -> Section:
    snapshot, ranker_names = methods.snapshot, methods.complete_rankers
    snob, most_specific = Snob(snapshot.matrix, {}), Rules(snapshot).most_specific_matrix
    term_counts = np.diff(most_specific.indptr)
    curated_genes = np.flatnonzero(term_counts)

    def measure_term(column: int) -> dict[str, float]:
        positives = get_row_indices(snapshot.positives, column)
        positive_row = snapshot.positives[[column]]
        candidates = np.setdiff1d(np.arange(network.gene_count), positives)
        conditional_sums = most_specific @ snob.compute_conditionals(positive_row)[0]
        priors = 2 * conditional_sums[curated_genes] / term_counts[curated_genes] - 1
        candidate_priors = priors[~np.isin(curated_genes, positives)]
        default_prior = candidate_priors.mean() if len(candidate_priors) else 0
        initial_labels = np.full(network.weights.shape[0], default_prior, np.float32)
        initial_labels[curated_genes], initial_labels[positives] = priors, 1
        rankings = {name: methods.rank_candidates(name, column) for name in ranker_names}
        rankings["random"] = np.random.default_rng([snapshot.seed, column]).permutation(candidates)
        negative_count = compute_training_size(len(positives), len(candidates), network.gene_count)
        labels = {name: initial_labels.copy() for name in [*rankings, "no negatives"]}
        for name, ranking in rankings.items():
            labels[name][ranking[:negative_count]] = -1
        propagated = network.propagate_labels(np.stack(list(labels.values()), axis=1))
        scores = dict(zip(labels, propagated.T, strict=True))
        scores["labels without the network"] = labels.get("snob", initial_labels)
        scores["SNOB's score itself"] = snob.score(positive_row, np.array([column]))[0]
        test_genes = candidates[holdout.is_retained[candidates]]
        is_gained = np.isin(test_genes, get_row_indices(holdout.gained, column))
        return {name: compute_roc_auc(scores[name][test_genes], is_gained) for name in scores}

    has_negatives = holdout.gain_counts < holdout.candidate_counts
    columns = sample_columns(
        holdout.headline_columns[has_negatives[holdout.headline_columns]], max_terms, snapshot.seed
    )
    table = pl.DataFrame(
        {"method": name, "branch": branch, "terms": len(branch_columns)}
        | summarize_mean("auc", aucs[np.isin(columns, branch_columns)])
        for name, aucs in measure_terms(measure_term, columns).items()
        for branch, branch_columns in group_by_branch(holdout, columns)
    ).rename({"auc_low": "low", "auc_high": "high"})
    text = (
        "Mean ROC AUC for the gained genes among all candidates, on a seeded sample of "
        f"{len(columns)} headline terms, by the source of the negatives. The last three are "
        "controls: the prior alone does much of the work."
    )
    figure = figures.plot_bars(table, "branch", "auc").update_yaxes(range=[0.5, 1])
    title = "Function prediction by label propagation (Figure 4)"
    return Section("propagation", title, text, table, figure)
