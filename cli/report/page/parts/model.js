// What the model is, for the pages of `predict` and `train`.
import { columnsOf, modelFact, rowsOf } from "./data.js";
import { withUnits } from "./errors.js";
import { breakable, element, facts, section, warning } from "./layout.js";
import { table } from "./table.js";
import { capital, propertyName, threeDigits, twoDecimals, wholePercent } from "./words.js";

const KNOWN_COLUMNS = new Map(
  Object.entries({
    property: { key: "label", style: "unbroken" },
    sample_id: { title: "Sample" },
    n: { title: "Number" },
    rmse_before: { title: "RMSE before" },
    rmse_after: { title: "RMSE after" },
    rmse_alone: { title: "RMSE alone" },
    weight_familiar: { title: "Weight for familiar soils", show: twoDecimals },
    weight_novel: { title: "Weight for novel soils", show: twoDecimals },
    member: { style: "unbroken" },
    steps: { show: breakable },
    suspects: { title: "Suspect values" },
    times_expected_error: { title: "Times the expected error" },
    rmse: { title: "RMSE" },
    cv_rmse: { title: "Cross-validated RMSE" },
    loo_rmse: { title: "Leave-one-out RMSE" },
    r2: { title: "R²", show: twoDecimals },
    rpiq: { title: "RPIQ", show: twoDecimals },
    coverage: { show: wholePercent },
    elpd: { title: "ELPD" },
    se: { title: "SE of ELPD" },
    rhat_max: { title: "Greatest R-hat", show: twoDecimals },
    ess_bulk_min: { title: "Least bulk ESS" },
    ess_tail_min: { title: "Least tail ESS" },
    "k_over_0.7": { title: "Pareto k over 0.7" },
  }),
);

/** Any table of the model's, whatever columns its method gives it. */
export function modelTable(name) {
  const rows = withUnits(rowsOf(`model/${name}`));
  // Rows differ in their units, so each number gets its own decimals.
  const column = (key) => ({
    key,
    title: capital(key.replaceAll("_", " ")),
    ...(rows.some((row) => row[key] % 1) && { show: threeDigits }),
    ...KNOWN_COLUMNS.get(key),
  });
  const keys = columnsOf(`model/${name}`).filter((key) => key !== "unit");
  return table(rows, keys.map(column), { printedWhole: true });
}

export const modelRemark = () => modelFact("remark") && warning(modelFact("remark"));

// The recipe's other options share a line.
const OWN_LINES = ["library", "spectra", "method", "steps", "written by", "checksum"];

export function modelSection(name, ...validation) {
  const names = new Map(rowsOf("model/properties").map((row) => [row.property, propertyName(row)]));
  const given = rowsOf("model/model").filter(
    ({ item, value }) => value && value !== "false" && item !== "remark",
  );
  const isOwn = ({ item }) => OWN_LINES.includes(item) || names.has(item);
  const options = given
    .filter((row) => !isOwn(row))
    .map(({ item, value }) => (value === "true" ? item : `${item}\u00a0${value}`));
  const lines = given.filter(isOwn).map(({ item, value }) => [names.get(item) ?? item, value]);
  return section(
    "The model",
    null,
    facts([["file", name], ...lines, ["options", options.join(", ")]]),
    element("h3", "Its library"),
    modelTable("properties"),
    validation.some(Boolean) && [element("h3", "Its validation on that library"), validation],
  );
}
