// The page of `predict`: what to do with each sample, and the evidence for it.
import { chart } from "../parts/chart.js";
import { GREY, RED, VERDICTS, verdictRank } from "../parts/colours.js";
import {
  columnsOf,
  distinct,
  groupBy,
  indexBy,
  inputsOf,
  intervalLevel,
  rowsOf,
  rowsWhere,
  thinningOf,
} from "../parts/data.js";
import { sizeChart } from "../parts/errors.js";
import {
  aside,
  chartGrid,
  chooser,
  conclusion,
  element,
  glyphOf,
  labelOf,
  section,
  tiles,
  warning,
} from "../parts/layout.js";
import { modelRemark, modelSection, modelTable } from "../parts/model.js";
import { bandAxis, componentAxis, curveRows, mapPoint, signalAxis } from "../parts/plots.js";
import { table } from "../parts/table.js";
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
  whole,
  withUnit,
} from "../parts/words.js";
import { faultSection } from "./check.js";

const PROPERTIES_ABREAST = 3;
const LIBRARY_KIND = { name: "library", colour: GREY };

/** Each finding once, the gravest first. Properties that share one may differ in its figures, which are then left out. */
function reasonsOf(predictions) {
  const findings = predictions
    .filter((row) => row.verdict !== "ok")
    .sort((a, b) => verdictRank(b.verdict) - verdictRank(a.verdict))
    .flatMap((row) =>
      row.reason.split("; ").map((words) => ({ row, words, gist: words.replace(/ \(.*\)$/, "") })),
    );
  const sentences = [...groupBy(findings, "gist")].map(([gist, same]) => {
    const words = same.every((finding) => finding.words === same[0].words) ? same[0].words : gist;
    const names =
      same.length < predictions.length ? `${same.map(({ row }) => propertyName(row)).join(", ")}: ` : "";
    return `${capital(names + words)}.`;
  });
  return sentences.join(" ") || null;
}

/** A sample's worst verdict among these of its predictions, and why. */
function judge(predictions) {
  const worst = Math.max(...predictions.map((row) => verdictRank(row.verdict)));
  return {
    sample_id: predictions[0].sample_id,
    verdict: VERDICTS[worst].name,
    reason: reasonsOf(predictions),
  };
}

const countOf = (verdict) => rowsOf("verdicts")[0][verdict.name];
const batchSize = () => VERDICTS.reduce((sum, verdict) => sum + countOf(verdict), 0);

function predictConclusion(properties) {
  const [total, sound] = [batchSize(), countOf(VERDICTS[0])];
  const thinning = thinningOf("predictions");

  let headline = `${whole(sound)} of ${counted(total, "sample")} ${sound === 1 ? "is" : "are"} ready to use`;
  if (sound === total)
    headline = total === 1 ? "The sample is ready to use" : `All ${whole(total)} samples are ready to use`;
  if (sound === 0)
    headline = total === 1 ? "The sample needs attention" : `All ${whole(total)} samples need attention`;

  const lead = `${capital(listed(properties.map(propertyName)))}, predicted from spectra with ${inputsOf()[0]}.`;
  const spikes = distinct(
    rowsWhere(rowsOf("predictions"), "basis", "measured").map((row) => row.sample_id),
  ).length;
  return [
    conclusion(
      headline,
      lead,
      spikes > 0 && ` The laboratory's values of ${counted(spikes, "sample")} helped.`,
    ),
    tiles(VERDICTS, countOf),
    properties.length > 1 && aside("Each property has its own verdict, and a sample counts under its worst."),
    thinning &&
      warning(
        `Below are ${whole(thinning.shown)} of these samples: the flagged by preference, and others from throughout the batch. The table that predict wrote has them all.`,
      ),
    modelRemark(),
  ];
}

function valueColumn(property, index) {
  const rows = rowsWhere(rowsOf("predictions"), "property", property.property);
  const format = formatFor(rows.map((row) => row.prediction));
  const spanOf = (row) => {
    if (row.basis === "measured") return "measured";
    return `${format(row.lower)} to ${format(row.upper)}`;
  };
  // Intervals of one width keep the values above each other.
  const width = rows.slice(0, 1000).reduce((most, row) => Math.max(most, spanOf(row).length), 0);
  const show = (row, sample) => {
    const interval = element("span.interval", spanOf(row));
    interval.style.minWidth = `${0.85 * width}ch`;
    const singledOut = sample.mixed && verdictRank(row.verdict) > 0;
    return [
      singledOut && glyphOf(VERDICTS[verdictRank(row.verdict)]),
      element("strong", format(row.prediction)),
      interval,
    ];
  };
  const key = `property ${index}`;
  return {
    title: capital(propertyLabel(property)),
    key,
    style: "number",
    show,
    rank: (sample) => sample[key].prediction,
  };
}

/** A row per sample. More properties than fit abreast get a table of their own. */
function valueTables(bySample, properties) {
  const asked = rowsWhere(rowsOf("arguments"), "option", "keep").flatMap((row) => row.value.split(","));
  const present = columnsOf("predictions");
  const kept = distinct(
    asked.map((name) => [`input_${name.trim()}`, name.trim()].find((key) => present.includes(key))),
  );
  const tables = [];
  for (let first = 0; first < properties.length; first += PROPERTIES_ABREAST) {
    const rows = bySample.map((all) => {
      const own = all.slice(first, first + PROPERTIES_ABREAST);
      const cells = [
        ...own.map((row, i) => [`property ${i}`, row]),
        ...kept.map((name) => [`kept ${name}`, all[0][name]]),
      ];
      return {
        ...Object.fromEntries(cells),
        ...judge(own),
        mixed: own.some((row) => row.verdict !== own[0].verdict),
      };
    });
    const columns = [
      { title: "Sample", key: "sample_id" },
      ...kept.map((name) => ({ title: name, key: `kept ${name}` })),
      ...properties.slice(first, first + PROPERTIES_ABREAST).map(valueColumn),
      {
        title: "Verdict",
        key: "verdict",
        show: (name) => labelOf(VERDICTS[verdictRank(name)]),
        rank: (row) => -verdictRank(row.verdict),
      },
    ];
    tables.push(table(rows, columns, { printedWhole: true, detail: "reason" }));
  }
  return tables;
}

function verdictKinds(rows) {
  const seen = new Set(rows.map((row) => row.kind));
  return VERDICTS.filter((kind) => seen.has(kind.name));
}

function libraryMap(byId) {
  const sets = groupBy(rowsOf("map"), "set");
  const points = sets
    .get("new")
    .filter((row) => byId.has(row.sample_id))
    .map((row) => {
      const { verdict, reason } = byId.get(row.sample_id);
      return mapPoint(row, verdict, distinct([row.sample_id, verdict, reason]).join("\n"));
    });
  return chart({
    title: "On the library's principal components",
    caption: "Verdicts use the whole spectrum, not just these two.",
    x: componentAxis(1),
    y: componentAxis(2),
    kinds: [LIBRARY_KIND, ...verdictKinds(points)],
    layers: [
      {
        mark: "point",
        size: 22,
        opacity: 0.6,
        rows: sets.get("library").map((row) => mapPoint(row, "library", `${row.sample_id}\nlibrary`)),
      },
      {
        mark: "point",
        ...(points.length < 50 && { size: 70, opacity: 1 }),
        rows: points.sort((a, b) => verdictRank(a.kind) - verdictRank(b.kind)),
      },
    ],
  });
}

function domainChart(byId) {
  const domain = rowsOf("domain");
  const names = new Map(domain.map((row) => [row.position, row.band]));
  const named = domain[0].band != null;
  const place = (row) => (named ? { ...row, x: names.get(row.x) } : row);
  const curves = curveRows(rowsOf("domain-curves"), (row) => byId.get(row.sample_id).verdict).map(place);
  const band = domain.map((row) =>
    place({ x: row.position, y: row.least, y2: row.greatest, kind: "library" }),
  );
  const drawn = distinct(curves.map((row) => row.line)).length;
  return chart({
    title: "On the library's range of spectra",
    caption: `Grey spans the library${drawn < batchSize() ? `; ${drawn} new spectra are drawn` : ""}.`,
    x: named ? { title: "Predictor", type: "band" } : bandAxis(),
    y: signalAxis(true),
    kinds: [LIBRARY_KIND, ...verdictKinds(curves)],
    layers: [
      { mark: named ? "bar" : "area", opacity: 0.55, rows: band },
      named
        ? { mark: "point", size: 24, rows: curves }
        : { mark: "line", size: 0.9, opacity: 0.65, rows: curves.reverse() },
    ],
  });
}

function likenessChart(title, table, treated, id, neighbours) {
  const sets = groupBy(rowsOf(table), "set");
  const others = sets.get("library").filter((row) => neighbours.includes(row.sample_id));
  return chart({
    title,
    height: 230,
    x: bandAxis(),
    y: signalAxis(treated),
    kinds: [
      { name: "this sample", colour: RED },
      { name: "similar in the library", colour: "#8c959f" },
    ],
    layers: [
      { mark: "line", colour: "#8c959f", size: 1, rows: curveRows(others) },
      { mark: "line", colour: RED, size: 1.6, rows: curveRows(rowsWhere(sets.get("new"), "sample_id", id)) },
    ],
  });
}

function flaggedSection(byId) {
  const similar = groupBy(rowsOf("likeness"), "sample_id");
  const flagged = batchSize() - countOf(VERDICTS[0]);
  const draw = (id) => {
    const neighbours = similar.get(id).map((row) => row.neighbour_id);
    return [
      element("p.finding", byId.get(id).reason),
      chartGrid(
        likenessChart("As scanned", "curves", false, id, neighbours),
        rowsOf("domain")[0].band == null &&
          likenessChart("After pretreatment", "treated-curves", true, id, neighbours),
      ),
    ];
  };
  return section(
    "Flagged spectra",
    flagged > similar.size &&
      `${similar.size} of the ${whole(flagged)} flagged samples can be chosen here, the worst verdicts first.`,
    chooser("Sample", [...similar.keys()], draw, (id) => `${id} (${byId.get(id).verdict})`),
  );
}

function profileChart(core, places, predictions) {
  const points = places
    .toSorted((a, b) => a.depth - b.depth)
    .map(({ sample_id, depth }) => {
      const row = predictions.get(sample_id);
      const interval = ` (${number(row.lower)} to ${number(row.upper)})`;
      const tip = `${sample_id}\n${amount(row.prediction, row.unit)}${interval}`;
      return {
        x: row.prediction,
        y: depth,
        kind: row.verdict,
        lower: row.lower,
        upper: row.upper,
        tip,
      };
    });
  const [any] = predictions.values();
  const unit = places[0].column.match(/[^a-z](mm|cm|m)\W*$/i)?.[1];

  return chart({
    title: `${capital(propertyName(any))} in core ${core}`,
    x: { title: capital(propertyLabel(any)) },
    y: { title: withUnit("Depth", unit), reverse: true, zero: true },
    kinds: verdictKinds(points),
    layers: [
      {
        mark: "rule",
        colour: GREY,
        size: 2.5,
        rows: points.map((point) => ({ ...point, x: point.lower, x2: point.upper })),
      },
      { mark: "line", colour: "#59636e", size: 1, rows: points.map(({ x, y }) => ({ x, y })) },
      { mark: "point", opacity: 1, size: 60, rows: points },
    ],
  });
}

function profileSection() {
  const cores = groupBy(rowsOf("cores"), "core");
  if (!cores.size) return null;
  const properties = [...groupBy(rowsOf("predictions"), "property").values()].map((rows) =>
    indexBy(rows, "sample_id"),
  );
  const draw = (core) =>
    chartGrid(properties.map((predictions) => profileChart(core, cores.get(core), predictions)));
  const deepest = [...cores.keys()].sort((a, b) => cores.get(b).length - cores.get(a).length);
  return section(
    "Depth profiles",
    `Each bar is a ${percent(intervalLevel())} interval.`,
    chooser("Core", deepest, draw, (core) => `${core} (${counted(cores.get(core).length, "sample")})`),
  );
}

function checkedInWords() {
  const checkedOn = distinct(rowsOf("predictions").map((row) => row.interval_checked_on));
  if (!checkedOn.length) return "";
  if (!checkedOn.includes("spikes")) return " That was checked on the library only, not on this batch.";
  return ` ${checkedOn.length > 1 ? "For some properties that" : "That"} was checked on this batch's measured samples.`;
}

export function predictPage() {
  const bySample = [...groupBy(rowsOf("predictions"), "sample_id").values()];
  const properties = bySample[0];
  const byId = indexBy(bySample.map(judge), "sample_id");
  const intervals = `Beside each value is its ${percent(intervalLevel())} interval, meant to hold the laboratory's value that often.${checkedInWords()}`;
  const sizes = properties.map((row) =>
    sizeChart(
      rowsWhere(rowsOf("validation"), "property", row.property),
      row.unit,
      capital(propertyName(row)),
    ),
  );
  return [
    predictConclusion(properties),
    section("The new samples against the library", null, chartGrid(libraryMap(byId), domainChart(byId))),
    section("Values", intervals, valueTables(bySample, properties)),
    faultSection("A faulty scan was left out of its sample's mean wherever a sound one remained."),
    profileSection(),
    flaggedSection(byId),
    section("Error against the size of the neighbourhood", null, chartGrid(sizes)),
    modelSection(inputsOf()[0], modelTable("held_out"), modelTable("validation")),
  ];
}
