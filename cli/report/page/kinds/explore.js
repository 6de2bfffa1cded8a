// The page of `explore`.
import { chart } from "../parts/chart.js";
import { MOST_SERIES, seriesKinds } from "../parts/colours.js";
import { columnsOf, distinct, groupBy, optionOf, rowsOf } from "../parts/data.js";
import { chartGrid, chooser, conclusion, section } from "../parts/layout.js";
import { bandAxis, colouredPoints, componentAxis, guide, signalAxis } from "../parts/plots.js";
import { table } from "../parts/table.js";
import { counted, listed, percent, whole, wholePercent } from "../parts/words.js";

const LOADINGS_DRAWN = 3;

function scoreCharts(column) {
  const components = rowsOf("variance").length;
  const draw = (title, yAxis, yOf) => {
    const points = rowsOf("scores").map((row) => ({
      x: row.pc1,
      y: yOf(row),
      kind: row[column],
      tip: distinct([row.sample_id, row.set, row.group]).join("\n"),
    }));
    return chart({ title, x: componentAxis(1), y: yAxis, ...colouredPoints(points) });
  };
  return chartGrid(
    components > 1 && draw("Components 1 and 2", componentAxis(2), (row) => row.pc2),
    components > 2 && draw("Components 1 and 3", componentAxis(3), (row) => row.pc3),
    draw(
      `What ${counted(components, "component")} leave unexplained`,
      { title: "Q (sum of squared residuals)", zero: true },
      (row) => row.q,
    ),
    chart({
      title: "Variance explained",
      x: { title: "Component", type: "band" },
      y: { title: "Share of the variance", format: ".0%", zero: true },
      layers: [
        {
          mark: "bar",
          rows: rowsOf("variance")
            .slice(0, 15)
            .map((row) => ({
              x: row.component,
              y: row.variance_share,
              y2: 0,
              tip: percent(row.variance_share),
            })),
        },
      ],
    }),
  );
}

function spectrumChart(title, y, rows, ...guides) {
  const names = distinct(rows.map((row) => row.line));
  const kinds = names.length <= MOST_SERIES ? seriesKinds(names) : undefined;
  const lines = rows.map((row) => ({ ...row, kind: row.line, tip: row.line }));
  return chart({
    title,
    height: 230,
    x: bandAxis(),
    y,
    kinds,
    layers: [...guides, { mark: "line", rows: lines }],
  });
}

export function explorePage() {
  const [scores, variance] = [rowsOf("scores"), rowsOf("variance")];
  const sets = groupBy(scores, "set");
  const grouped = columnsOf("scores").includes("group");
  const two = variance.slice(0, 2);
  const headline = `${two.length > 1 ? "Two components hold" : "One component holds"} ${wholePercent(two.at(-1).cumulative_share)} of the variation in ${whole(scores.length)} spectra`;
  const sizes = listed(
    [...sets].map(([name, rows]) => `${name} (${counted(rows.length, "sample")})`),
    12,
  );
  const meanName = (row) => distinct([sets.size > 1 || !row.group ? row.set : null, row.group]).join(": ");
  const means = rowsOf("means").map((row) => ({ x: row.position, y: row.mean, line: meanName(row) }));
  const loadings = variance.slice(0, LOADINGS_DRAWN).flatMap(({ component }) =>
    rowsOf("loadings").map((row) => ({
      x: row.position,
      y: row[`pc${component}`],
      line: `component ${component}`,
    })),
  );
  const columns = [
    { title: "Sample", key: "sample_id" },
    { title: "Set", key: "set" },
    { title: "Group", key: "group" },
    { title: "Q", key: "q" },
    ...[1, 2, 3].map((component) => ({ title: `Component ${component}`, key: `pc${component}` })),
  ];
  return [
    conclusion(headline, `From ${sizes}. Samples that lie apart in these charts differ in their spectra.`),
    section(
      "Principal components",
      null,
      grouped ? chooser("Colour by", ["group", "set"], scoreCharts) : scoreCharts("set"),
    ),
    section(
      "Spectra",
      null,
      spectrumChart("Mean spectra", signalAxis(Boolean(optionOf("steps") ?? optionOf("preset"))), means),
      spectrumChart("Loadings", { title: "Loading" }, loadings, guide({ y: 0 })),
    ),
    section(
      "The most unusual spectra",
      "By Q: what the components leave unexplained.",
      table(
        scores.toSorted((a, b) => b.q - a.q),
        columns,
        { pageRows: 10 },
      ),
    ),
  ];
}
