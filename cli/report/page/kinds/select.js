// The page of `select`.
import { chart } from "../parts/chart.js";
import { BLUE, GREEN, GREY, ORANGE } from "../parts/colours.js";
import { indexBy, rowsOf, rowsWhere } from "../parts/data.js";
import { conclusion, labelOf, section, tiles } from "../parts/layout.js";
import { componentAxis, mapPoint } from "../parts/plots.js";
import { table } from "../parts/table.js";
import { counted, whole } from "../parts/words.js";

const PURPOSES = [
  {
    name: "calibration",
    colour: BLUE,
    shape: "diamond",
    glyph: "◆",
    meaning: "Spread over the batch, to train or spike a model.",
  },
  {
    name: "validation",
    colour: GREEN,
    shape: "square",
    glyph: "■",
    meaning: "Spread in the same way, to check that model.",
  },
  {
    name: "test",
    colour: ORANGE,
    shape: "triangle-up",
    glyph: "▲",
    meaning: "Drawn at random, for a fair test of values and intervals.",
  },
];

export function selectPage() {
  const chosen = rowsOf("selection");
  const byId = indexBy(chosen, "sample_id");
  const count = (purpose) => rowsWhere(chosen, "purpose", purpose.name).length;
  const purposes = PURPOSES.filter(count);
  const points = rowsOf("map").map((row) => mapPoint(row, byId.get(row.sample_id)?.purpose ?? "not chosen"));
  const map = chart({
    title: "The chosen samples on the batch's principal components",
    height: 360,
    x: componentAxis(1),
    y: componentAxis(2),
    kinds: [{ name: "not chosen", colour: GREY }, ...purposes],
    layers: [
      { mark: "point", rows: rowsWhere(points, "kind", "not chosen") },
      {
        mark: "point",
        size: 80,
        opacity: 0.95,
        rows: points.filter((point) => point.kind !== "not chosen"),
      },
    ],
  });
  const columns = [
    { title: "Sample", key: "sample_id" },
    { title: "Group", key: "group" },
    {
      title: "Purpose",
      key: "purpose",
      show: (name) => labelOf(PURPOSES.find((purpose) => purpose.name === name)),
    },
    { title: "Order of choice", key: "order" },
  ];
  return [
    [
      conclusion(
        `Send ${whole(chosen.length)} of ${counted(points.length, "sample")} to the wet laboratory`,
        "They were chosen by their spectra alone.",
      ),
      tiles(purposes, count),
    ],
    section("Where they lie", null, map),
    section("The list", null, table(chosen, columns, { printedWhole: true })),
  ];
}
