// Axes, layers and charts that several kinds of page have.
import { chart } from "./chart.js";
import { BLUE, GREY, INK, MOST_SERIES, seriesKinds } from "./colours.js";
import { distinct, rowsOf } from "./data.js";
import { extentOf } from "./specification.js";
import { capital, number, wholePercent } from "./words.js";

/** Wavenumbers fall from left to right, as is the custom. */
export function bandAxis() {
  const unit = rowsOf("axis")[0]?.unit;
  const title = { "cm-1": "Wavenumber (cm⁻¹)", nm: "Wavelength (nm)" }[unit] ?? "Band position";
  return { title, reverse: unit === "cm-1", nice: false, format: "~f" };
}

export function signalAxis(treated = false) {
  const signal = rowsOf("axis")[0].signal.replace("unknown", "signal").replace("-percent", " (%)");
  return { title: treated ? `Pretreated ${signal}` : capital(signal) };
}

export function componentAxis(component) {
  const share = rowsOf("variance")[component - 1]?.variance_share;
  return { title: `Component ${component}${share ? ` (${wholePercent(share)} of the variance)` : ""}` };
}

/** The rows of a table of curves, for a layer of lines. */
export function curveRows(rows, kindOf = () => null) {
  return rows.map((row) => ({
    x: row.position,
    y: row.value,
    line: row.sample_id,
    tip: row.sample_id,
    kind: kindOf(row),
  }));
}

export const mapPoint = (row, kind, tip = row.sample_id) => ({ x: row.pc1, y: row.pc2, kind, tip });
export const guide = (row) => ({
  mark: "rule",
  colour: INK,
  size: 1,
  dash: [4, 3],
  opacity: 0.7,
  rows: [row],
});

/** Two axes with one range, and the line on which their values agree. */
export function agreement(points, xTitle, yTitle) {
  const domain = extentOf(
    points.flatMap(({ x, y }) => [x, y]),
    0.03,
  );
  return {
    x: { title: xTitle, domain, nice: false },
    y: { title: yTitle, domain, nice: false },
    diagonal: guide({ x: domain[0], y: domain[0], x2: domain[1], y2: domain[1] }),
  };
}

/** Colours points by their `kind`, be it a name or a number: the chart's `layers`, and its `kinds` or `ramp`. */
export function colouredPoints(points, title) {
  const known = points.filter((point) => point.kind != null);
  const values = distinct(known.map((point) => point.kind));
  const unknown = { mark: "point", colour: GREY, rows: points.filter((point) => point.kind == null) };
  const layers = [unknown, { mark: "point", rows: known }];
  if (typeof values[0] === "number") return { layers, ramp: { title, domain: extentOf(values) } };
  if (values.length && values.length <= MOST_SERIES) return { layers, kinds: seriesKinds(values) };
  return { layers: [{ mark: "point", colour: BLUE, rows: points }] };
}

/** Lines with a point at each row. */
export const dottedLines = (rows, colour) => [
  { mark: "line", colour, rows },
  { mark: "point", colour, opacity: 1, size: 30, rows },
];

/** The slopes of one property of a Bayesian model. */
export function coefficientChart(rows, title) {
  const named = rows.some((row) => Number.isNaN(Number(row.band)));
  const points = rows.map((row) => ({
    x: named ? row.band : Number(row.band),
    y: row.median,
    kind: row.important ? "important" : "other",
    tip: `${row.band}\n${number(row.median)} (${number(row.lower)} to ${number(row.upper)})`,
  }));
  return chart({
    title,
    wide: true,
    height: 200,
    x: named ? { title: "Peak", type: "band" } : bandAxis(),
    y: { title: "Slope per standard deviation" },
    kinds: [
      { name: "important", colour: BLUE, shape: "diamond" },
      { name: "other", colour: "#8c959f" },
    ],
    layers: [
      {
        mark: "rule",
        opacity: 0.7,
        rows: points.map((point, i) => ({ ...point, y: rows[i].lower, y2: rows[i].upper })),
      },
      { mark: "point", opacity: 1, rows: points.filter((point) => point.kind === "other"), size: 16 },
      { mark: "point", opacity: 1, rows: points.filter((point) => point.kind === "important"), size: 70 },
    ],
  });
}
