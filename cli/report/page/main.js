// Puts the page together: the command's own part, between what every page has.
import { checkPage } from "./kinds/check.js";
import { comparePage } from "./kinds/compare.js";
import { explorePage } from "./kinds/explore.js";
import { peaksPage } from "./kinds/peaks.js";
import { predictPage } from "./kinds/predict.js";
import { selectPage } from "./kinds/select.js";
import { trainPage } from "./kinds/train.js";
import { tunePage } from "./kinds/tune.js";
import { validatePage } from "./kinds/validate.js";
import { inputsOf, rowsOf } from "./parts/data.js";
import { aside, commandLine, element, section, warning } from "./parts/layout.js";
import { whole } from "./parts/words.js";

const PAGES = {
  check: ["Scan quality", checkPage],
  compare: ["Comparison of models", comparePage],
  explore: ["Sets of spectra", explorePage],
  peaks: ["Peaks of organic matter", peaksPage],
  predict: ["Predictions", predictPage],
  select: ["Samples for the wet laboratory", selectPage],
  train: ["A new model", trainPage],
  tune: ["Tuning", tunePage],
  validate: ["Validation", validatePage],
};
const MOST_INPUTS_SHOWN = 12;

function typedCommand(command) {
  const quoted = (word) => (/^[\w.,:=/@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const inputs = inputsOf().map(quoted);
  const rest = inputs.splice(MOST_INPUTS_SHOWN);
  const options = rowsOf("arguments")
    .filter((row) => row.option)
    .map(({ option, value }) => (value === null ? `--${option}` : `--${option} ${quoted(value)}`));
  return [
    "loamspec",
    command,
    ...inputs,
    ...(rest.length ? [`(and ${whole(rest.length)} more)`] : []),
    ...options,
  ].join(" ");
}

function runSection(command) {
  const notes = rowsOf("notes").map((row) => element("li", row.note));
  return section(
    "What was skipped, converted or chosen",
    null,
    notes.length ? element("ul.notes", notes) : aside("Nothing."),
    element("h3", "The command"),
    commandLine(typedCommand(command)),
  );
}

function showPage({ command, version, date, skipped }) {
  const [title, page] = PAGES[command];
  const [opening, ...sections] = page();
  const unread = `${whole(skipped)} ${skipped === 1 ? "file or scan" : "files or scans"} could not be read.`;
  document.title = `${title}, ${date}`;
  document
    .querySelector("main")
    .append(
      element("div.masthead", element("strong", title), element("span", `loamspec ${version} · ${date}`)),
      element("header", opening, skipped > 0 && warning(`${unread} The last section says which, and why.`)),
      element("div", sections, runSection(command)),
    );
}

showPage(rowsOf("run")[0]);
