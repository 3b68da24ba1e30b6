"""Regenerate the tables and figures of docs/benchmark.md, and the calibration in docs/errors.md.

    python scripts/reproduce.py DATA_DIRECTORY OUTPUT_DIRECTORY

DATA_DIRECTORY contains 2014/, 2019/, 2022/, paper-yeast/ and networks/. OUTPUT_DIRECTORY gets each
run's full report, and runs that are already there are skipped. The script needs the `test`,
`training` and `fit` extras, and Chromium.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from playwright.sync_api import sync_playwright

from harness.measuring import (
    DOCS_DIRECTORY,
    NOGO_COMMAND,
    ORGANISMS,
    get_release_files,
    make_file_arguments,
    measure_command,
    write_docs_table,
)
from nogo.methods import METHODS
from results import calibration, claims, multi_label
from results.claims import BenchmarkResults

AREA_MEASURES = ("area", "bias_controlled_area")
HELD_OUT_RUNS = {"paper-yeast": "yeast, 2011 to 2013", "yeast-2022": "yeast, 2019 to 2022"}
FIGURES = [("human", "errors"), ("human", "errors-by-term-size"), ("human", "summary"),
           ("human", "one-term"), ("yeast", "gold-standard"), ("yeast", "propagation")]  # fmt: skip


def build_run_arguments(data_directory: Path) -> dict[str, list[str]]:
    base_arguments = {
        organism: make_file_arguments(
            get_release_files(data_directory, 2019, organism),
            get_release_files(data_directory, 2014, organism),
        )
        for organism in ORGANISMS
    }
    networks = {
        organism: [
            f"--network={path}" for path in sorted(data_directory.glob(f"networks/{organism}_*"))
        ]
        for organism in ORGANISMS
    }
    hidden_references = ["--hide-reference=PMID:22681889", "--hide-reference=PMID:22658674"]
    later_yeast = make_file_arguments(
        get_release_files(data_directory, 2022, "yeast"),
        get_release_files(data_directory, 2019, "yeast"),
    )
    training_arguments = [
        "--training-terms=500",
        "--methods=ensemble,snob",
        "--agps-terms=0",
        "--network-terms=5",
    ]
    claim_runs = {
        "human": [
            *base_arguments["human"],
            *networks["human"],
            "--agps-terms=0",
            "--term=GO:0003723",
            *hidden_references,
        ],
        "yeast": [*base_arguments["yeast"], *networks["yeast"], "--gold-term=GO:0007005"],
        "arabidopsis-bp": [*base_arguments["arabidopsis"], "--branch=BP"],
    }
    return {
        **base_arguments,
        **claim_runs,
        **{
            f"{name}-paper": [*arguments, "--paper-count"] for name, arguments in claim_runs.items()
        },
        "human-plain": base_arguments["human"],
        "paper-yeast": make_file_arguments(
            *(
                get_release_files(data_directory, f"paper-yeast/{release}", "yeast")
                for release in ("later", "earlier")
            )
        ),
        "yeast-2022": later_yeast,
        "training-yeast": [*base_arguments["yeast"], *networks["yeast"], *training_arguments],
        "training-yeast-2022": [*later_yeast, *networks["yeast"], *training_arguments],
        "training-human": [*base_arguments["human"], *networks["human"], *training_arguments],
    }


def format_interval(row: dict[str, float], measure: str) -> str:
    return f"{row[measure]:.3f} ({row[f'{measure}_low']:.3f}-{row[f'{measure}_high']:.3f})"


def iter_area_rows(results: BenchmarkResults, measure: str) -> Iterator[list[str]]:
    for name in (*ORGANISMS, *HELD_OUT_RUNS):
        rows = [
            results.read_row(name, "summary", method=method, branch="all")
            for method in (*METHODS, "fewest")
        ]
        yield [
            HELD_OUT_RUNS.get(name, name),
            *(format_interval(row, measure) for row in rows[:-1]),
            f"{rows[-1][measure]:.2f}",
        ]


def iter_improvement_rows(results: BenchmarkResults) -> Iterator[list[str]]:
    def iter_ratios(name: str) -> Iterator[float]:
        for table, filters in (
            ("summary", {}),
            ("large-terms", {}),
            ("counts", {"count": "experimental"}),
            ("counts", {"count": "paper"}),
        ):
            snob, ensemble = (
                results.read_row(name, table, method=method, branch="all", **filters)
                for method in ("snob", "ensemble")
            )
            yield from (snob[measure] / ensemble[measure] for measure in AREA_MEASURES)

    def format_ratios(values: list[float]) -> list[str]:
        return [
            f"{area:.2f} / {controlled:.2f}"
            for area, controlled in zip(values[::2], values[1::2], strict=True)
        ]

    ratios_by_run = {name: list(iter_ratios(name)) for name in (*ORGANISMS, *HELD_OUT_RUNS)}
    yield from ([name, *format_ratios(ratios_by_run[name])] for name in ORGANISMS)
    means = [
        geometric_mean(values)
        for values in zip(*(ratios_by_run[name] for name in ORGANISMS), strict=True)
    ]
    yield ["**Geometric mean**", *(f"**{cell}**" for cell in format_ratios(means))]
    yield from (
        [label, *format_ratios(ratios_by_run[name])] for name, label in HELD_OUT_RUNS.items()
    )


def iter_list_content_rows(results: BenchmarkResults) -> Iterator[list[str]]:
    for name in ORGANISMS:
        rows = [
            results.read_row(name, "lists", method=method, list="top 500")
            for method in ("ensemble", "snob", "fewest", "random")
        ]
        yield [
            name,
            *(
                "{negative_frequency:.1f}, {unknown_in_branch:.0%}, {largest_family:.0%}".format(
                    **row
                )
                for row in rows
            ),
        ]


def iter_classifier_rows(results: BenchmarkResults) -> Iterator[list[str]]:
    for negatives in results.read_table("yeast", "classifier")["negatives"]:
        cells = []
        for row in (
            results.read_row(name, "classifier", negatives=negatives) for name in ("yeast", "human")
        ):
            cells.append(
                f"{row['change_in_auc']:+.3f} ({row['low']:+.3f} to {row['high']:+.3f})"
                if row["high"]
                else f"AUC {row['auc']:.3f}"
            )
            cells.append(f"{row['average_precision']:.3f}")
            cells.append(f"{row['auc_if_tested_on_these_negatives'] - row['auc']:+.2f}")
        yield [negatives, *cells]


def iter_table_1_rows(results: BenchmarkResults) -> Iterator[list[str]]:
    for method in (*METHODS, "random"):
        default_row, paper_count_row = (
            results.read_row(name, "lists", method=method, list="top 15%")
            for name in ("arabidopsis-bp", "arabidopsis-bp-paper")
        )
        yield [
            method,
            f"{default_row['false_negatives']:,}",
            f"{paper_count_row['false_negatives']:,}",
            f"{default_row['negative_frequency']:.1f}",
        ]


def save_screenshots(output_directory: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, section in FIGURES:
            page.goto((output_directory / name / "report.html").absolute().as_uri())
            page.locator(f"#{section} [data-figure]").screenshot(
                path=DOCS_DIRECTORY / f"images/{name}-{section}.png"
            )


def main(data_directory: Path, output_directory: Path) -> None:
    for name, arguments in build_run_arguments(data_directory).items():
        if not (cost_path := output_directory / name / "cost.txt").exists():
            print(f"Running {name}", file=sys.stderr, flush=True)
            measurement = measure_command(
                [*NOGO_COMMAND, "benchmark", *arguments, "-o", output_directory / name]
            )
            cost_path.write_text(
                f"{measurement.seconds:.0f} s, {measurement.peak_gigabytes:.1f} GB"
            )
    if not (ablation_path := output_directory / "ablation.tsv").exists():
        script = Path(__file__).with_name("fit_ensemble.py")
        ablation_path.write_bytes(
            subprocess.check_output([sys.executable, script, data_directory, "--ablate"])
        )

    results, page = BenchmarkResults(output_directory), "benchmark.md"
    write_docs_table(
        page,
        "gains",
        (
            "SNOB over ensemble",
            "Headline terms",
            "Over 300 positives",
            "Gains by experiment",
            "By the paper's count",
        ),
        iter_improvement_rows(results),
    )
    for measure in AREA_MEASURES:
        write_docs_table(page, measure, ("", *METHODS, "fewest"), iter_area_rows(results, measure))
    write_docs_table(
        page,
        "ablation",
        ("Without", "Area", "Bias-controlled"),
        (line.split("\t") for line in ablation_path.read_text().splitlines()),
    )
    write_docs_table(
        page,
        "contents",
        ("Top 500", "ensemble", "snob", "fewest", "random"),
        iter_list_content_rows(results),
    )
    write_docs_table(
        page,
        "classifier",
        ("Negatives", "Yeast", "Precision", "Inflation", "Human", "Precision", "Inflation"),
        iter_classifier_rows(results),
    )
    write_docs_table(
        page,
        "table-1",
        ("Method", "False negatives", "By the paper's count", "Negative frequency"),
        iter_table_1_rows(results),
    )
    write_docs_table(
        page,
        "claims",
        ("The paper's claim", "By our count", "By the paper's count"),
        claims.iter_verdict_rows(results),
    )
    multi_label.publish_tables(results)
    cost_labels = {
        "human-plain": "Human, no networks",
        "yeast": "Yeast, with everything",
    }
    write_docs_table(
        page,
        "costs",
        ("Run", "Cost"),
        (
            [label, (output_directory / name / "cost.txt").read_text()]
            for name, label in cost_labels.items()
        ),
    )
    write_docs_table(
        "errors.md",
        "calibration",
        calibration.HEADER,
        calibration.iter_calibration_rows(data_directory),
    )
    save_screenshots(output_directory)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
