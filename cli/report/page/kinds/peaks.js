// The page of `peaks`.
import { chart } from "../parts/chart.js";
import { BLUE, INK, ORANGE, RED } from "../parts/colours.js";
import { columnsOf, groupBy, optionOf, rowsOf } from "../parts/data.js";
import { chartGrid, chooser, conclusion, section } from "../parts/layout.js";
import { bandAxis, curveRows, signalAxis } from "../parts/plots.js";
import { table } from "../parts/table.js";
import { counted, formatFor, number, whole } from "../parts/words.js";

// Heights are shares of a sum over 3351 bands, which read better in thousandths.
const HEIGHT_SCALE = 1000;
const MOST_HEIGHTS_DRAWN = 1000;
const PEAK_VIEWS = [
  { title: "The whole spectrum", from: 650, to: 4000, wide: true, labelled: ["carb"] },
  { title: "Aliphatic peaks", from: 2700, to: 3100, labelled: ["aliph28", "aliph29"] },
  {
    title: "Acids, aromatics and carbohydrates",
    from: 880,
    to: 1900,
    labelled: ["carb", "arom15", "arom16", "acids"],
  },
];

function peakChart({ title, from, to, wide, labelled }, curve, allPeaks) {
  const inView = (row) => row.position >= from && row.position <= to;
  const peaks = allPeaks.filter(inView);
  const tip = (peak) => `${peak.peak} at ${peak.position} cm⁻¹\nheight ${number(peak.top - peak.foot)}`;
  const names = wide ? [] : peaks.filter((peak) => labelled.includes(peak.peak));
  // Peaks that were not told apart share a place, and so a label.
  const labels = [...groupBy(names, "position").values()].map((same) => ({
    x: same[0].position,
    y: same[0].top,
    text: same.map((peak) => peak.peak).join(", "),
  }));
  const values = curve.filter(inView).map((row) => row.value);
  return chart({
    title,
    wide,
    height: 220,
    x: { ...bandAxis(), domain: [from, to] },
    y: {
      ...signalAxis(Boolean(optionOf("steps") ?? optionOf("preset"))),
      includes: [1.08 * Math.max(...values) - 0.08 * Math.min(...values)],
    },
    kinds: wide
      ? [
          { name: "spectrum", colour: BLUE },
          { name: "baseline", colour: ORANGE },
          { name: "height", colour: RED },
        ]
      : undefined,
    layers: [
      { mark: "line", colour: BLUE, rows: curveRows(curve.filter(inView)) },
      {
        mark: "rule",
        colour: ORANGE,
        rows: peaks.map((peak) => ({ x: peak.from, y: peak.from_value, x2: peak.to, y2: peak.to_value })),
      },
      {
        mark: "rule",
        colour: RED,
        rows: peaks.map((peak) => ({ x: peak.position, y: peak.foot, y2: peak.top, tip: tip(peak) })),
      },
      {
        mark: "point",
        colour: RED,
        size: 30,
        opacity: 1,
        rows: peaks.map((peak) => ({ x: peak.position, y: peak.top, tip: tip(peak) })),
      },
      { mark: "text", colour: INK, rows: labels },
    ],
  });
}

export function peaksPage() {
  const heights = rowsOf("heights");
  const names = columnsOf("heights").slice(1);
  const curves = groupBy(rowsOf("curves"), "sample_id");
  const baselines = groupBy(rowsOf("baselines"), "sample_id");
  const failed = heights.filter((row) => row.carb === null).length;
  const merged = rowsOf("flags").filter((row) => row.aliph_type === "one_peak").length;
  const stride = Math.ceil(heights.length / MOST_HEIGHTS_DRAWN);
  const points = heights
    .filter((_, i) => i % stride === 0)
    .flatMap((row) =>
      names
        .filter((name) => row[name] !== null)
        .map((name) => ({ x: HEIGHT_SCALE * row[name], y: name, tip: row.sample_id })),
    );
  const format = formatFor(points.map((point) => point.x));
  const columns = names.map((key) => ({
    key,
    title: key,
    show: (value) => format(value === null ? null : HEIGHT_SCALE * value),
  }));
  const draw = (id) =>
    chartGrid(PEAK_VIEWS.map((view) => peakChart(view, curves.get(id), baselines.get(id))));
  return [
    conclusion(
      `Peaks were measured in ${failed ? `${whole(heights.length - failed)} of ` : ""}${counted(heights.length, "sample")}`,
      "Each height is taken above a straight baseline, by the rules of Hodgkins and others (2018).",
      merged > 0 && ` In ${counted(merged, "sample")} the two aliphatic peaks are one, and share a height.`,
    ),
    section(
      "Spectra with their peaks and baselines",
      curves.size < heights.length &&
        `${curves.size} samples, evenly spread over the batch, can be chosen here.`,
      chooser("Sample", [...curves.keys()], draw),
    ),
    section(
      "Heights",
      "Above the baseline, in thousandths of the spectrum's sum.",
      chart({
        title: "The spread of each height",
        caption: stride > 1 && `One sample in ${stride} is drawn.`,
        x: { title: "Height (‰ of the spectrum's sum)" },
        y: { type: "band" },
        layers: [{ mark: "point", opacity: 0.35, rows: points }],
      }),
      table(heights, [{ title: "Sample", key: "sample_id" }, ...columns], { printedWhole: true }),
    ),
  ];
}
