"""The report's sections on the holdout comparison."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from nogo.benchmark import figures
from nogo.benchmark.baselines.method_set import MethodSet
from nogo.benchmark.experiments.comparison import (
    FIGURE_1_SIZES,
    Comparison,
    group_by_branch,
    tabulate_errors_by_size,
    tabulate_summary,
)
from nogo.benchmark.report import Section
from nogo.validation import measures
from nogo.validation.holdout import HEADLINE_SIZE_RANGE
from nogo.validation.pooling import SIZE_CLASSES, get_size_class

# Some rules select most of the genome, and plotting them would compress the x axis.
IS_IN_PLOT_RANGE = pl.col("negatives") <= 1.5 * FIGURE_1_SIZES[-1]
COUNT_MODES = {
    "news": "An error is a gain that the earlier annotations did not already imply.",
    "paper": "Errors follow the paper's count, which includes gains made by edits to the ontology.",
    "curated": "Only non-IEA gains count.",
    "experimental": "Only gains by experiment count.",
}
plot_errors = partial(figures.plot_lines, x="negatives", y="errors")


def iter_error_sections(
    methods: MethodSet, comparisons: dict[str, Comparison], count_mode: str
) -> Iterator[Section]:
    """Yield the sections on `comparisons`, of which `count_mode` is the main one's key."""
    comparison, ranker_names = comparisons[count_mode], methods.complete_rankers
    holdout, method_names = comparison.holdout, ranker_names + methods.complete_rules
    tables = {key: tabulate_summary(other, ranker_names) for key, other in comparisons.items()}
    subset_tables = {
        name: tabulate_summary(comparison, [*ranker_names, name], columns)
        for name, columns in methods.column_subsets.items()
        if name in methods.rankers
    }
    subset_rows = [table.filter(pl.col("method") == name) for name, table in subset_tables.items()]
    text = (
        "Lower is better, and random's areas are 1. The area and the bias-controlled area are "
        "over the headline terms; the paper's three panels are over every term that gained a "
        "gene. Whiskers are 95% bootstrap intervals over terms."
    )
    for name in subset_tables:
        text += f" {name} covers fewer terms: compare it in its own section."
    table = pl.concat([tables[count_mode], *subset_rows])
    yield _build_summary_section("summary", "Summary (Figures 5 and S2)", text, table)
    yield _build_count_mode_section(tables)
    if (holdout.positive_counts[holdout.validated_columns] > HEADLINE_SIZE_RANGE[1]).any():
        table = tabulate_summary(comparison, ranker_names, large_terms=True)
        title = "Terms with more than 300 positives"
        yield _build_summary_section("large-terms", title, "The same two areas.", table)
    yield from _iter_size_sections(comparison, method_names, is_curated=False)
    if len(comparisons["curated"].holdout.headline_columns):
        yield from _iter_size_sections(comparisons["curated"], method_names, is_curated=True)
    for name, subset in methods.column_subsets.items():
        if not len(columns := np.intersect1d(subset, holdout.headline_columns)):
            continue
        table = tabulate_errors_by_size(comparison, [*method_names, name], [({}, columns)])
        coverage = "ran on a seeded sample of" if name in methods.rules else "covers"
        text = (
            f"{name} {coverage} {len(columns):,} headline terms, so every method is compared on "
            "those alone."
        )
        figure = plot_errors(table.filter(IS_IN_PLOT_RANGE | (pl.col("method") == name)))
        yield Section(f"errors-{name}", f"On the terms of {name}", text, table, figure)
        if name in subset_tables:
            title = f"Summary on the terms of {name}"
            yield _build_summary_section(f"summary-{name}", title, text, subset_tables[name])


def _build_count_mode_section(summary_tables: dict[str, pl.DataFrame]) -> Section:
    table = pl.concat(
        summary.select(pl.lit(mode).alias("count"), pl.all())
        for mode, summary in summary_tables.items()
    )
    text = " ".join(f"{mode}: {description}" for mode, description in COUNT_MODES.items())
    areas = table.filter(branch="all").rename({"area_low": "low", "area_high": "high"})
    figure = figures.plot_bars(areas, "count", "area")
    return Section("counts", "The summary under each count of errors", text, table, figure)


def _build_summary_section(name: str, title: str, text: str, table: pl.DataFrame) -> Section:
    long_table = pl.concat(
        table.select(
            "method",
            "branch",
            measure=pl.lit(measure.replace("_", " ")),
            value=measure,
            low=f"{measure}_low",
            high=f"{measure}_high",
        )
        for measure in measures.MEASURES
        if measure in table.columns
    ).filter(pl.col("method") != "random")
    figure = figures.plot_bars(long_table, "branch", "value", facet_column="measure")
    return Section(name, title, text, table, figure)


def _iter_size_sections(
    comparison: Comparison, method_names: list[str], *, is_curated: bool
) -> Iterator[Section]:
    """Yield Figures 1, S3 and S1, or if `is_curated`, Figures S4 and S5."""
    suffix = "-curated" if is_curated else ""
    qualifier = ", counting only curated (non-IEA) errors" if is_curated else ""
    text = "Mean errors over the headline terms. A method with no ranking is a point."
    cropped_text = f"{text} Points far to the right are in the table only."
    is_plotted = IS_IN_PLOT_RANGE & (pl.col("method") != "sibling")
    branches = list(group_by_branch(comparison.holdout, comparison.holdout.headline_columns))[1:]

    groups = [({"branch": name}, columns) for name, columns in branches]
    table = tabulate_errors_by_size(comparison, method_names, groups)
    title = f"Errors against list size{qualifier} (Figure {'S4' if is_curated else '1'})"
    figure = plot_errors(table.filter(is_plotted), facet_column="branch")
    yield Section(f"errors{suffix}", title, cropped_text, table, figure)
    if not is_curated:
        title = "The same with every method (Figure S3)"
        figure = plot_errors(table, facet_column="branch")
        yield Section("errors-every-method", title, text, table, figure)

    size_classes = get_size_class(comparison.holdout.positive_counts)
    groups = [
        ({"branch": name, "positives": label}, class_columns)
        for class_index, label in enumerate(SIZE_CLASSES)
        for name, columns in branches
        if len(class_columns := columns[size_classes[columns] == class_index])
    ]
    table = tabulate_errors_by_size(comparison, method_names, groups)
    title = f"Errors by term size{qualifier} (Figure {'S5' if is_curated else 'S1'})"
    figure = plot_errors(table.filter(is_plotted), facet_column="branch", facet_row="positives")
    yield Section(f"errors-by-term-size{suffix}", title, cropped_text, table, figure)
