// Errors on held-out samples, for the pages of `train`, `validate` and `compare`.
import { chart } from "./chart.js";
import { BLUE, GREY, INK, MOST_SERIES, seriesKinds } from "./colours.js";
import {
  columnsOf,
  distinct,
  groupBy,
  indexBy,
  intervalLevel,
  optionOf,
  rowsOf,
  rowsWhere,
  thinningOf,
} from "./data.js";
import { aside, chartGrid, chooser, conclusion, section } from "./layout.js";
import { agreement, colouredPoints, dottedLines, guide } from "./plots.js";
import { table } from "./table.js";
import {
  amount,
  capital,
  counted,
  formatFor,
  listed,
  number,
  percent,
  propertyLabel,
  propertyName,
  twoDecimals,
  whole,
  wholePercent,
  withUnit,
} from "./words.js";

const MOST_GROUPS_DRAWN = 25;
const PEAK_SHARE = "arom15_share";

// Rows may differ in their units, so errors take the decimals of their own RMSE, or of their property's.
const likeRmse = (value, row) => formatFor([row.overall ?? row.rmse])(value);

export const FIGURE_COLUMNS = [
  { title: "Samples", key: "n" },
  { title: "RMSE", key: "rmse", show: likeRmse },
  { title: "MAE", key: "mae", show: likeRmse },
  { title: "Bias", key: "bias", show: likeRmse },
  { title: "R²", key: "r2", show: twoDecimals },
  { title: "RPIQ", key: "rpiq", show: twoDecimals },
  { title: "Coverage", key: "coverage", show: wholePercent },
  { title: "Interval width", key: "width", show: likeRmse },
];

export const FIGURES_EXPLAINED =
  "RMSE is the root of the mean squared error, in which a few large errors weigh heavily; MAE is the mean size of an " +
  "error. Bias is the mean of predicted minus measured, and RPIQ the spread of the measured values over the RMSE. " +
  "Coverage is the share of measured values inside their intervals.";

let labels;

/** The rows of a table of figures, each with its property's unit and label. */
export function withUnits(rows) {
  labels ??= new Map(
    [...indexBy([...rowsOf("held-out"), ...rowsOf("model/properties")], "property")].map(
      ([property, row]) => [property, { unit: row.unit, label: propertyLabel(row) }],
    ),
  );
  return rows.map((row) => ({ ...row, ...labels.get(row.property) }));
}

/** For a lead, if the charts lack some of the held-out samples. */
export function thinningInWords() {
  const thinning = thinningOf("held-out");
  return thinning && ` Every sample counts in the figures, and ${whole(thinning.shown)} are drawn.`;
}

/** The headline names the first few properties' errors. */
export function errorConclusion(figures, lead, sizedOnThese = false) {
  const errors = figures.map((row) => `${amount(row.rmse, row.unit)} for ${propertyName(row)}`);
  const shares = figures.map((row) => row.coverage).filter(Number.isFinite);
  const range = distinct([Math.min(...shares), Math.max(...shares)].map(wholePercent)).join(" to ");
  const held = ` The ${percent(intervalLevel())} intervals held ${range} of the measured values.`;
  return conclusion(
    `The error (RMSE) is ${listed(errors, 3)}`,
    lead,
    shares.length > 0 && !sizedOnThese && held,
    thinningInWords(),
  );
}

function heldOutTip(row) {
  const interval = row.lower == null ? "" : ` (${number(row.lower)} to ${number(row.upper)})`;
  const values = `measured ${amount(row.measured, row.unit)}\npredicted ${amount(row.prediction, row.unit)}`;
  return `${row.sample_id}\n${values}${interval}${row.group ? `\n${row.group}` : ""}`;
}

export function measuredChart(rows, title = "Predicted against measured") {
  const points = rows.map((row) => ({
    x: row.measured,
    y: row.prediction,
    kind: row.group,
    tip: heldOutTip(row),
  }));
  const label = propertyLabel(rows[0]);
  const { x, y, diagonal } = agreement(points, `Measured ${label}`, `Predicted ${label}`);
  const { layers, ...colours } = colouredPoints(points);
  const suspects = indexBy(rowsWhere(rowsOf("model/suspects"), "property", rows[0].property), "sample_id");
  const rings = { mark: "ring", colour: INK, rows: points.filter((_, i) => suspects.has(rows[i].sample_id)) };
  const caption = suspects.size > 0 && "A ring marks a laboratory value that may be wrong.";
  return chart({ title, caption, x, y, ...colours, layers: [diagonal, ...layers, rings] });
}

/** What residuals can be coloured by, the user's own columns first. */
function traitNames() {
  const names = columnsOf("traits").slice(1);
  const own = rowsWhere(rowsOf("arguments"), "option", "colour-by").map((row) => row.value);
  return distinct([...own, ...names]);
}

const traitLabel = (name) => (name === PEAK_SHARE ? "arom15 / (arom15 + arom16)" : name);

export function residualChart(rows, trait) {
  const traits = indexBy(rowsOf("traits"), "sample_id");
  const points = rows.map((row) => {
    const kind = trait ? traits.get(row.sample_id)?.[trait] : row.group;
    const shown = trait && kind != null ? `\n${traitLabel(trait)}: ${number(kind) || kind}` : "";
    return { x: row.prediction, y: row.prediction - row.measured, kind, tip: heldOutTip(row) + shown };
  });
  const { layers, ...colours } = colouredPoints(points, traitLabel(trait));
  return chart({
    title: trait ? `Residuals by ${traitLabel(trait)}` : "Residuals",
    caption:
      layers.length > 1 && layers[0].rows.length > 0 && "Grey samples have no value to colour them by.",
    x: { title: `Predicted ${propertyLabel(rows[0])}` },
    y: { title: withUnit("Predicted − measured", rows[0].unit) },
    ...colours,
    layers: [guide({ y: 0 }), ...layers],
  });
}

/** Shows `draw(trait)`, with a choice of traits if there are any. Peaks come first only for peat's methods. */
export function byTrait(draw, peaksMatter) {
  const names = traitNames();
  if (!names.length) return draw(null);
  const groups = distinct(rowsOf("held-out").map((row) => row.group ?? row.region)).length;
  const usual = groups > 0 && groups <= MOST_SERIES ? "group" : "nothing";
  const choices = optionOf("colour-by") || peaksMatter ? [...names, null] : [null, ...names];
  return chooser("Colour residuals by", choices, draw, (name) => (name ? traitLabel(name) : usual));
}

/** Of very many groups, the first. */
function groupCharts(rows, allFigures) {
  const figures = allFigures.slice(0, MOST_GROUPS_DRAWN);
  if (figures.length < 2) return null;
  const groups = indexBy(figures, "group");
  const y = { type: "band", domain: [...groups.keys()] };
  const cut = allFigures.length > figures.length ? ` Only the ${figures.length} worst groups are drawn.` : "";
  const mark = (row, x, text) => ({
    x,
    y: row.group,
    tip: `${row.group}\n${text} in ${counted(row.n, "sample")}`,
  });
  const residuals = rows
    .filter((row) => groups.has(row.group))
    .map((row) => ({ x: row.prediction - row.measured, y: row.group, tip: heldOutTip(row) }));
  const covered = figures.filter((row) => row.coverage != null);
  return chartGrid(
    chart({
      title: "Residuals by group",
      caption: `The largest errors are at the top. Black marks a group's bias.${cut}`,
      x: { title: withUnit("Predicted − measured", rows[0].unit) },
      y,
      layers: [
        guide({ x: 0 }),
        { mark: "point", size: 26, opacity: 0.45, rows: residuals },
        {
          mark: "point",
          colour: INK,
          opacity: 1,
          rows: figures.map((row) => mark(row, row.bias, `bias ${number(row.bias)}`)),
        },
      ],
    }),
    coverageChart(
      "Coverage by group",
      y,
      covered.map((row) => mark(row, row.coverage, wholePercent(row.coverage))),
    ),
  );
}

function coverageChart(title, y, points) {
  if (!points.length) return null;
  return chart({
    title,
    caption: `The dashed line is the aim, ${percent(intervalLevel())}. With few samples, expect to miss it by chance.`,
    x: { title: "Measured values inside their intervals", domain: [0, 1], format: ".0%" },
    y,
    layers: [
      { mark: "rule", colour: GREY, size: 2, rows: points.map((point) => ({ ...point, x2: 0 })) },
      guide({ x: intervalLevel() }),
      { mark: "point", opacity: 1, size: 60, rows: points },
    ],
  });
}

/** Error against k, with a line for each fold or region. */
export function sizeChart(rows, unit, title = "Error against k") {
  const trialOf = (row) =>
    row.region ? `${row.region}, strategy ${row.strategy}` : row.fold && `fold ${row.fold}`;
  const points = rows
    .filter((row) => row.k != null && row.nn_rmse != null)
    .map((row) => {
      const line = trialOf(row);
      const tip = distinct([line, `k = ${row.k}: ${amount(row.nn_rmse, unit)}`]).join("\n");
      return { x: row.k, y: row.nn_rmse, line, kind: line, tip, chosen: row.chosen };
    });
  if (distinct(points.map((point) => point.x)).length < 2) return null;
  const lines = distinct(points.map((point) => point.line));
  const named = rows[0].region && lines.length <= MOST_SERIES;
  const chosen = points.filter((point) => point.chosen);
  return chart({
    title,
    caption: `Nearest-neighbour validation${lines.length > 1 ? ", a line for each model" : ""}.${chosen.length ? " Black marks the size chosen." : ""}`,
    x: { title: "Neighbours, k (library samples)", whole: true },
    y: { title: withUnit("RMSE", unit) },
    kinds: named ? seriesKinds(lines) : undefined,
    layers: [
      ...dottedLines(points, named ? undefined : BLUE),
      { mark: "point", colour: INK, size: 80, opacity: 1, rows: chosen },
    ],
  });
}

/** The table of figures, and a section of charts for each property. */
export function errorSections(figures, { peaksMatter, sizedOnThese = false }) {
  const properties = groupBy(withUnits(rowsOf("held-out")), "property");
  const covered = figures.filter((row) => row.coverage != null);
  const coverage = covered.map((row) => ({
    x: row.coverage,
    y: row.label,
    tip: `${row.label}\n${wholePercent(row.coverage)}`,
  }));
  const ofProperty = ({ property, label, unit, rmse }) => {
    const rows = properties.get(property) ?? [];
    const groups = rowsWhere(rowsOf("by-group"), "property", property)
      .map((row) => ({ ...row, overall: rmse }))
      .sort((a, b) => b.rmse - a.rmse);
    const sizes = rowsWhere(rowsOf("sizes"), "property", property);
    return section(
      capital(label),
      null,
      rows.length > 0 &&
        byTrait((trait) => chartGrid(measuredChart(rows), residualChart(rows, trait)), peaksMatter),
      rows.length > 0 && groupCharts(rows, groups),
      table(groups, [{ title: "Group", key: "group" }, ...FIGURE_COLUMNS], { pageRows: 10 }),
      chartGrid(sizeChart(sizes, unit)),
    );
  };
  return [
    section(
      "Errors on held-out samples",
      FIGURES_EXPLAINED,
      table(figures, [{ title: "Property", key: "label" }, ...FIGURE_COLUMNS]),
      sizedOnThese
        ? aside(
            "The intervals were sized on these same errors. To test their overall coverage, run validate.",
          )
        : coverageChart("Coverage of the intervals", { type: "band" }, coverage),
    ),
    figures.map(ofProperty),
  ];
}
