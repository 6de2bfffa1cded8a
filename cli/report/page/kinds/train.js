// The page of `train`.
import { groupBy, modelFact, optionOf, rowsOf, rowsWhere } from "../parts/data.js";
import { errorConclusion, errorSections, withUnits } from "../parts/errors.js";
import { conclusion, section, warning } from "../parts/layout.js";
import { modelRemark, modelSection, modelTable } from "../parts/model.js";
import { coefficientChart } from "../parts/plots.js";
import { amount, counted, listed, propertyName } from "../parts/words.js";

function heldOutInWords(name, figures) {
  const [calibrated] = rowsOf("model/held_out");
  const [validated] = rowsOf("model/validation");
  const unit = (calibrated ?? validated)?.left_out_by ?? "sample";
  const sampled = calibrated && figures.some((row, i) => row.n < rowsOf("model/properties")[i].samples);
  const tested = `${sampled ? "A random part of them was" : "Those fitted were"} predicted with ${unit === "sample" ? "each sample" : `each whole ${unit}`} held out in turn.`;
  return `${name} has a library of ${modelFact("library")}. ${tested}`;
}

/** With --extend, the question is whether the model got better. */
function gainConclusion(lead) {
  const overall = withUnits(rowsWhere(rowsOf("model/extension"), "samples", "all"));
  if (!overall.length) return null;
  const changes = ["better", "worse"].flatMap((change) => {
    const names = rowsWhere(overall, "change", change).map(propertyName);
    return names.length ? [`${change} for ${listed(names, 3)}`] : [];
  });
  const errors = overall.map(
    (row) =>
      `from ${amount(row.rmse_before, row.unit)} to ${amount(row.rmse_after, row.unit)} for ${propertyName(row)}`,
  );
  return conclusion(
    changes.length
      ? `With the new samples the model is ${changes.join(", but ")}`
      : "The new samples make no clear difference to the library's errors",
    `Against ${optionOf("extend")}, on the same held-out samples, the RMSE goes ${listed(errors)}. `,
    lead,
  );
}

export function trainPage() {
  const figures = withUnits(rowsOf("figures"));
  const name = optionOf("output");
  const suspects = rowsOf("model/suspects").length;
  const slopes = [...groupBy(withUnits(rowsOf("model/coefficients")), "property").values()];
  // Such intervals hold their level on these samples by construction, which is no finding.
  const sizedOnThese = rowsOf("model/held_out").length > 0;
  const lead = heldOutInWords(name, figures);
  const [overview, byProperty] = errorSections(figures, {
    peaksMatter: ["bayes", "line"].includes(modelFact("method")),
    sizedOnThese,
  });
  return [
    [
      gainConclusion(lead) ?? errorConclusion(figures, lead, sizedOnThese),
      modelRemark(),
      suspects > 0 &&
        warning(
          `${counted(suspects, "laboratory value")} may be wrong; see the list below. None was dropped.`,
        ),
    ],
    section("Before and after the new samples", null, modelTable("extension")),
    overview,
    section(
      "Laboratory values that may be wrong",
      "Each is far from what its spectrum predicts. Check the sheet, or analyse the sample again.",
      modelTable("suspects"),
    ),
    byProperty,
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
