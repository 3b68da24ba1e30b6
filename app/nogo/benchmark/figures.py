"""Line and bar charts for the reports, with a fixed colour for each method."""

import html
from typing import Any

import plotly.express as px
import polars as pl

from nogo.methods import METHODS, RANDOM_COLOUR

COLOURS = {name: entry.colour for name, entry in METHODS.items()} | {
    "random": RANDOM_COLOUR,
    "fewest": "#E69F00",
    "sibling": "#000000",
    "all-non-positive": "#999933",
    "1-dnf": "#56B4E9",
    "albneg": "#332288",
    "geneplexus": "#882255",
    "agps-style": "#44AA99",
}


def _build_style(table: pl.DataFrame, colour: str) -> dict[str, Any]:
    return {
        "color": colour,
        "color_discrete_map": COLOURS,
        "color_discrete_sequence": px.colors.qualitative.Safe,
        "template": "simple_white",
        "labels": {name: name.replace("_", " ") for name in table.columns},
        "facet_col_spacing": 0.06,
        "facet_row_spacing": 0.07,
    }


def _escape_markup(table: pl.DataFrame) -> pl.DataFrame:
    """Escape the string columns, since Plotly interprets some HTML in labels."""
    escaped = pl.selectors.string().map_elements(
        lambda text: html.escape(text, False), return_dtype=pl.String
    )
    return table.with_columns(escaped)


def _apply_layout(figure: Any, row_count: int) -> Any:
    figure.for_each_annotation(lambda title: title.update(text=title.text.split("=", 1)[-1]))
    figure.update_yaxes(matches=None, showticklabels=True).update_xaxes(showticklabels=True)
    return figure.update_layout(
        height=130 + 250 * row_count, margin={"t": 30, "b": 50}, legend_title_text=""
    )


def plot_lines(
    table: pl.DataFrame,
    x: str,
    y: str,
    *,
    colour: str = "method",
    facet_column: str | None = None,
    facet_row: str | None = None,
) -> Any:
    """Plot a line for each value of the column `colour`, or a marker if it has one row."""
    table = _escape_markup(table)
    figure = px.line(
        table,
        x=x,
        y=y,
        facet_col=facet_column,
        facet_row=facet_row,
        render_mode="svg",
        **_build_style(table, colour),
    )
    figure.update_xaxes(rangemode="nonnegative")
    for trace in figure.data:
        if len(trace.x) == 1:
            trace.update(mode="markers", marker={"size": 10, "symbol": "diamond"})
        elif trace.name == "random":
            trace.update(line_dash="dash")
    return _apply_layout(figure, table[facet_row].n_unique() if facet_row else 1)


def plot_bars(
    table: pl.DataFrame, x: str, y: str, *, colour: str = "method", facet_column: str | None = None
) -> Any:
    """Plot `y` against `x`, with error bars if `table` has the columns `low` and `high`."""
    table, error_bars = _escape_markup(table), {}
    if "low" in table.columns:
        table = table.with_columns(up=pl.col("high") - pl.col(y), down=pl.col(y) - pl.col("low"))
        error_bars = {"error_y": "up", "error_y_minus": "down"}
    style = _build_style(table, colour) | {"facet_row_spacing": 0.15}
    figure = px.bar(
        table,
        x=x,
        y=y,
        facet_col=facet_column,
        facet_col_wrap=2,
        barmode="relative" if x == colour else "group",
        **error_bars,
        **style,
    )
    if table[x].is_unique().all():  # a bar alone in its group takes the whole width
        figure.update_traces(offsetgroup=None)
    figure.update_traces(error_y={"thickness": 1, "width": 2}).update_xaxes(title_text="")
    _apply_layout(figure, (table[facet_column].n_unique() + 1) // 2 if facet_column else 1)
    # If `x` is `colour`, the tick labels replace the legend, and need more height.
    return figure.update_layout(showlegend=False, height=460) if x == colour else figure
