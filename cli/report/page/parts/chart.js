// A chart as a figure, with its tooltip and its export. specification.js says how one is described.
import { aside, button, element } from "./layout.js";
import { extentOf, specificationOf } from "./specification.js";
import { vegaView } from "./vega.js";

// Beyond this many marks a canvas is much quicker than SVG.
const MOST_SVG_MARKS = 2000;
// Beyond this many points, a layer keeps one of each kind in a square about as wide as a point.
const MOST_POINTS = 10000;
const SQUARES = { x: 160, y: 100 };
const tooltip = Object.assign(element("div.tooltip"), { hidden: true });
let drawing = Promise.resolve();

function showTip(_handler, event, _item, text) {
  tooltip.hidden = !text;
  if (!text) return;
  document.body.append(tooltip);
  tooltip.textContent = text;
  const fitsRight = event.clientX + tooltip.offsetWidth + 30 < innerWidth;
  tooltip.style.left = `${fitsRight ? event.clientX + 12 : Math.max(0, event.clientX - tooltip.offsetWidth - 12)}px`;
  tooltip.style.top = `${Math.max(0, event.clientY - tooltip.offsetHeight - 8)}px`;
}

async function saveAsSvg(view, title) {
  const href = URL.createObjectURL(new Blob([await view.toSVG()], { type: "image/svg+xml" }));
  const download = `${title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")}.svg`;
  Object.assign(element("a"), { href, download }).click();
}

function plotHeight({ y, layers, height }) {
  if (y.type !== "band") return height ?? 280;
  const names = y.domain?.length ?? new Set(layers.flatMap(({ rows }) => rows.map((row) => row.y))).size;
  return Math.max(60, names * (names > 20 ? 17 : 26));
}

/** Unlike a random part of the points, these keep the outliers. */
function visiblePoints({ rows, colour }) {
  const [column, line] = ["x", "y"].map((axis) => {
    if (typeof rows[0][axis] === "string") return (row) => row[axis];
    const [least, greatest] = extentOf(rows.map((row) => row[axis]));
    return (row) => Math.round((SQUARES[axis] * (row[axis] - least)) / (greatest - least));
  });
  const kind = (row) => (!colour && typeof row.kind === "string" ? row.kind : "");
  return [...new Map(rows.map((row) => [`${column(row)} ${line(row)} ${kind(row)}`, row])).values()];
}

const withoutHidden = (layer) =>
  layer.mark === "point" && layer.rows.length > MOST_POINTS
    ? { ...layer, rows: visiblePoints(layer) }
    : layer;

async function draw(description, plot, save) {
  const marks = description.layers.reduce(
    (sum, { mark, rows }) => sum + (mark === "line" ? 1 : rows.length),
    0,
  );
  const view = vegaView(specificationOf(description, plot.clientWidth, plotHeight(description)), {
    container: plot,
    renderer: marks > MOST_SVG_MARKS ? "canvas" : "svg",
    tooltip: showTip,
  });
  await view.runAsync();
  performance.mark("chart drawn");
  Object.assign(save, { disabled: false, onclick: () => saveAsSvg(view, description.title) });
}

/** Nothing, if there are no rows. Charts are drawn one by one, and the page responds in between. */
export function chart({ layers, ...rest }) {
  const description = { ...rest, layers: layers.filter((layer) => layer?.rows?.length).map(withoutHidden) };
  if (!description.layers.length) return null;
  const plot = element("div.plot");
  const save = Object.assign(button("button.save", "Save as SVG"), { disabled: true });
  const caption = element("figcaption", element("span", description.title), save);
  const figure = element(
    `figure${rest.wide ? ".wide" : ""}${rest.square ? ".square" : ""}`,
    caption,
    plot,
    rest.caption && aside(rest.caption),
  );
  plot.style.minHeight = `${plotHeight(description) + 50}px`;
  figure.ariaBusy = "true";
  drawing = drawing
    .then(() => new Promise((resume) => setTimeout(resume)))
    .then(() => plot.isConnected && draw(description, plot, save))
    .catch(reportError)
    .then(() => figure.removeAttribute("aria-busy"));
  return figure;
}
