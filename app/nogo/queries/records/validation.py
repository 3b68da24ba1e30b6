"""A term's errors in the temporal holdout."""

from typing import Annotated

import numpy as np

from nogo.arrays import Array
from nogo.queries import schemas
from nogo.queries.base import Document, Query
from nogo.queries.options.shared import TermOption
from nogo.queries.schemas import Doc
from nogo.release.contents import HoldoutCurves
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_term
from nogo.validation.pooling import SIZE_CLASSES, get_size_class


class ErrorCurves(schemas.Record):
    sizes: Annotated[list[int], Doc("The lengths of list at which errors were counted.")]
    errors: Annotated[dict[str, list[float]], Doc("By method, and random: one for each size.")]


class PooledCurves(ErrorCurves):
    branch: Annotated[schemas.Branch, schemas.BRANCH_DOC]
    positives: Annotated[str, Doc("The range of the terms' sizes.", "31-100")]
    terms: Annotated[int, Doc("How many terms the mean is over.")]


class ValidationResult(schemas.TermMetadata, ErrorCurves):
    earlier: schemas.EarlierRelease
    gained: Annotated[int, Doc("How many candidates gained the term between the two releases.")]
    reason: Annotated[str | None, Doc("Why there is no curve, if there is none.")]
    pooled: Annotated[PooledCurves | None, Doc("The mean over terms of this branch and size.")]


class ValidationQuery(TermOption, Query[Document[ValidationResult]]):
    """Give a term's false negatives by list size, for each method and for a random choice.

    Where the term has no curve, `reason` says why.
    """

    schema = ValidationResult

    def execute(self, release: Release) -> Document[ValidationResult]:
        return Document(get_curves(release, find_term(release, self.term)))


def get_curves(release: Release, column: int) -> ValidationResult:
    result: ValidationResult = {
        **schemas.describe_release(release),
        "term": schemas.describe_term(release, column),
        "earlier": None,
        "gained": 0,
        "sizes": [],
        "errors": {},
        "reason": "There is no earlier release here, so there is no holdout to count errors in.",
        "pooled": None,
    }
    if not release.summary.holdout:
        return result
    stored, earlier = release.get_content(HoldoutCurves), release.summary.holdout.earlier
    sizes, size_indices = np.unique(stored.sizes, return_index=True)
    methods = [*release.methods, "random"]

    def to_list(curve: Array) -> list[float]:
        rounded = curve if curve.dtype.kind == "i" else curve.astype(float).round(4)
        return rounded[size_indices].tolist()

    pool = int(release.terms.branches[column]), int(get_size_class(release.terms.sizes[column]))
    result["earlier"] = earlier
    result["pooled"] = {
        "branch": result["term"]["branch"],
        "positives": SIZE_CLASSES[pool[1]],
        "terms": int(stored.pool_terms[pool]),
        "sizes": sizes.tolist(),
        "errors": {method: to_list(stored.pools[method][pool][0]) for method in methods},
    }
    if (earlier_column := stored.earlier_columns[column]) < 0:
        reason = f"No gene had this term in {earlier}, so it was not ranked then."
        return result | {"reason": reason}
    if not stored.gains[earlier_column]:
        reason = f"No candidate of {earlier} has gained this term since, so no error could show."
        return result | {"reason": reason}
    return result | {
        "gained": int(stored.gains[earlier_column]),
        "sizes": sizes.tolist(),
        "errors": {method: to_list(stored.curves[method][earlier_column]) for method in methods},
        "reason": None,
    }
