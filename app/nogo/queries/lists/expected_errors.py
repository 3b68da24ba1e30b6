"""The errors to expect in a list."""

from typing import Annotated

import numpy as np

from nogo.queries import schemas
from nogo.queries.base import Document
from nogo.queries.lists.gain_rate import get_gain_rate, get_gene_coverage
from nogo.queries.lists.negatives import ListQuery, RankedList
from nogo.queries.schemas import Doc
from nogo.release.contents import HoldoutCurves
from nogo.release.release import Release
from nogo.validation.gain_rate import CONFIDENCE_LEVEL, compute_error_interval


class ExpectedErrorsResult(schemas.TermMetadata):
    method: schemas.Method
    n: schemas.ListSize
    share: Annotated[float, Doc("The part of the term's undiscovered genes in the list.")]
    expected: Annotated[float | None, Doc("Errors that a period like the holdout's would reveal.")]
    low: Annotated[int | None, Doc("The lower end of the interval for the errors.")]
    high: Annotated[int | None, Doc("The upper end of the interval for the errors.")]
    coverage: Annotated[float | None, Doc("The confidence level of `low` to `high`.")]
    gene_coverage: Annotated[float, Doc("The fraction of the genes that the holdout covers.")]
    random: Annotated[float | None, Doc("The errors to expect in a random list of that length.")]
    earlier: schemas.EarlierRelease


class ExpectedErrorsQuery(ListQuery[Document[ExpectedErrorsResult]]):
    """Estimate the errors in a list of negatives, or find the longest list within a budget.

    `share` is the part of the term's undiscovered genes that the list should hold. Turning that
    into a number of errors takes a holdout.
    """

    schema = ExpectedErrorsResult

    def execute(self, release: Release) -> Document[ExpectedErrorsResult]:
        ranked = self.select_negatives(release)
        return Document(estimate_errors(ranked), ranked.notes)


def estimate_errors(ranked: RankedList) -> ExpectedErrorsResult:
    release, column, size = ranked.release, ranked.column, len(ranked.ranking.genes)
    assert column is not None
    total_risk, holdout = float(ranked.risks.sum()), release.summary.holdout
    result: ExpectedErrorsResult = {
        **schemas.describe_release(release),
        "method": ranked.method,
        "term": schemas.describe_term(release, column),
        "n": size,
        "share": float(f"{total_risk / max(release.count_candidates(column), 1):.3g}"),
        "expected": None,
        "low": None,
        "high": None,
        "coverage": None,
        "random": None,
        "earlier": None,
        "gene_coverage": round(get_gene_coverage(release), 4),
    }
    if holdout is None or (gain_rate := get_gain_rate(release, column)) is None:
        return result
    expected = min(gain_rate * total_risk, size)
    low, high = compute_error_interval(expected, size, get_gene_coverage(release))
    return result | {
        "expected": round(expected, 4),
        "low": int(low),
        "high": max(int(high), _count_holdout_errors(ranked, column)),  # a burst may recur
        "coverage": CONFIDENCE_LEVEL,
        "random": round(min(gain_rate, 1) * size, 4),
        "earlier": holdout.earlier,
    }


def _count_holdout_errors(ranked: RankedList, column: int) -> int:
    """Return the errors that a list of the same size and depth had in the holdout."""
    curves, indices = ranked.release.get_content(HoldoutCurves), ranked.ranking.rank_indices
    if (earlier_column := curves.earlier_columns[column]) < 0 or not len(indices):
        return 0
    # The matching depth in the holdout's shorter ranking.
    depth = (indices[-1] + 1) * get_gene_coverage(ranked.release)
    error_count = np.interp(depth, curves.sizes, curves.curves[ranked.method][earlier_column])
    return round(float(error_count * len(indices) / depth))
