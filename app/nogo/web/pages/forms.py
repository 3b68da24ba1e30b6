"""The forms for a user's own genes: ranking negatives, checking them, and making labels."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response

from nogo.errors import ColumnError, InputError, NotFoundError, ReleaseDroppedError
from nogo.output.lists import serialize_tsv
from nogo.output.tsv import serialize_table
from nogo.queries.base import Query, to_records
from nogo.queries.lists.custom import CustomNegativesQuery
from nogo.queries.options.types import parse_items
from nogo.queries.pairs.check import CheckQuery
from nogo.queries.pairs.labels import LabelsQuery
from nogo.queries.schemas import describe_term
from nogo.release.release import Release
from nogo.resolution.terms.ids import get_term_name, look_up_term
from nogo.web.http.params import Params
from nogo.web.http.routing import add_routes, get_catalog, list_latest_releases
from nogo.web.limits import INPUT_LIMITS
from nogo.web.rendering.examples import select_example_terms
from nogo.web.rendering.ranking_table import MAX_TABLE_ROWS
from nogo.web.rendering.templates import render_page

router = APIRouter(include_in_schema=False)
MAX_SHOWN_ENTRIES = 5000
# In the order in which the page lists them.
VERDICT_DESCRIPTIONS = {
    "annotated positive": "GO says that the gene has the term. Remove these from your negatives.",
    "likely": "The gene is in the riskiest twentieth of the candidates. Remove these too.",
    "uncertain": "The gene is outside the safest half. It is better left unlabelled.",
    "safe": "The gene is in the safest half of the candidates.",
    "curated NOT": "Curators have stated that the gene does not have the term.",
    "unannotated gene": "GO knows nothing of the gene, so it cannot be judged.",
    "unknown gene": "The name is not that of a gene here.",
    "ambiguous gene": "The name fits several genes. Give an id.",
    "absent term": "No gene of this organism has the term, or it is a root.",
    "unknown term": "The term is obsolete, or is not one whole GO id.",
}


def _add_form(
    name: str, query_class: type[Query[Any]], required: str, execute: Callable[..., dict[str, Any]]
) -> None:
    """The form is returned with its input, and the result of `execute` or an error message."""

    def show_form(request: Request, params: Params, max_cost: float) -> Response:
        release = get_catalog(request).find_release(
            params["organism"], str(params.get("release") or "")
        )
        result, error_message, picker = None, None, None
        try:
            if request.method == "POST":
                if required not in params:
                    raise InputError(f"`{required}` is empty. Paste it, or choose a file.")
                values = {key: _prefer_files(value) for key, value in params.items()}
                result = execute(release, query_class.from_params(values))
        except ReleaseDroppedError:
            raise
        except ColumnError as error:
            error_message, picker = error.problem, error
            rejected = {choice.selector for choice in error.choices}
            params[error.option] = [v for v in params.get(error.option, ()) if v not in rejected]
        except (InputError, NotFoundError) as error:
            error_message = str(error)
        return render_page(
            request,
            f"{name}.html",
            release=release,
            latest=list_latest_releases(request),
            status=422 if error_message else 200,
            fields={
                key: _format_field(value, bool(error_message)) for key, value in params.items()
            },
            example=describe_term(release, select_example_terms(release)[0]),
            error_message=error_message,
            picker=picker,
            result=result,
        )

    add_routes(
        router, f"/{{organism}}/{name}", show_form, query_class, http_methods=("GET", "POST")
    )


def _prefer_files(value: Any) -> Any:
    """An uploaded file replaces the content of its text area."""
    files = [item for item in value if isinstance(item, bytes)] if isinstance(value, list) else []
    return files or value


def _format_field(value: Any, was_rejected: bool) -> str:
    """Return a field's content: its file, unless that was rejected and is not valid text."""
    items = value if isinstance(value, list) else [value]
    with suppress(InputError, ValueError):
        text = "\n".join(map(str, parse_items([item for item in items if isinstance(item, bytes)])))
        if text and not (was_rejected and "\N{REPLACEMENT CHARACTER}" in text):
            return text
    return "\n".join(str(item) for item in items if not isinstance(item, bytes))


def _summarize_entries(table: dict[str, list[Any]]) -> dict[str, Any]:
    """Return the resolution of each name, the unusable ones first."""
    rows = sorted(to_records(table), key=lambda entry: entry["status"] == "matched")
    return {
        "rows": rows[:MAX_SHOWN_ENTRIES],
        "total": len(rows),
        "unusable": len(rows) - table["status"].count("matched"),
        "file": serialize_table(table),
    }


def _rank_negatives(release: Release, query: CustomNegativesQuery) -> dict[str, Any]:
    ranked = query.execute(release)
    entries = ranked.match_report["resolved"]
    return {
        "ranked": ranked,
        "file": serialize_tsv(ranked, "symbol", details=True),
        "entries": _summarize_entries({key: [row[key] for row in entries] for key in entries[0]}),
    }


def _check_pairs(release: Release, query: CheckQuery) -> dict[str, Any]:
    table, verdicts = query.execute_all([release], INPUT_LIMITS), list(VERDICT_DESCRIPTIONS)
    rows = table.get_rows()
    rows.sort(key=lambda row: (verdicts.index(row["verdict"]), -(row["risk"] or 0)))
    del rows[MAX_TABLE_ROWS:]
    for row in rows:
        row["term_id"], _ = look_up_term(release, row["term"])
        row["term_name"] = get_term_name(release, row["term_id"])
    file = serialize_table(table.columns)
    return {**table.metadata, "rows": rows, "file": file, "descriptions": VERDICT_DESCRIPTIONS}


def _plan_labels(release: Release, query: LabelsQuery) -> dict[str, Any]:
    plan = query.execute_all([release], INPUT_LIMITS)
    return {
        **plan.metadata,
        "shape": plan.shape,
        "fits_text": math.prod(plan.shape) <= INPUT_LIMITS.max_rows,
        "entries": _summarize_entries(plan.genes) if query.genes is not None else None,
        "unusable_terms": [term for term in to_records(plan.terms) if term["status"] != "matched"],
    }


_add_form("custom", CustomNegativesQuery, "positives", _rank_negatives)
_add_form("check", CheckQuery, "pairs", _check_pairs)
_add_form("labels", LabelsQuery, "terms", _plan_labels)
