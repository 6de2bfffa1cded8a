// The page of `check`.
import { chart } from "../parts/chart.js";
import { BLUE, GREY, INK, ORANGE, RED } from "../parts/colours.js";
import { distinct, groupBy, rowsOf, rowsWhere } from "../parts/data.js";
import { chartGrid, chooser, conclusion, labelOf, section, tiles } from "../parts/layout.js";
import { bandAxis, signalAxis } from "../parts/plots.js";
import { table } from "../parts/table.js";
import { capital, counted, number, whole } from "../parts/words.js";

const [SOUND, PARTLY_SOUND, LOST] = [
  { name: "sound", colour: BLUE, glyph: "●", meaning: "Every scan of the sample passes." },
  { name: "partly sound", colour: ORANGE, glyph: "▲", meaning: "A scan is faulty, but others pass." },
  { name: "rescan", colour: INK, glyph: "■", meaning: "No scan passes. Scan the sample again." },
];
const SCAN_KINDS = [
  { name: "faulty scan", colour: RED, shape: "diamond" },
  { name: "sound scan", colour: BLUE },
  { name: "other samples", colour: GREY },
];
const SCAN_FIGURES = [
  { key: "noise", title: "Noise", axis: "Standard deviation (absorbance)" },
  { key: "disagreement", title: "Disagreement between replicates", axis: "Distance from the typical scan" },
  { key: "co2", title: "Carbon dioxide", axis: "Height at 2350 cm⁻¹ (absorbance)" },
  { key: "water_vapour", title: "Water vapour", axis: "Roughness (absorbance)" },
  { key: "level", title: "Level", axis: "Mean absorbance" },
  { key: "relief", title: "Relief", axis: "Range around a line (absorbance)" },
];

function checkConclusion(scans, faulty) {
  const lost = distinct(rowsWhere(faulty, "sound_scans", 0).map((row) => row.sample_id)).length;
  const [samples, touched] = [scans, faulty].map((rows) => groupBy(rows, "sample_id").size);
  const counts = new Map([
    [SOUND, samples - touched],
    [PARTLY_SOUND, touched - lost],
    [LOST, lost],
  ]);
  let headline =
    scans.length === 1 ? "The scan passes the checks" : `All ${whole(scans.length)} scans pass the checks`;
  if (faulty.length)
    headline = `${counted(faulty.length, "scan")} ${faulty.length === 1 ? "is" : "are"} faulty, but every sample has a sound one`;
  if (lost) headline = `${whole(lost)} of ${counted(samples, "sample")} must be scanned again`;
  const lead = `${counted(scans.length, "scan")} of ${counted(samples, "sample")} checked.`;
  return [conclusion(headline, lead), tiles([...counts.keys()], (kind) => counts.get(kind))];
}

function scanChart(title, id, caption) {
  const kindOf = { faulty: "faulty scan", sound: "sound scan", other: id ? "other samples" : "sound scan" };
  const own = rowsWhere(rowsOf("curves"), "sample_id", id);
  const others = own.some((row) => row.set === "sound") ? [] : rowsWhere(rowsOf("curves"), "set", "other");
  const rows = [...others, ...rowsWhere(own, "set", "sound"), ...rowsWhere(own, "set", "faulty")].map(
    (row) => {
      const line = `${row.sample_id}\nscan ${row.scan}`;
      return { x: row.position, y: row.value, kind: kindOf[row.set], line, tip: line };
    },
  );
  if (!rows.length) return null;
  const kinds = SCAN_KINDS.filter(({ name }) => rows.some((row) => row.kind === name));
  return chart({
    title,
    caption,
    height: 240,
    x: bandAxis(),
    y: signalAxis(),
    kinds,
    layers: [{ mark: "line", size: 1.2, rows }],
  });
}

function figureChart({ key, title, axis }, scans) {
  const points = scans
    .map((row, i) => ({
      x: i + 1,
      y: row[key],
      kind: row.fault ? "faulty scan" : "sound scan",
      tip: `${row.sample_id}\nscan ${row.scan}: ${number(row[key])}${row.fault ? `\n${row.fault}` : ""}`,
    }))
    .filter((point) => point.y != null);
  return chart({
    title,
    height: 190,
    x: { title: "Scan, in input order", whole: true },
    y: { title: axis, zero: true },
    kinds: SCAN_KINDS.filter(({ name }) => points.some((point) => point.kind === name)),
    layers: [
      { mark: "point", size: 24, rows: rowsWhere(points, "kind", "sound scan") },
      { mark: "point", size: 50, opacity: 0.9, rows: rowsWhere(points, "kind", "faulty scan") },
    ],
  });
}

/** Samples without a sound scan come first. */
export function faultSection(explanation) {
  const columns = [
    { title: "Sample", key: "sample_id" },
    {
      title: "State",
      key: "sound_scans",
      style: "name",
      show: (count) => labelOf(count ? PARTLY_SOUND : LOST),
    },
    { title: "Scan", key: "scan" },
    { title: "File", key: "file" },
    { title: "Fault", key: "fault" },
    { title: "Reason", key: "reason", style: "prose", show: capital },
  ];
  const rows = rowsOf("rescan").toSorted((a, b) => Boolean(a.sound_scans) - Boolean(b.sound_scans));
  return section("Faulty scans", explanation, table(rows, columns, { printedWhole: true }));
}

export function checkPage() {
  const [scans, faulty] = [rowsOf("scans"), rowsOf("rescan")];
  const bySample = groupBy(faulty, "sample_id");
  const drawn = distinct(rowsWhere(rowsOf("curves"), "set", "faulty").map((row) => row.sample_id));
  const reasons = (id) =>
    bySample
      .get(id)
      .slice(0, 6)
      .map((row) => `Scan ${row.scan} ${row.reason}.`)
      .join(" ");
  return [
    checkConclusion(scans, faulty),
    faultSection(),
    section(
      "The scans themselves",
      drawn.length > 0 &&
        drawn.length < bySample.size &&
        `The first ${drawn.length} samples with a fault can be chosen here.`,
      drawn.length
        ? chooser("Sample", drawn, (id) => scanChart(`The scans of ${id}`, id, reasons(id)))
        : scanChart("The first scans"),
    ),
    section(
      "Through the batch",
      "A drift or a jump points to the instrument, or to the air in it.",
      chartGrid(SCAN_FIGURES.map((figure) => figureChart(figure, scans))),
    ),
  ];
}
