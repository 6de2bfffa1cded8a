// Links the packages of Vega that the build put in the page (cmake/ReportTemplate.cmake).
const linkedPackages = new Map();

function vegaPackage(wanted) {
  // Debian's file of this package lacks the last letter.
  const name = wanted === "vega-selections" ? "vega-selection" : wanted;
  if (!linkedPackages.has(name)) {
    const exports = {};
    linkedPackages.set(name, exports);
    vegaPackages[name](exports, { exports }, vegaPackage);
  }
  return linkedPackages.get(name);
}

/** Expressions are interpreted, not compiled, because the page's security policy forbids eval. */
export function vegaView(specification, options) {
  const operators = ["vega-transforms", "vega-view-transforms", "vega-encode"].map(vegaPackage);
  Object.assign(vegaPackage("vega-dataflow").transforms, ...operators);
  const parsed = vegaPackage("vega-parser").parse(specification, null, { ast: true });
  const { View } = vegaPackage("vega-view");
  return new View(parsed, { ...options, expr: vegaPackage("vega-interpreter").expressionInterpreter });
}
