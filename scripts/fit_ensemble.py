"""Fit the ensemble's networks, each on the holdouts of the organisms outside its group.

    python scripts/fit_ensemble.py DATA_DIRECTORY             write the package's weights
    python scripts/fit_ensemble.py DATA_DIRECTORY --ablate    measure each feature group's effect

DATA_DIRECTORY contains 2014/ and 2019/, each with go.obo.gz and the six organisms' NAME.gaf.gz. The
script needs the `fit` extra. After a change to the weights, run fit_risk.py.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fitting.network import fit_network
from fitting.samples import CANDIDATE_COUNT, FEATURES, Example, read_holdout, sample_examples
from nogo.arrays import Array
from nogo.methods.ensemble.features import OF_GENES, OF_PAIRS
from nogo.methods.ensemble.groups import GROUPS
from nogo.methods.ensemble.network import WEIGHTS
from nogo.methods.interface import Model

MEMBER_COUNT = 3
# The share of an organism's training that each category of term gets.
CATEGORY_SHARES = {"headline": 0.73, "large": 0.15, "other": 0.12}
Examples = dict[str, list[Example]]


def load_examples(data_directory: Path) -> Examples:
    examples_by_organism = {}
    for organism in (name for group in GROUPS.values() for name in group.organisms):
        print(f"Sampling {organism}", file=sys.stderr)
        examples_by_organism[organism] = sample_examples(*read_holdout(data_directory, organism))
    return examples_by_organism


def fit_without_group(
    data: Examples, excluded_group: str, feature_mask: Array, member_count: int
) -> Model:
    """Fit on all groups but `excluded_group`, weighting each by sqrt(its organism count)."""
    pool, probabilities = [], []
    for name, group in GROUPS.items():
        for organism in group.organisms if name != excluded_group else ():
            for category, share in CATEGORY_SHARES.items():
                selected = [example for example in data[organism] if example.category == category]
                weights = np.array(
                    [min(example.gains, 100) ** 0.6 * example.weight for example in selected]
                )
                pool += selected
                probabilities += list(weights / weights.sum() * share / len(group.organisms) ** 0.5)
    return fit_network(
        pool, np.array(probabilities) / sum(probabilities), feature_mask, member_count
    )


def estimate_areas(terms: list[Example], model: Model | None) -> Array:
    """The two areas, from the sampled candidates, up to a constant. With no model, SNOB's."""
    areas = np.zeros(2)
    for term in (example for example in terms if example.category == "headline"):
        rows = term.features.astype(np.float32)
        scores = np.maximum(rows @ model["inputs"].T, 0) @ model["outputs"] if model else rows[:, 0]
        order = np.argsort(scores[:CANDIDATE_COUNT])
        passed = np.pad(term.shares[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
        depth = (
            sum(
                passed[:, np.searchsorted(scores[order], scores[CANDIDATE_COUNT:], side)]
                for side in ("left", "right")
            )
            / 2
        )
        areas += term.gains * term.weight * np.maximum(0.2 - depth, 0).mean(axis=1)
    return areas


def run_ablation(data: Examples) -> Iterator[tuple[str, Array]]:
    """Refit without each group of features: the geometric mean of SNOB's areas over ours."""
    snob = {organism: estimate_areas(terms, None) for organism, terms in data.items()}
    for excluded_features in ("nothing", *dict.fromkeys((OF_PAIRS | OF_GENES).values())):
        feature_mask = np.array([group != excluded_features for group in FEATURES.values()])
        gains = []
        for name, group in GROUPS.items():
            model = fit_without_group(data, name, feature_mask, 1)
            gains += [
                snob[organism] / estimate_areas(data[organism], model)
                for organism in group.organisms
            ]
        yield excluded_features, np.exp(np.log(gains).mean(axis=0))


def write_weights(data: Examples) -> None:
    for name in GROUPS:
        model = fit_without_group(data, name, np.ones(len(FEATURES), bool), MEMBER_COUNT)
        rounded = {key: value.astype(float).round(4).tolist() for key, value in model.items()}
        text = json.dumps({"features": list(FEATURES)} | rounded, separators=(",", ":"))
        (WEIGHTS / f"without-{name}.json").write_text(text.replace("],", "],\n") + "\n")


if __name__ == "__main__":
    if "--ablate" in sys.argv:
        for excluded_features, (area, controlled) in run_ablation(load_examples(Path(sys.argv[1]))):
            print(f"{excluded_features}\t{area:.2f}\t{controlled:.2f}", flush=True)
    else:
        write_weights(load_examples(Path(sys.argv[1])))
