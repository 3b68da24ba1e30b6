"""A term's page."""

import shlex
from bisect import bisect_left
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from nogo.errors import UnrankedTermError
from nogo.go.vocabulary import ROOTS
from nogo.methods.interface import count_safest_half
from nogo.queries.lists.expected_errors import estimate_errors
from nogo.queries.lists.gain_rate import get_gene_coverage
from nogo.queries.lists.likely import LikelyQuery
from nogo.queries.lists.negatives import NegativesQuery
from nogo.queries.lists.profile import profile_list
from nogo.queries.options.declaration import Options
from nogo.queries.options.filters import FilterOptions
from nogo.queries.records.positives import PositivesQuery
from nogo.queries.records.term import TermQuery
from nogo.queries.records.validation import ErrorCurves, get_curves
from nogo.queries.schemas import describe_gene
from nogo.release.rankings import filter_ranking, get_term_ranking
from nogo.release.release import Release
from nogo.resolution.terms.ids import find_term, parse_term_id
from nogo.web.http.params import Params
from nogo.web.http.routing import RequestContext, list_latest_releases, route_query
from nogo.web.pages.organism import describe_unranked_term
from nogo.web.rendering.links import Links
from nogo.web.rendering.templates import format_number, render_page

router = APIRouter(include_in_schema=False)
MAX_SHOWN_POSITIVES = 200
MAX_SHOWN_LIKELY = 20
MIN_SIGNIFICANT_ERRORS = 3
CUTOFF_OPTIONS = ("n", "max_errors", "max_risk")


@route_query(router, "/{organism}/{term}", NegativesQuery, Options)
def show_term(context: RequestContext[NegativesQuery, Options]) -> Response:
    request, release, query = context.request, context.release, context.query
    links, params = Links(request, release), query.get_non_defaults("term", "method", "release")
    if (requested_id := parse_term_id(query.term)) in ROOTS:
        url = links.build_page_url("terms", parent=requested_id, **links.sticky_params)
        return RedirectResponse(url, 303)
    if old_cutoffs := set(request.query_params.get("was", "").split()) & set(CUTOFF_OPTIONS):
        # Without JavaScript, the form sends the previous cutoff as well as a new one.
        if any(name in params and name not in old_cutoffs for name in CUTOFF_OPTIONS):
            params = {name: value for name, value in params.items() if name not in old_cutoffs}
        return RedirectResponse(links.build_term_url(query.term, **params), 303)
    try:
        column = find_term(release, query.term)
    except UnrankedTermError as error:
        title, unranked = "This term has no list here", describe_unranked_term(release, error)
        return render_page(
            request, "error.html", release=release, status=404, title=title, unranked=unranked
        )
    term, method = release.terms.ids[column], release.resolve_method(query.method)
    ranking = get_term_ranking(release, method, column)
    ranking = replace(ranking, scores=ranking.codes)  # so that they are unpacked only once
    ranked = query.select_negatives(release, ranking)
    indices, mask = ranked.ranking.rank_indices, ranked.gene_filter.get_mask(release, column)
    depth = int(indices[-1]) + 1 if len(indices) else 0
    holdout_depth, curves = round(depth * get_gene_coverage(release)), get_curves(release, column)
    plotted = curves if curves["sizes"] else curves["pooled"]
    filters = {name: params[name] for name in FilterOptions.declarations if name in params}
    half_risks = replace(
        ranked,
        ranking=filter_ranking(ranking, mask, None, count_safest_half(ranking.candidate_count)),
    ).risks
    likely_query = LikelyQuery(term, method, MAX_SHOWN_LIKELY)
    likely = likely_query.select_likely(release, ranked.gene_filter, ranking).ranking.genes
    return render_page(
        request,
        "term.html",
        release=release,
        query=query,
        params=params,
        filters=filters,
        former_id=requested_id if requested_id != term else None,
        profile=profile_list(ranked),
        details=TermQuery(term).execute(release).content,
        methods_by_organism={r.organism: r.methods for r in list_latest_releases(request)},
        ranked=ranked,
        list_size=len(indices),
        depth=depth,
        holdout_depth=holdout_depth,
        mean_risk=float(ranked.risks.mean()) if len(indices) else None,
        safest_half={
            "genes": len(half_risks),
            "risk": float(half_risks.mean()) if len(half_risks) else None,
        },
        likely_genes=[describe_gene(release, gene) for gene in likely.tolist()],
        positives=PositivesQuery(term).execute(release, MAX_SHOWN_POSITIVES).get_rows(),
        curves=curves,
        plotted_curves=plotted,
        curve_rows=_render_curve_rows(plotted) if plotted else [],
        observed_errors=_find_observed_errors(curves, method, holdout_depth)
        if curves["sizes"]
        else None,
        expected_errors=estimate_errors(ranked) if len(indices) else None,
        root=ROOTS[release.terms.branches[column]],
        files=_describe_files(links, release, term, method, params, filters),
    )


def _describe_files(
    links: Links, release: Release, term: str, method: str, params: Params, filters: Params
) -> dict[str, dict[str, Any]]:
    """Return each download's name and URL, and the code that fetches it."""
    stem = f"nogo-{release.organism}-{release.name}-{term.replace(':', '')}-{method}"
    cutoffs = "".join(f"-{name}{params[name]}" for name in CUTOFF_OPTIONS if name in params)
    known_tag = "-known" * ("known_in_branch" in filters)
    list_tags = cutoffs.replace("%", "pc") + known_tag

    def describe_file(suffix: str, *path: str, **file_params: Any) -> dict[str, Any]:
        url = links.build_api_url(term, *path, **file_params, release=release.name)
        code = {
            "curl": f"curl {shlex.quote(links.origin + url)}",
            "Python": f'import pandas\ngenes = pandas.read_csv("{links.origin}{url}", sep="\\t")',
            "R": f'genes <- read.delim("{links.origin}{url}")',
        }
        return {"name": stem + suffix, "url": url, "code": code}

    return {
        "list": describe_file(f"{list_tags}.tsv", method, **params, format="tsv", details=True),
        "symbols": describe_file(f"{list_tags}.txt", method, **params, format="list"),
        "json": describe_file(f"{list_tags}.json", method, **params),
        "training": describe_file(
            f"{known_tag}-training.tsv", "training-set", method=method, **filters, format="tsv"
        ),
        "likely": describe_file(
            f"{known_tag}-likely.tsv", method, "likely", **filters, format="tsv", details=True
        ),
    }


def _render_curve_rows(curves: ErrorCurves) -> list[tuple[int, Markup]]:
    """Return each size, with a cell for each method's errors."""
    rows = zip(curves["sizes"], *curves["errors"].values(), strict=True)
    return [
        (size, Markup("".join(f'<td class="num">{format_number(count)}</td>' for count in errors)))
        for size, *errors in rows
    ]


def _find_observed_errors(curves: ErrorCurves, method: str, depth: int) -> dict[str, Any]:
    """Return the first measured point at or past `depth`, so that the page can state a count."""
    index = min(bisect_left(curves["sizes"], max(depth, 1)), len(curves["sizes"]) - 1)
    errors = {name: curve[index] for name, curve in curves["errors"].items()}
    best_method = min(errors, key=errors.__getitem__)
    return {
        "n": curves["sizes"][index],
        "errors": errors[method],
        "random": errors["random"],
        "has_failed": errors[method] >= max(errors["random"], MIN_SIGNIFICANT_ERRORS),
        "better": best_method if 2 * errors[best_method] < errors["random"] else None,
    }
