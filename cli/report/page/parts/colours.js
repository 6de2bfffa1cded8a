// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat what they say.
export const BLUE = "#0072b2";
export const ORANGE = "#e69f00";
export const GREEN = "#009e73";
export const RED = "#d55e00";
const PURPLE = "#cc79a7";
const SKY = "#56b4e9";
export const INK = "#1f2328";
export const GREY = "#b4bbc3";

const SERIES_COLOURS = [BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INK];
const SERIES_SHAPES = ["circle", "triangle-up", "square", "diamond", "cross", "triangle-down"];
export const MOST_SERIES = 14;

/** A kind for each name: what a chart's legend lists. */
export function seriesKinds(names) {
  return names.map((name, i) => ({
    name,
    colour: SERIES_COLOURS[i % SERIES_COLOURS.length],
    shape: SERIES_SHAPES[i % SERIES_SHAPES.length],
    dash: i < SERIES_COLOURS.length ? [] : [5, 3],
  }));
}

/** From the best to the worst. */
export const VERDICTS = [
  {
    name: "ok",
    colour: BLUE,
    shape: "circle",
    glyph: "●",
    meaning: "Like the library. Use the value, with its interval.",
  },
  {
    name: "caution",
    colour: ORANGE,
    shape: "triangle-up",
    glyph: "▲",
    meaning: "Less certain. Read the reason before you use the value.",
  },
  {
    name: "outside",
    colour: RED,
    shape: "diamond",
    glyph: "◆",
    meaning: "Unlike the library. Send it to the wet laboratory.",
  },
  {
    name: "rescan",
    colour: INK,
    shape: "square",
    glyph: "■",
    meaning: "The scan is at fault. Scan it again.",
  },
];

export const verdictRank = (name) => VERDICTS.findIndex((verdict) => verdict.name === name);
