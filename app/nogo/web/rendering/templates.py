"""Render a page's template, with its filters and globals."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import jinja2
from fastapi import Request, Response

from nogo import settings
from nogo.methods import METHODS, RANDOM_COLOUR
from nogo.release.release import Release
from nogo.version import __version__
from nogo.web.rendering.links import Links
from nogo.web.rendering.ranking_table import MAX_TABLE_ROWS, render_ranking_rows

BRANCH_NAMES = {"BP": "Biological process", "MF": "Molecular function", "CC": "Cellular component"}
SERIES = {name: {"label": entry.label, "colour": entry.colour} for name, entry in METHODS.items()}
SERIES["random"] = {"label": "Random", "colour": RANDOM_COLOUR}
FIELD_LABELS = {
    "positives": "your list",
    "genes": "the list of genes",
    "exclude": "the list of genes to leave out",
    "terms": "the list of terms",
    "pairs": "your table",
    "n": "the number of negatives",
    "max_errors": "the error budget",
    "max_risk": "the highest risk",
    "min_positives": "the least number of genes",
    "max_positives": "the greatest number of genes",
    "known_in_branch": "keeping only genes known in the branch",
    "gene_column": "the field “Column of genes”",
    "term_column": "the field “Column of terms”",
    "folds": "the number of folds",
}
OPTION_NAME = re.compile(r"(?:--[\w-]+ \()?`({})`(?:[\w ]*\))?".format("|".join(FIELD_LABELS)))


def adapt_message(message: str) -> str:
    """Name a page's fields in place of options, and drop the sentences about commands."""

    def get_label(match: re.Match[str]) -> str:
        label = FIELD_LABELS[match[1]]
        return label if match.start() else label[0].upper() + label[1:]

    sentences = re.split(r"(?<=\.) (?=[\w`-])", message)
    sentences = [OPTION_NAME.sub(get_label, sentence) for sentence in sentences]
    return " ".join(text for text in sentences if not re.search("`nogo[ `]|as --names", text))


def format_number(value: float) -> str:
    """Return two or three significant digits, never with an exponent."""
    if value >= 100:
        return f"{value:,.0f}"
    return f"{value:.{1 if value >= 10 else 2 if value >= 0.1 else 4}f}".rstrip("0").rstrip(".")


def format_count(count: float, noun: str, plural: str = "") -> str:
    number = f"{count:,}" if isinstance(count, int) else format_number(count)
    return f"{number} {noun if number == '1' else plural or f'{noun}s'}"


def format_citation(release: Release, method: str) -> str:
    return (
        f"Negative examples were ranked by {METHODS[method].origin}, in NoGO {__version__}, from "
        f"the Gene Ontology annotations of {release.organism}, release {release.name} (ontology "
        f"{release.summary.ontology_version})."
    )


@cache
def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(settings.get_resource_directory("templates")),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {f.__name__: f for f in (adapt_message, format_number, format_count)}
    environment.filters["format_integer"] = "{:,}".format
    environment.globals |= {f.__name__: f for f in (format_citation, render_ranking_rows)}
    environment.globals |= {"BRANCHES": BRANCH_NAMES, "SERIES": SERIES, "VERSION": __version__}
    environment.globals["MAX_TABLE_ROWS"] = MAX_TABLE_ROWS
    environment.policies["json.dumps_kwargs"] = {}  # keep the methods in their order
    return environment


def render_page(
    request: Request,
    template: str,
    *,
    release: Release | None = None,
    latest: Iterable[Release] = (),
    status: int = 200,
    **context: Any,
) -> Response:
    """The footer credits `release`, or without one each of `latest`."""
    context |= {"release": release, "latest": list(latest), "links": Links(request, release)}
    context["is_building"] = request.app.state.catalog.is_building
    html = _create_environment().get_template(template).render(context)
    return Response(html, status, media_type="text/html")
