// The pages of `tune steps` and `tune window`.
import { chart } from "../parts/chart.js";
import { BLUE, GREY, RED } from "../parts/colours.js";
import { columnsOf, rowsOf } from "../parts/data.js";
import { breakable, chartGrid, commandLine, conclusion, element, section } from "../parts/layout.js";
import { dottedLines } from "../parts/plots.js";
import { table } from "../parts/table.js";
import { counted, number, whole } from "../parts/words.js";

const CV_ERROR = "Cross-validated RMSE / standard deviation";

/** The columns that are named for a property. */
function propertyColumns(name, prefix, title) {
  return columnsOf(name)
    .filter((key) => key.startsWith(prefix) && key !== "rmsd_standardised")
    .map((key) => ({ key, title: `${title} of ${key.slice(prefix.length)}` }));
}

function stepsChart(chains, scored) {
  const points = chains
    .map((row) => ({
      x: scored ? row.score : row.rank,
      y: row.cv_error,
      kind: row.rank === 1 ? "first" : "others",
      tip: `${row.steps}\nrank ${row.rank}`,
    }))
    .filter(({ x, y }) => x != null && y != null);
  const logarithmic = scored && points.every(({ x }) => x > 0);
  const scores = points.map(({ x }) => x);
  const x = logarithmic
    ? {
        type: "log",
        nice: false,
        format: "~g",
        domain: [Math.min(...scores) / 1.2, Math.max(...scores) * 1.2],
      }
    : { whole: !scored };
  return chart({
    title: "Every chain of steps",
    caption: "Lower and further left is better.",
    x: { title: scored ? "Score (error in rebuilding the new spectra)" : "Rank", ...x },
    y: { title: CV_ERROR },
    kinds: [
      { name: "first", colour: RED, shape: "diamond" },
      { name: "others", colour: BLUE },
    ],
    layers: [
      { mark: "point", opacity: 0.55, rows: points.filter((point) => point.kind === "others") },
      { mark: "point", opacity: 1, size: 140, rows: points.filter((point) => point.kind === "first") },
    ],
  });
}

function stepsPage(chains) {
  const [best] = chains;
  const scored = columnsOf("steps").includes("score");
  const surest = chains.reduce((a, b) => (b.cv_error != null && b.cv_error < a.cv_error ? b : a));
  const merit = scored ? "rebuilds the new spectra best" : "has the least cross-validated error";
  const other = `Another has less cross-validated error on the library, ${number(surest.cv_error)} against ${number(best.cv_error)}:`;
  const columns = [
    { title: "Rank", key: "rank" },
    { title: "Steps", key: "steps", style: "chain", show: breakable },
    { title: "Score", key: "score" },
    { title: "Cross-validated error", key: "cv_error" },
    ...propertyColumns("steps", "cv_rmse_", "RMSE"),
    { title: "Components", key: "cv_components" },
    ...(chains.some((row) => row.flawed) ? [{ title: "Distrusted spectra", key: "flawed" }] : []),
  ];
  return [
    [
      conclusion(`Of ${counted(chains.length, "chain")} of steps, this one ${merit}`),
      commandLine(`--steps ${best.steps}`),
      surest !== best && [element("p", other), commandLine(`--steps ${surest.steps}`)],
    ],
    section("The ranking", null, stepsChart(chains, scored), table(chains, columns, { pageRows: 10 })),
  ];
}

function windowPage(windows) {
  const best = windows.find((row) => row.chosen === "yes");
  const properties = propertyColumns("windows", "rmsd_", "RMSD");
  const overall = { key: "rmsd_standardised", title: "RMSD / standard deviation" };
  const draw = ({ key, title }) => {
    const point = (row) => ({ x: row.window, y: row[key], tip: `window ${row.window}\n${number(row[key])}` });
    return chart({
      title: key === overall.key ? "All properties together" : title,
      height: 220,
      x: { title: "Window (bands)", whole: true },
      y: { title },
      layers: [
        ...dottedLines(windows.map(point), key === overall.key ? BLUE : GREY),
        { mark: "point", colour: RED, size: 120, opacity: 1, rows: [point(best)] },
      ],
    });
  };
  return [
    [
      conclusion(
        `A window of ${whole(best.window)} bands finds the most similar soils`,
        `It is the best of ${counted(windows.length, "window")}. Give it to train:`,
      ),
      commandLine(`--distance moving-correlation:${best.window}`),
    ],
    section(
      "Windows",
      "RMSD is the typical difference between a sample's laboratory value and that of its nearest neighbour. The large point is the window chosen.",
      chartGrid(properties.length > 1 && draw(overall), properties.map(draw)),
      table(windows, [{ title: "Window", key: "window" }, ...properties, overall]),
    ),
  ];
}

export const tunePage = () =>
  rowsOf("steps").length ? stepsPage(rowsOf("steps")) : windowPage(rowsOf("windows"));
