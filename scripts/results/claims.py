"""The claims of Youngs et al. 2014, each tested on the benchmark's tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import polars as pl

from harness.measuring import ORGANISMS
from nogo.go.vocabulary import BRANCHES

PAPER_METHODS = ("snob", "rocchio", "netl")
Verdict = tuple[list[bool], str]  # whether each part of a claim held, and the evidence


@dataclass(frozen=True)
class BenchmarkResults:
    """The tables that `nogo benchmark` wrote, in a subdirectory of `directory` for each run."""

    directory: Path
    count_mode: str = "news"

    def read_table(self, run: str, name: str) -> pl.DataFrame:
        if self.count_mode == "paper" and name != "counts":
            run += "-paper"
        return pl.read_csv(
            self.directory / run / f"{name}.tsv", separator="\t", infer_schema_length=None
        )

    def read_row(self, run: str, name: str, **filters: Any) -> dict[str, Any]:
        return self.read_table(run, name).filter(**filters).row(0, named=True)

    def read_measure(self, organism: str, method: str, branch: str, measure: str = "area") -> float:
        return self.read_row(
            organism, "counts", count=self.count_mode, method=method, branch=branch
        )[measure]


def format_values(values: dict[str, float], digits: int = 3) -> str:
    return ", ".join(f"{name} {value:,.{digits}f}" for name, value in values.items())


def find_min_key(values: dict[str, float]) -> str:
    return min(values, key=values.__getitem__)


def compute_relative_error_rate(table: pl.DataFrame, method: str) -> float:
    """Return the errors per negative of `method` divided by random's, over all of `table`."""
    rates = [
        table.filter(method=name)
        .select(
            (pl.col("errors") * pl.col("terms")).sum()
            / (pl.col("negatives") * pl.col("terms")).sum()
        )
        .item()
        for name in (method, "random")
    ]
    return rates[0] / rates[1]


def check_best_in_each_branch(results: BenchmarkResults) -> Verdict:
    areas = {
        branch: {method: results.read_measure("human", method, branch) for method in PAPER_METHODS}
        for branch in BRANCHES
    }
    outcomes = [find_min_key(branch_areas) == "snob" for branch_areas in areas.values()]
    return outcomes, "; ".join(
        f"{branch}: {format_values(branch_areas)}" for branch, branch_areas in areas.items()
    )


def check_better_than_random(results: BenchmarkResults) -> Verdict:
    table = results.read_table("human", "errors")
    rates = {
        method: compute_relative_error_rate(table, method)
        for method in (*PAPER_METHODS, "albneg", "1-dnf", "sibling")
    }
    outcomes = [(rate < 1) != (method == "sibling") for method, rate in rates.items()]
    return outcomes, f"Error rate over random's: {format_values(rates, 2)}"


def check_term_size_effect(results: BenchmarkResults) -> Verdict:
    table = results.read_table("human", "errors-by-term-size")
    ratios = {
        size: compute_relative_error_rate(rows := table.filter(positives=size), "rocchio")
        / compute_relative_error_rate(rows, "snob")
        for size in ("3-10", "101-300")
    }
    outcomes = [ratios["3-10"] < 1.1, ratios["101-300"] > 1.1]
    return outcomes, f"Rocchio's errors over SNOB's: {format_values(ratios, 2)}"


def check_albneg_against_agps(results: BenchmarkResults) -> Verdict:
    rates = {
        method: compute_relative_error_rate(
            results.read_table("yeast", "errors-agps-style"), method
        )
        for method in ("albneg", "agps-style")
    }
    return [find_min_key(rates) == "albneg"], f"Error rate over random's: {format_values(rates, 2)}"


def check_rna_binding(results: BenchmarkResults) -> Verdict:
    curves = {
        method: results.read_table("human", "one-term").filter(method=method)
        for method in PAPER_METHODS
    }
    errors_at_half = {
        method: curve.filter(pl.col("negatives") < 9500)["errors"][-1]
        for method, curve in curves.items()
    }
    error_free_sizes = {
        method: curve.filter(errors=0)["negatives"][-1] for method, curve in curves.items()
    }
    outcomes = [
        find_min_key(errors_at_half) == "snob",
        *(error_free_sizes[method] > error_free_sizes["snob"] for method in PAPER_METHODS[1:]),
    ]
    return outcomes, (
        f"Errors at half the genes: {format_values(errors_at_half, 0)}. "
        f"None up to: {format_values(error_free_sizes, 0)}"
    )


def check_gold_standard_auc(results: BenchmarkResults) -> Verdict:
    aucs = {
        method: results.read_row("yeast", "gold-standard", method=method)["auc"]
        for method in PAPER_METHODS
    }
    return [aucs["snob"] == max(aucs.values())], f"AUC: {format_values(aucs)}"


def check_prediction_auc(results: BenchmarkResults) -> Verdict:
    aucs = {
        organism: {
            method: results.read_row(organism, "propagation", method=method, branch="all")["auc"]
            for method in (*PAPER_METHODS, "random", "no negatives")
        }
        for organism in ("yeast", "human")
    }
    outcomes = [
        method_aucs[method] > method_aucs["random"]
        for method_aucs in aucs.values()
        for method in PAPER_METHODS
    ]
    return outcomes, "; ".join(
        f"{organism}: {format_values(method_aucs)}" for organism, method_aucs in aucs.items()
    )


def compute_mean_area(results: BenchmarkResults, method: str, branch: str) -> float:
    return fmean(
        results.read_measure(organism, method, branch, "area_all_terms") for organism in ORGANISMS
    )


def check_overall_ranking(results: BenchmarkResults) -> Verdict:
    areas = {method: compute_mean_area(results, method, "all") for method in PAPER_METHODS}
    outcomes = [areas[method] < areas["netl"] for method in PAPER_METHODS[:2]]
    return outcomes, f"Mean of Figure 5A: {format_values(areas)}"


def check_branch_differences(results: BenchmarkResults) -> Verdict:
    ratios = {
        branch: compute_mean_area(results, "rocchio", branch)
        / compute_mean_area(results, "snob", branch)
        for branch in BRANCHES
    }
    outcomes = [ratios["BP"] < 1, ratios["MF"] > 1, 0.9 < ratios["CC"] < 1.1]
    return outcomes, f"Rocchio's area over SNOB's: {format_values(ratios, 2)}"


def check_order_without_iea(results: BenchmarkResults) -> Verdict:
    rates = [
        {
            method: compute_relative_error_rate(results.read_table("human", name), method)
            for method in PAPER_METHODS
        }
        for name in ("errors", "errors-curated")
    ]
    orders = [sorted(method_rates, key=method_rates.__getitem__) for method_rates in rates]
    return [orders[0] == orders[1]], f"Error rate over random's: {format_values(rates[1], 2)}"


def check_process_branch_only(results: BenchmarkResults) -> Verdict:
    table = results.read_table("arabidopsis-bp", "lists").filter(list="top 15%")
    errors = {name: table.filter(method=name)["false_negatives"][0] for name in ("snob", "random")}
    return [errors["snob"] < errors["random"]], f"False negatives: {format_values(errors, 0)}"


CLAIMS: dict[str, Callable[[BenchmarkResults], Verdict]] = {
    "SNOB has the fewest errors in every branch of human (Figure 1)": check_best_in_each_branch,
    "Every method but sibling beats random (Figures 1, S3)": check_better_than_random,
    "Rocchio matches SNOB on small terms and loses on large ones (S1)": check_term_size_effect,
    "ALBNeg is as good as AGPS or better (here on yeast)": check_albneg_against_agps,
    (
        "For RNA binding, SNOB wins on long lists, and the other two stay free of errors for "
        "longer (Figure 2)"
    ): check_rna_binding,
    (
        "SNOB has the best ROC on mitochondrion organization (Figure 3; a stand-in, with no "
        "holdout)"
    ): check_gold_standard_auc,
    "All three methods' negatives predict better than random ones (Figure 4)": check_prediction_auc,
    "Over all organisms, SNOB and Rocchio beat NETL (Figure 5)": check_overall_ranking,
    "Rocchio wins in BP, SNOB in MF, and they tie in CC (Figure 5)": check_branch_differences,
    "The order is the same without IEA errors (S4)": check_order_without_iea,
    (
        "SNOB works on Arabidopsis from the process branch alone (Table 1; against random, in "
        "place of the paper's rival)"
    ): check_process_branch_only,
}


def iter_verdict_rows(results: BenchmarkResults) -> Iterator[list[str]]:
    for claim, check_claim in CLAIMS.items():
        row = [claim]
        for count_mode in ("news", "paper"):
            outcomes, evidence = check_claim(replace(results, count_mode=count_mode))
            verdict = "Held" if all(outcomes) else "In part" if any(outcomes) else "Did not hold"
            row.append(f"**{verdict}.** {evidence}")
        yield row
