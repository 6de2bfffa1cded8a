// The page of `compare`.
import { chart } from "../parts/chart.js";
import { BLUE, GREY } from "../parts/colours.js";
import { groupBy, indexBy, inputsOf, rowsOf, rowsWhere } from "../parts/data.js";
import { byTrait, measuredChart, residualChart } from "../parts/errors.js";
import { chartGrid, chooser, conclusion, element, section, warning } from "../parts/layout.js";
import { agreement, coefficientChart, guide } from "../parts/plots.js";
import { table } from "../parts/table.js";
import {
  amount,
  capital,
  counted,
  listed,
  number,
  propertyLabel,
  propertyName,
  twoDecimals,
} from "../parts/words.js";

const COMPARISON_COLUMNS = [
  { title: "Model", key: "model" },
  { title: "ELPD", key: "elpd" },
  { title: "Difference", key: "delta_elpd" },
  { title: "Its SE", key: "delta_se" },
  { title: "Leave-one-out RMSE", key: "loo_rmse" },
  { title: "Greatest R-hat", key: "rhat_max", show: twoDecimals },
  { title: "Converged", key: "converged" },
];

/** The lists of models that share a property and its samples, each with the best first. */
function contests() {
  const units = indexBy(rowsOf("units"), "property");
  const rows = rowsOf("comparison").map((row) => ({ ...row, unit: units.get(row.property).unit }));
  return [...groupBy(rows, "property").values()]
    .flatMap((same) => [...groupBy(same, "best").values()])
    .map((models) => models.sort((a, b) => b.elpd - a.elpd));
}

function outcome([best, ...others]) {
  const close = others.filter((row) => -row.delta_elpd <= 2 * row.delta_se).map((row) => row.model);
  const start = `For ${propertyName(best)} (${counted(best.samples, "sample")}), ${best.model}`;
  if (!others.length) return `${start} has no rival. `;
  if (!close.length) return `${start} is clearly ahead. `;
  return `${start} leads, but ${listed(close, 3)} ${close.length > 1 ? "are" : "is"} within two standard errors. `;
}

function differenceChart(models) {
  const tip = (row) => `${row.model}\n${number(row.delta_elpd)} ± ${number(row.delta_se)}`;
  const span = (errors) =>
    models.map((row) => ({
      x: row.delta_elpd - errors * row.delta_se,
      x2: row.delta_elpd + errors * row.delta_se,
      y: row.model,
    }));
  return chart({
    title: "Difference from the best model",
    caption:
      "ELPD is the expected log predictive density of left-out samples; higher is better. Bars span one and two standard errors.",
    x: { title: "Difference in ELPD" },
    y: { type: "band" },
    layers: [
      guide({ x: 0 }),
      { mark: "rule", colour: GREY, rows: span(2) },
      { mark: "rule", colour: BLUE, size: 3, opacity: 0.6, rows: span(1) },
      {
        mark: "point",
        size: 70,
        opacity: 1,
        rows: models.map((row) => ({ x: row.delta_elpd, y: row.model, tip: tip(row) })),
      },
    ],
  });
}

const rowsOfModel = (name, { model, property }) =>
  rowsOf(name).filter((row) => row.model === model && row.property === property);

function modelCharts(model) {
  const rows = rowsOfModel("pointwise", model).map((row) => ({
    ...row,
    prediction: row.loo_mean,
    unit: model.unit,
  }));
  return [
    byTrait(
      (trait) => chartGrid(measuredChart(rows, "Left-out predictions"), residualChart(rows, trait)),
      true,
    ),
    coefficientChart(rowsOfModel("coefficients", model), "Coefficients by band"),
  ];
}

function rivalChart(best, rival) {
  const rivals = indexBy(rowsOfModel("new", rival), "sample_id");
  const points = rowsOfModel("new", best)
    .filter((row) => rivals.has(row.sample_id))
    .map(({ sample_id, prediction }) => {
      const other = rivals.get(sample_id).prediction;
      return {
        x: prediction,
        y: other,
        tip: `${sample_id}\n${amount(prediction, best.unit)} against ${amount(other, best.unit)}`,
      };
    });
  const { x, y, diagonal } = agreement(
    points,
    `${best.model}${best.unit ? ` (${best.unit})` : ""}`,
    `${rival.model}${best.unit ? ` (${best.unit})` : ""}`,
  );
  return chartGrid(
    chart({
      title: "Predictions of the new samples",
      square: true,
      x,
      y,
      layers: [diagonal, { mark: "point", rows: points }],
    }),
  );
}

function contestSection(models) {
  const [best, ...rivals] = models;
  const nameOf = (row) => row.model;
  return section(
    `${capital(propertyLabel(best))}, ${counted(best.samples, "sample")}`,
    null,
    rivals.length > 0 && differenceChart(models),
    table(models, COMPARISON_COLUMNS),
    rowsOf("new").length > 0 &&
      rivals.length > 0 && [
        element("h3", "One model against another"),
        chooser(`${best.model} against`, rivals, (rival) => rivalChart(best, rival), nameOf),
      ],
    element("h3", "One model by itself"),
    chooser("Model", models, modelCharts, nameOf),
  );
}

export function comparePage() {
  const all = contests();
  const real = all.filter((models) => models.length > 1);
  const winners = real.map(([best]) => `${best.model} leads for ${propertyName(best)}`);
  const headline =
    real.length > 2
      ? `${counted(inputsOf().length, "model")} compared, in ${real.length} contests`
      : listed(winners) || "No two models share a property and its samples";
  const unconverged = rowsWhere(rowsOf("comparison"), "converged", "NO").map((row) => row.model);
  return [
    [
      conclusion(headline, all.map(outcome)),
      unconverged.length > 0 && warning(`The chains of ${listed(unconverged)} had not converged.`),
    ],
    all.map(contestSection),
  ];
}
