// From a short description of a chart to Vega's specification.
//
// A chart is {x, y, layers, kinds | ramp}. An axis is {title} and may have `type` ("band" for names), `reverse`,
// `domain`, `zero`, `nice`, `format`, `whole` (ticks at whole numbers) and `includes` (values that must be in view).
// A layer is {mark, rows}, and may fix its `colour`, `size`, `opacity` or `dash`. A row has x and y, and may have
// x2, y2, `kind` (its name in `kinds`, or its number on the `ramp`), `line`, `text` and `tip`.
// Data goes only into rows, titles and domains, never into an expression.
import { BLUE, INK } from "./colours.js";

// Vega sizes a shape by the square around it, which makes these look smaller than a circle.
const SHAPE_WEIGHTS = { diamond: 1.6, cross: 1.4, "triangle-up": 1.6, "triangle-down": 1.6 };

const LOOK = {
  background: "white",
  axis: {
    domainColor: "#8c959f",
    tickColor: "#8c959f",
    gridColor: "#eceef1",
    labelColor: "#424a53",
    labelFontSize: 12,
    labelLimit: 260,
    labelSeparation: 6,
    titleColor: INK,
    titleFontSize: 13,
    titleFontWeight: "normal",
    titlePadding: 8,
  },
  legend: {
    orient: "bottom",
    direction: "horizontal",
    labelFontSize: 12,
    titleFontSize: 12,
    titleLimit: 300,
    labelLimit: 300,
    offset: 10,
  },
};

function positionScale(name, axis, layers) {
  const range = name === "x" ? "width" : "height";
  const fields = [name, `${name}2`];
  const values = layers.flatMap(({ rows }) => rows.flatMap((row) => fields.map((field) => row[field])));
  const known = values.filter((value) => value != null).concat(axis.includes ?? []);
  if (axis.type === "band")
    return { name, range, type: "point", padding: 0.5, domain: axis.domain ?? [...new Set(known)] };
  const { type = "linear", zero = false, nice = true, reverse = false } = axis;
  return {
    name,
    range,
    type,
    zero,
    nice,
    reverse,
    domain: axis.domain ?? extentOf(known, nice ? 0.02 : 0, zero),
  };
}

/** The least and the greatest, moved apart by a share of their distance, but not past 0 if that is the floor. */
export function extentOf(values, margin = 0, fromZero = false) {
  const least = values.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const greatest = values.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  const room = greatest > least ? margin * (greatest - least) : Math.abs(least) / 10 || 1;
  return [least >= 0 && (fromZero || least < room) ? 0 : least - room, greatest + room];
}

function axisOf(name, axis, length) {
  const named = axis.type === "band";
  return {
    scale: name,
    orient: name === "x" ? "bottom" : "left",
    title: axis.title,
    grid: !named || name === "y",
    format: axis.format,
    tickMinStep: axis.whole ? 1 : undefined,
    tickCount: named ? undefined : Math.max(3, Math.round(length / (name === "x" ? 85 : 50))),
    labelOverlap: !named,
    ticks: !named,
    labelPadding: named ? 6 : 2,
  };
}

function kindScales({ kinds, ramp }) {
  if (ramp)
    return [
      { name: "colour", type: "linear", zero: false, domain: ramp.domain, range: { scheme: "viridis" } },
    ];
  if (!kinds) return [];
  const domain = kinds.map((kind) => kind.name);
  return Object.entries({ colour: BLUE, shape: "circle", dash: [], weight: 1 }).map(([name, usual]) => ({
    name,
    type: "ordinal",
    domain,
    range: kinds.map((kind) => ({ weight: SHAPE_WEIGHTS[kind.shape], ...kind })[name] ?? usual),
  }));
}

function legendsOf({ kinds, ramp, layers }, width) {
  if (ramp)
    return [
      {
        fill: "colour",
        type: "gradient",
        title: ramp.title,
        gradientLength: 220,
        gradientThickness: 10,
        tickCount: 4,
      },
    ];
  if (!(kinds?.length > 1)) return [];
  const longest = Math.max(...kinds.map((kind) => String(kind.name).length));
  const columns = Math.max(1, Math.floor((width - 60) / (34 + 6.5 * Math.min(longest, 46))));
  const withPoints = layers.some((layer) => layer.mark === "point" && !layer.colour);
  const symbols = withPoints
    ? { fill: "colour", shape: "shape", symbolStrokeWidth: 0 }
    : { stroke: "colour", strokeDash: "dash", symbolType: "stroke", symbolStrokeWidth: 2.5, symbolSize: 300 };
  return [{ ...symbols, columns, columnPadding: 14 }];
}

/** A row without a position on an axis spans the whole plot. */
function placeOn(name, { mark, rows }) {
  const has = (field) => rows.some((row) => row[field] != null);
  if (!has(name))
    return { [name]: { value: 0 }, [`${name}2`]: { signal: name === "x" ? "width" : "height" } };
  const place = { [name]: { scale: name, field: name } };
  if (has(`${name}2`)) place[`${name}2`] = { scale: name, field: `${name}2` };
  else if (mark === "bar")
    return { [`${name}c`]: place[name], [name === "x" ? "width" : "height"]: { value: 16 } };
  return place;
}

function styleOf(layer, chart) {
  const fixed = layer.colour ?? (chart.kinds || chart.ramp ? null : BLUE);
  const byKind = (scale, usual) => (fixed || !chart.kinds ? { value: usual } : { scale, field: "kind" });
  const paint = fixed ? { value: fixed } : { scale: "colour", field: "kind" };
  const crowded = layer.rows.length > 800;
  switch (layer.mark) {
    case "point":
      return {
        fill: paint,
        shape: byKind("shape", "circle"),
        size: { ...byKind("weight", 1), mult: layer.size ?? (crowded ? 18 : 36) },
        fillOpacity: { value: layer.opacity ?? (crowded ? 0.55 : 0.78) },
      };
    case "ring":
      return { stroke: paint, strokeWidth: { value: 1.2 }, size: { value: 130 } };
    case "text":
      return {
        fill: paint,
        text: { field: "text" },
        align: { value: "center" },
        dy: { value: -8 },
        fontSize: { value: 12 },
      };
    case "area":
    case "bar":
      return { fill: paint, fillOpacity: { value: layer.opacity ?? 1 } };
    default:
      return {
        stroke: paint,
        strokeDash: layer.dash ? { value: layer.dash } : byKind("dash", []),
        strokeJoin: { value: "round" },
        strokeWidth: { value: layer.size ?? 1.5 },
        strokeOpacity: { value: layer.opacity ?? 1 },
      };
  }
}

function markOf(layer, data, chart) {
  const enter = {
    ...placeOn("x", layer),
    ...placeOn("y", layer),
    ...styleOf(layer, chart),
    tooltip: { field: "tip" },
  };
  const type = { point: "symbol", ring: "symbol", bar: "rect" }[layer.mark] ?? layer.mark;
  const interactive = layer.rows.some((row) => row.tip);
  // Placed at every update, because Vega narrows the plot once it knows how wide the labels are.
  const mark = {
    type,
    name: `${data}_marks`,
    aria: false,
    interactive,
    from: { data },
    encode: { update: enter },
  };
  if (layer.mark !== "line") return mark;
  const facet = { name: `${data}_line`, data, groupby: "line" };
  return {
    type: "group",
    interactive: false,
    from: { facet },
    marks: [{ ...mark, from: { data: facet.name } }],
  };
}

export function specificationOf(chart, width, height) {
  const { x, y, layers } = chart;
  return {
    description: chart.title,
    width,
    height,
    autosize: { type: "fit-x", contains: "padding" },
    padding: { top: 6, right: 6, bottom: 2, left: 2 },
    config: LOOK,
    data: layers.map((layer, i) => ({ name: `layer${i}`, values: layer.rows })),
    scales: [positionScale("x", x, layers), positionScale("y", y, layers), ...kindScales(chart)],
    axes: [axisOf("x", x, width - 60), axisOf("y", y, height)],
    legends: legendsOf(chart, width),
    marks: layers.map((layer, i) => markOf(layer, `layer${i}`, chart)),
  };
}
