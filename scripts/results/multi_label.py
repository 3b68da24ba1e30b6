"""The tables of docs/training.md, from the multi-label test on three holdouts."""

from collections.abc import Iterator
from statistics import fmean

from harness.measuring import write_docs_table
from results.claims import BenchmarkResults

RUNS = {
    "training-yeast": "Yeast, 2014 to 2019",
    "training-yeast-2022": "Yeast, 2019 to 2022",
    "training-human": "Human, 2014 to 2019",
}
MEASURES = {"auc": "AUC", "average_precision": "Average precision", "fmax": "Fmax"}


def iter_change_rows(
    results: BenchmarkResults, table_name: str, measure: str, digits: int
) -> Iterator[list[str]]:
    """Yield the first row's values of `measure`, and then each other row's change from them."""
    tables = [results.read_table(run, table_name).rows(named=True) for run in RUNS]
    for index, rows in enumerate(zip(*tables, strict=True)):
        name = next(iter(rows[0].values()))
        if index == 0:
            values = [row[measure] for row in rows]
            yield [name, *(f"{value:.{digits}f}" for value in (*values, fmean(values)))]
            continue
        changes = [[row[f"{measure}_{key}"] for key in ("change", "low", "high")] for row in rows]
        cells = [
            "{} ({} to {})".format(*(f"{value:+.{digits}f}" for value in change))
            for change in changes
        ]
        yield [name, *cells, f"**{fmean(change[0] for change in changes):+.{digits}f}**"]


def publish_tables(results: BenchmarkResults) -> None:
    columns = [*RUNS.values(), "Mean"]
    for measure, title in MEASURES.items():
        digits = 4 if measure == "average_precision" else 3
        rows = iter_change_rows(results, "multi-label", measure, digits)
        write_docs_table("training.md", measure, (title, *columns), rows)
    write_docs_table(
        "training.md", "folds", ("AUC", *columns), iter_change_rows(results, "folds", "auc", 4)
    )
