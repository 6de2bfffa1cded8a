// What the model is, for the pages of `predict` and `train`.
import { columnsOf, modelFact, rowsOf } from "./data.js";
import { withUnits } from "./errors.js";
import { element, facts, section, warning } from "./layout.js";
import { table } from "./table.js";
import { capital, number, twoDecimals, wholePercent } from "./words.js";

const KNOWN_COLUMNS = new Map(
  Object.entries({
    property: { key: "label" },
    n: { title: "Samples" },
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
  const column = (key) => ({
    key,
    title: capital(key.replaceAll("_", " ")),
    show: (value) => number(value) || value,
    ...KNOWN_COLUMNS.get(key),
  });
  const keys = columnsOf(`model/${name}`).filter((key) => key !== "unit");
  return table(withUnits(rowsOf(`model/${name}`)), keys.map(column), { printedWhole: true });
}

export const modelRemark = () => modelFact("remark") && warning(modelFact("remark"));

export function modelSection(name) {
  const recipe = rowsOf("model/model").filter(
    ({ item, value }) => value && value !== "false" && item !== "remark",
  );
  const validation = modelTable("validation");
  return section(
    "The model",
    null,
    facts([["file", name], ...recipe.map(({ item, value }) => [item, value])]),
    element("h3", "Its library"),
    modelTable("properties"),
    validation && [element("h3", "Its validation on that library"), validation],
  );
}
