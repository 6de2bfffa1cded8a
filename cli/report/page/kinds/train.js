// The page of `train`.
import { groupBy, modelFact, optionOf, rowsOf, rowsWhere } from "../parts/data.js";
import { errorConclusion, errorSections, withUnits } from "../parts/errors.js";
import { element, section, warning } from "../parts/layout.js";
import { modelRemark, modelSection, modelTable } from "../parts/model.js";
import { coefficientChart } from "../parts/plots.js";
import { amount, capital, counted, propertyName } from "../parts/words.js";

function heldOutInWords(name, figures) {
  const [calibrated] = rowsOf("model/held_out");
  const unit =
    modelFact("method") === "bayes" ? "sample" : (calibrated?.left_out_by ?? modelFact("group") ?? "sample");
  const sampled = figures.some((row, i) => row.n < rowsOf("model/properties")[i].samples);
  const tested = `${sampled ? "A random part of them was" : "They were"} predicted with ${unit === "sample" ? "each sample" : `each whole ${unit}`} held out in turn.`;
  return `${name} has a library of ${modelFact("library")}. ${tested}`;
}

function gainInWords() {
  const words = (row) =>
    `${capital(propertyName(row))}: ${row.change}, from ${amount(row.rmse_before, row.unit)} to ${amount(row.rmse_after, row.unit)}. `;
  const overall = withUnits(rowsWhere(rowsOf("model/extension"), "samples", "all"));
  return (
    overall.length > 0 &&
    element("p.lead", `Against ${optionOf("extend")}, on the same samples. `, overall.map(words))
  );
}

export function trainPage() {
  const figures = withUnits(rowsOf("figures"));
  const name = optionOf("output");
  const suspects = rowsOf("model/suspects").length;
  const slopes = [...groupBy(withUnits(rowsOf("model/coefficients")), "property").values()];
  // Such intervals hold their level on these samples by construction, which is no finding.
  const sizedOnThese = rowsOf("model/held_out").length > 0;
  return [
    [
      errorConclusion(figures, heldOutInWords(name, figures), sizedOnThese),
      gainInWords(),
      modelRemark(),
      suspects > 0 &&
        warning(
          `${counted(suspects, "laboratory value")} may be wrong; see the list below. None was dropped.`,
        ),
    ],
    section("Before and after the new samples", null, modelTable("extension")),
    errorSections(figures, { peaksMatter: ["bayes", "line"].includes(modelFact("method")), sizedOnThese }),
    section(
      "Laboratory values that may be wrong",
      "Each is far from what its spectrum predicts. Check the sheet, or analyse the sample again.",
      modelTable("suspects"),
    ),
    section(
      "Coefficients by band",
      "Posterior medians with their intervals.",
      slopes.map((rows) => coefficientChart(rows, `Coefficients of ${propertyName(rows[0])}`)),
    ),
    modelSection(name, modelTable("validation")),
    section(
      "The blend",
      "Each member is weighted by how well it predicted held-out samples.",
      modelTable("blend"),
    ),
  ];
}
