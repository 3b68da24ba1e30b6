// Draw the error curves and the quality panels from the page's data attributes.
"use strict";

const SERIES = JSON.parse(document.currentScript.dataset.series);
const CONFIG = { displayModeBar: false, responsive: true };

const getColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
// Plotly mutates axis objects, so each call returns a new one.
const createAxis = () => ({ fixedrange: true, gridcolor: getColour("divider"), zerolinecolor: getColour("border-strong"), automargin: true });
const createTheme = () => ({
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: getColour("text") },
  paper_bgcolor: getColour("surface"), plot_bgcolor: getColour("surface"), hoverlabel: { bgcolor: getColour("surface"), font: { color: getColour("text") } }, showlegend: false,
});

function interpolate(xs, ys, x) {
  const upperIndex = xs.findIndex((value) => value >= x);
  if (upperIndex <= 0) return ys.at(upperIndex);
  return ys[upperIndex - 1] + ((ys[upperIndex] - ys[upperIndex - 1]) * (x - xs[upperIndex - 1])) / (xs[upperIndex] - xs[upperIndex - 1]);
}

function drawCurves() {
  const container = document.getElementById("curves");
  if (!container) return;
  const { sizes, errors, pooled } = JSON.parse(container.dataset.curves);
  const { method, depth } = document.getElementById("error-summary").dataset;
  const geneCount = sizes.at(-1);
  const markedRank = Number(depth);
  const zoomLimit = Math.min(geneCount, Math.max(0.2 * geneCount, 1.25 * markedRank));
  const methods = Object.keys(errors).filter((name) => name !== "random");
  const getMaxErrors = (names, x) => Math.max(pooled ? 1e-4 : 1, ...names.map((name) => interpolate(sizes, errors[name], x)));
  const views = [
    { title: "The whole ranking", x: geneCount, y: getMaxErrors(["random"], geneCount) },
    { title: "Near the origin", x: zoomLimit, y: 1.1 * getMaxErrors(methods, zoomLimit) },
  ];
  views.forEach((view, index) => {
    const lines = Object.entries(errors).map(([name, y]) => ({
      x: sizes, y, zorder: Number(name === method), name: SERIES[name].label, mode: "lines", hovertemplate: "%{y:.3~r}",
      line: { color: SERIES[name].colour, width: name === method ? 3.5 : 1.6, dash: name === "random" ? "dash" : "solid" },
    }));
    const marker = {
      x: [markedRank], y: [interpolate(sizes, errors[method], markedRank)], zorder: 2, name: "Your list", mode: "markers", hoverinfo: "skip", cliponaxis: false,
      marker: { color: SERIES[method].colour, size: 13, line: { color: getColour("surface"), width: 2 } },
    };
    Plotly.react(container.children[index], [...lines, marker], {
      ...createTheme(), hovermode: "x unified", margin: { l: 50, r: 12, t: 32, b: 40 },
      title: { text: view.title, font: { size: 13 } },
      xaxis: { ...createAxis(), range: [0, view.x], tickformat: ",d", title: { text: "Rank in the holdout's ranking" } },
      yaxis: { ...createAxis(), range: [-0.03 * view.y, 1.03 * view.y], title: { text: pooled ? "Mean false negatives" : "False negatives" } },
      shapes: [{ type: "line", x0: markedRank, x1: markedRank, yref: "paper", y0: 0, y1: 1, line: { color: getColour("border-strong"), width: 1, dash: "dot" } }],
    }, CONFIG);
  });
}

function drawBars(plot) {
  const { groups, values } = JSON.parse(plot.dataset.bars);
  const bars = Object.entries(values).map(([name, y]) => ({
    type: "bar", x: groups, y, name: SERIES[name].label, marker: { color: SERIES[name].colour }, hovertemplate: "%{y:.3r}",
  }));
  Plotly.react(plot, bars, { ...createTheme(), margin: { l: 36, r: 4, t: 6, b: 28 }, xaxis: createAxis(), yaxis: createAxis() }, CONFIG);
}

function drawPlots() {
  // A plot in a closed <details> element has zero width.
  document.querySelectorAll("[data-bars]").forEach((plot) => plot.closest("details:not([open])") || drawBars(plot));
  drawCurves();
}

function initializePlots() {
  drawPlots();
  document.addEventListener("listchange", drawCurves);
  document.addEventListener("toggle", ({ target }) => target.querySelector("[data-bars]") && drawPlots(), true);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPlots);
}

if (window.Plotly?.react) initializePlots();
else document.getElementById("plotly").addEventListener("load", initializePlots);
