"""Write a report: one self-contained HTML file, and each table as TSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from nogo import settings
from nogo.output.saving import save_chunks
from nogo.output.tsv import serialize_table
from nogo.version import __version__

MAX_DISPLAYED_ROWS = 150


@dataclass(frozen=True)
class Section:
    name: str  # the stem of its TSV file, and its HTML id
    title: str
    text: str
    table: pl.DataFrame
    figure: Any = None


def write_report(
    output_directory: Path, title: str, notes: Sequence[str], sections: Sequence[Section]
) -> Path:
    """Write report.html and a TSV file for each section, and return the path of the former."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(settings.get_resource_directory("templates")),
        autoescape=True,
    )
    for section in sections:
        table = section.table.with_columns(pl.selectors.float().round_sig_figs(5))
        tsv = serialize_table(table.to_dict(as_series=False))
        save_chunks([tsv], output_directory / f"{section.name}.tsv")
    html = templates.get_template("report.html").render(
        title=title,
        notes=notes,
        sections=sections,
        max_rows=MAX_DISPLAYED_ROWS,
        version=__version__,
        style=(settings.get_resource_directory("static") / "site.css").read_text("utf-8"),
        plotly=settings.find_plotly_script().read_text("utf-8"),
    )
    save_chunks([html.encode()], output_directory / "report.html")
    return output_directory / "report.html"
