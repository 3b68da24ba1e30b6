"""A gene's page."""

from dataclasses import replace

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from nogo.errors import InputError
from nogo.queries.options.declaration import Options
from nogo.queries.records.gene import GeneQuery
from nogo.queries.records.term_search import TermSearchQuery, find_unranked_term
from nogo.resolution.genes.index import load_gene_index
from nogo.resolution.terms.search import extract_term_id, split_words
from nogo.web.http.routing import RequestContext, route_query
from nogo.web.pages.organism import describe_unranked_term
from nogo.web.rendering.links import Links
from nogo.web.rendering.templates import render_page

router = APIRouter(include_in_schema=False)
MAX_CHOICES = 10


@route_query(router, "/{organism}/genes/{gene:path}", GeneQuery, Options)
def show_gene(context: RequestContext[GeneQuery, Options]) -> Response:
    request, release, query = context.request, context.release, context.query
    try:
        load_gene_index(release).find_gene(query.gene)
    except InputError:  # an ambiguous name: the search page lists its genes
        return RedirectResponse(Links(request, release).build_page_url("terms", q=query.gene), 303)
    text, term = (query.term or "").strip(), None
    choices = TermSearchQuery(text, limit=MAX_CHOICES).execute(release).get_rows() if text else []
    unranked = find_unranked_term(release, text)
    if choices and not unranked:
        # Only an id or a whole name is accepted. Anything else might mean another term.
        is_whole_name = split_words(choices[0]["name"]) == split_words(text)
        term = (
            choices[0]["id"]
            if is_whole_name or (extract_term_id(text) and not choices[1:])
            else None
        )
    return render_page(
        request,
        "gene.html",
        release=release,
        details=replace(query, term=term).execute(release).content,
        query=query,
        matching_terms=choices,
        unranked=unranked and describe_unranked_term(release, unranked),
    )
