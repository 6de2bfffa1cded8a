// The page's building blocks. Strings only ever become text nodes, so no data can become markup.
import { capital, whole } from "./words.js";

const present = (children) => children.flat(Number.POSITIVE_INFINITY).filter(Boolean);

/** `element("p.aside", ...)`. Children may be nested in lists, and empty ones are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  for (const child of present(children)) made.append(child);
  return made;
}

export function button(selector, text, onclick) {
  return Object.assign(element(selector, text), { type: "button", onclick });
}

export const conclusion = (headline, ...lead) => [element("h1", headline), element("p.lead", lead)];
export const aside = (...text) => element("p.aside", text);
export const warning = (...text) => element("p.warning", text);
export const commandLine = (text) =>
  element(
    "code.command",
    text.split(/( )/).map((word) => (word === " " ? word : element("span", word))),
  );
export const chartGrid = (...charts) => present(charts).length > 0 && element("div.charts", charts);

/** A list without spaces, such as a chain of steps, that may break after its commas. */
export const breakable = (text) => text.split(/(?<=,)/).map((part) => [part, element("wbr")]);

/** Nothing, if it has no content. */
export function section(title, explanation, ...content) {
  if (!present(content).length) return null;
  return element("section", element("h2", title), explanation && aside(explanation), content);
}

export function facts(pairs) {
  return element(
    "dl.facts",
    pairs.map(([term, value]) => [element("dt", capital(term)), element("dd", value)]),
  );
}

function coloured(node, colour) {
  node.style.setProperty("--colour", colour);
  return node;
}

// A kind, such as a verdict, has a name, a meaning, a colour and a glyph that tells it apart without colour.
export const glyphOf = (kind) => coloured(element("span.glyph", kind.glyph), kind.colour);
export const labelOf = (kind) => element("span.label", glyphOf(kind), kind.name);

export function tiles(kinds, countOf) {
  const tile = (kind) => {
    const count = countOf(kind);
    const parts = [element("span.count", whole(count)), labelOf(kind), aside(kind.meaning)];
    return coloured(element(count ? "div.tile" : "div.tile.empty", parts), kind.colour);
  };
  return element("div.tiles", kinds.map(tile));
}

/** Shows `draw(choice)` for the choice made in a list. */
export function chooser(label, choices, draw, nameOf = String) {
  if (!choices.length) return null;
  const list = element(
    "select",
    choices.map((choice) => element("option", nameOf(choice))),
  );
  const shown = element("div", draw(choices[0]));
  list.onchange = () => shown.replaceChildren(element("div", draw(choices[list.selectedIndex])));
  const choice = choices.length > 1 ? list : element("strong", nameOf(choices[0]));
  return element("div.wide", element("div.controls", element("label", `${label} `, choice)), shown);
}
