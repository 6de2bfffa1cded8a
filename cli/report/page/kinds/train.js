// The page of `train`.
import { groupBy, modelFact, optionOf, rowsOf } from "../parts/data.js";
import { errorConclusion, errorSections, withUnits } from "../parts/errors.js";
import { section } from "../parts/layout.js";
import { modelRemark, modelSection } from "../parts/model.js";
import { coefficientChart } from "../parts/plots.js";
import { propertyName } from "../parts/words.js";

export function trainPage() {
  const figures = withUnits(rowsOf("figures"));
  const name = optionOf("output");
  const heldOut = modelFact("group") ? `its whole ${modelFact("group")}` : "it";
  const lead = `${name} has a library of ${modelFact("library")}. Each was predicted with ${heldOut} held out.`;
  const slopes = [...groupBy(withUnits(rowsOf("model/coefficients")), "property").values()];
  return [
    [errorConclusion(figures, lead), modelRemark()],
    errorSections(figures, ["bayes", "line"].includes(modelFact("method"))),
    section(
      "Coefficients by band",
      "Posterior medians with their intervals.",
      slopes.map((rows) => coefficientChart(rows, `Coefficients of ${propertyName(rows[0])}`)),
    ),
    modelSection(name),
  ];
}
