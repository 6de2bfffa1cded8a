// The page of `validate`: by folds or a test set, or by the three regional strategies.
import { chart } from "../parts/chart.js";
import { MOST_SERIES, seriesKinds } from "../parts/colours.js";
import { distinct, groupBy, optionOf, rowsOf, rowsWhere, thinningOf } from "../parts/data.js";
import {
  byTrait,
  errorConclusion,
  errorSections,
  FIGURE_COLUMNS,
  FIGURES_EXPLAINED,
  measuredChart,
  residualChart,
  sizeChart,
  thinningInWords,
  withUnits,
} from "../parts/errors.js";
import { chartGrid, chooser, conclusion, section } from "../parts/layout.js";
import { dottedLines } from "../parts/plots.js";
import { table } from "../parts/table.js";
import { amount, capital, counted, listed, propertyName, withUnit } from "../parts/words.js";

const ALL_REGIONS = "(all)";
const WITH_SPIKES = 3;
const peaksMatter = () =>
  optionOf("preset") === "teickner2022" || ["bayes", "line"].includes(optionOf("method"));

function strategyName({ strategy, spikes }) {
  return ["the outside library", "the other regions", counted(spikes, "spike")][strategy - 1];
}

function schemeInWords() {
  const count = thinningOf("held-out")?.total ?? groupBy(rowsOf("held-out"), "sample_id").size;
  const samples = counted(count, "sample");
  const test = optionOf("test") ?? optionOf("test-where");
  if (test) return `Tested on ${samples} (${test}) that the model had not seen.`;
  return `Cross-validated on ${samples}, each predicted by a model that had not seen ${optionOf("group") ? `its ${optionOf("group")}` : "it"}.`;
}

/** Each property's rows of "strategies" for all regions together, or for the only one. */
function overall(strategies) {
  const pooled = rowsWhere(strategies, "region", ALL_REGIONS);
  return groupBy(pooled.length ? pooled : strategies, "property");
}

function regionalConclusion(strategies) {
  const properties = [...overall(strategies).values()];
  const course = (rows) =>
    `${capital(propertyName(rows[0]))}: ${listed(rows.map((row) => `${amount(row.rmse, row.unit)} with ${strategyName(row)}`))}. `;
  const [before, after] = [properties[0].findLast((row) => row.strategy < WITH_SPIKES), properties[0].at(-1)];
  const change = `${amount(before.rmse, before.unit)} to ${amount(after.rmse, after.unit)}`;
  const headline = after.spikes
    ? `With ${strategyName(after)} a region, the error of ${propertyName(after)} ${after.rmse < before.rmse ? "falls" : "goes"} from ${change}`
    : `In a new region, the error (RMSE) of ${propertyName(after)} is ${amount(after.rmse, after.unit)}`;
  return conclusion(
    headline,
    "Each region was held out in turn. ",
    properties.map(course),
    thinningInWords(),
  );
}

function spikeChart(figures, key, title, axis) {
  const points = figures
    .filter((row) => row.strategy > 1 && row[key] != null)
    .map((row) => ({
      x: row.spikes,
      y: row[key],
      line: row.region,
      kind: row.region,
      tip: `${row.region}\n${counted(row.spikes, "spike")}: ${axis.format ? `${Math.round(100 * row[key])} %` : amount(row[key], row.unit)}`,
    }));
  if (!points.some((point) => point.x > 0)) return null;
  const regions = distinct(points.map((point) => point.kind));
  const kinds = regions.length <= MOST_SERIES ? seriesKinds(regions) : undefined;
  return chart({
    title,
    x: { title: "Spikes (samples of the region)", whole: true },
    y: axis,
    kinds,
    layers: dottedLines(points),
  });
}

function regionalSection(pooled) {
  const { property, unit, label } = pooled[0];
  const own = (name) => withUnits(rowsWhere(rowsOf(name), "property", property));
  const heldOut = own("held-out").map((row) => ({ ...row, group: row.region }));
  const draw = ({ strategy }) => {
    const rows = rowsWhere(heldOut, "strategy", strategy);
    return byTrait((trait) => chartGrid(measuredChart(rows), residualChart(rows, trait)), peaksMatter());
  };
  return section(
    capital(label),
    null,
    chartGrid(
      spikeChart(own("figures"), "rmse", "Error against spikes", {
        title: withUnit("RMSE", unit),
        zero: true,
      }),
      spikeChart(own("figures"), "coverage", "Coverage against spikes", {
        title: "Inside their intervals",
        domain: [0, 1],
        format: ".0%",
      }),
      sizeChart(own("sizes"), unit),
    ),
    chooser("Predicted with", pooled.toReversed(), draw, strategyName),
  );
}

function regionalPage() {
  const strategies = withUnits(rowsOf("strategies"));
  const columns = [
    { title: "Property", key: "label" },
    { title: "Region", key: "region" },
    { title: "Predicted with", key: "strategy", style: "unbroken", show: (_, row) => strategyName(row) },
    ...FIGURE_COLUMNS,
  ];
  return [
    regionalConclusion(strategies),
    [...overall(strategies).values()].map(regionalSection),
    section(
      "The strategies by region",
      `Each strategy adds to the one before. ${FIGURES_EXPLAINED}`,
      table(strategies, columns, { printedWhole: true }),
    ),
  ];
}

export function validatePage() {
  if (rowsOf("strategies").length) return regionalPage();
  const figures = withUnits(rowsOf("figures"));
  return [errorConclusion(figures, schemeInWords()), errorSections(figures, { peaksMatter: peaksMatter() })];
}
