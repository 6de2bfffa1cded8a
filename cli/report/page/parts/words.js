// Numbers, names and lists as people write them.
const trueMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

/** Writes every value with the decimals that give a typical one three digits, so that a column lines up. */
export function formatFor(values) {
  const known = values.filter(Number.isFinite);
  const sizes = Float64Array.from(known.filter(Boolean), Math.abs).sort();
  const wanted = 2 - Math.floor(Math.log10(sizes[sizes.length >> 1] ?? 1));
  const decimals = known.every(Number.isInteger) ? 0 : Math.max(0, wanted);
  return (value) => {
    if (!Number.isFinite(value)) return "";
    return trueMinus(decimals > 7 ? value.toExponential(2) : value.toFixed(decimals));
  };
}

export const number = (value) => formatFor([value])(value);
export const threeDigits = (value) =>
  Number.isFinite(value) && Math.abs(value) < 100 ? trueMinus(value.toPrecision(3)) : number(value);
export const twoDecimals = (value) => (Number.isFinite(value) ? trueMinus(value.toFixed(2)) : "");
export const percent = (share) => (Number.isFinite(share) ? `${Math.round(1000 * share) / 10}\u00a0%` : "");
export const wholePercent = (share) => percent(share === null ? null : Math.round(100 * share) / 100);
export const amount = (value, unit) => (unit ? `${number(value)}\u00a0${unit}` : number(value));
export const whole = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) =>
  text.startsWith("pH") ? text : text.charAt(0).toUpperCase() + text.slice(1);
export const withUnit = (text, unit) => (unit ? `${text} (${unit})` : text);

export function listed(items, most = 6) {
  const shown = items.length > most ? [...items.slice(0, most), `${whole(items.length - most)} more`] : items;
  return new Intl.ListFormat("en-GB").format(shown);
}

const TERMS = ["pH", "CEC", "OC", "SOC", "TOC", "Klason"];

/** "organic carbon" for organic_carbon_g_kg in g/kg. */
export function propertyName({ property, unit }) {
  const ending = `_${(unit ?? "").replace("%", "pct").replace(/\W+/g, "_")}`.toLowerCase();
  const name = unit && property.toLowerCase().endsWith(ending) ? property.slice(0, -ending.length) : property;
  const spelt = (word) => TERMS.find((term) => term.toLowerCase() === word) ?? word;
  return name.split("_").map(spelt).join(" ");
}

export const propertyLabel = (row) => withUnit(propertyName(row), row.unit);
