// A table that sorts, filters and shows a screenful at a time, so that its length costs nothing.
import { button, element } from "./layout.js";
import { formatFor, whole } from "./words.js";

const MOST_PRINTED = 10000;
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

// A column is {title, key} and may have `show(value, row)` for its cells, `rank(row)` to sort by, and `style`.
function settleColumn(column, rows) {
  const values = rows.map((row) => row[column.key]);
  const numeric = values.some((value) => typeof value === "number");
  return {
    style: numeric ? "number" : "name",
    show: numeric ? formatFor(values) : (value) => value,
    rank: (row) => row[column.key],
    ...column,
  };
}

/** Missing values come last, whichever the direction. */
function sortedRows(rows, rank, direction) {
  const compare = ([a], [b]) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return direction * (typeof a === "number" ? a - b : naturalOrder(a, b));
  };
  return rows
    .map((row) => [rank(row), row])
    .sort(compare)
    .map(([, row]) => row);
}

class TableView {
  constructor(rows, columns, detail, pageRows) {
    this.pageRows = pageRows;
    this.detail = detail;
    this.rows = this.ordered = this.matching = rows;
    this.columns = columns;
    this.first = 0;
    this.body = element("tbody");
    this.place = element("span");
    // Chromium repeats a table's head on each sheet of paper, but not the buttons in it.
    this.headers = columns.map(({ style, title }, index) =>
      element(
        `th.${style}`,
        button("button.sorter.screen-only", title, () => this.sortBy(index)),
        element("span.print-only", title),
      ),
    );
    this.back = button("button.screen-only", "‹ Previous", () => this.show(this.first - pageRows));
    this.forward = button("button.screen-only", "Next ›", () => this.show(this.first + pageRows));
    this.search = element("input.screen-only");
    Object.assign(this.search, { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows" });
    this.search.oninput = () => this.filter();
    this.show(0);
  }

  sortBy(index) {
    const rising = this.headers[index].ariaSort !== "ascending";
    for (const header of this.headers) header.ariaSort = null;
    this.headers[index].ariaSort = rising ? "ascending" : "descending";
    this.ordered = sortedRows(this.rows, this.columns[index].rank, rising ? 1 : -1);
    this.filter();
  }

  filter() {
    const wanted = this.search.value.trim().toLowerCase();
    const holds = (cell) => typeof cell === "string" && cell.toLowerCase().includes(wanted);
    const matches = (row) => holds(row[this.detail]) || this.columns.some(({ key }) => holds(row[key]));
    this.matching = wanted ? this.ordered.filter(matches) : this.ordered;
    this.show(0);
  }

  linesOf(row) {
    const cells = this.columns.map(({ style, show, key }) => element(`td.${style}`, show(row[key], row)));
    if (!row[this.detail]) return [element("tr", cells)];
    const detail = Object.assign(element("td.prose", row[this.detail]), { colSpan: cells.length - 1 });
    return [element("tr.detailed", cells), element("tr.detail", element("td"), detail)];
  }

  show(first, count = this.pageRows) {
    const total = this.matching.length;
    const end = Math.min(first + count, total);
    this.first = first;
    this.body.replaceChildren();
    for (const row of this.matching.slice(first, end)) this.body.append(...this.linesOf(row));
    this.back.disabled = first === 0;
    this.forward.disabled = end === total;
    const range = total ? `Rows ${whole(first + 1)} to ${whole(end)} of ${whole(total)}` : "No rows";
    this.place.textContent = total < this.rows.length ? `${range} with “${this.search.value}”` : range;
  }
}

/**
 * Columns without any value are left out. On paper a table ends after two screenfuls, unless it is `printedWhole`.
 * `detail` is the key of a long text, which gets a line of its own under its row.
 */
export function table(rows, columns, { printedWhole = false, detail, pageRows = 25 } = {}) {
  if (!rows.length) return null;
  const used = columns.filter((column) => rows.some((row) => row[column.key] != null));
  const view = new TableView(
    rows,
    used.map((column) => settleColumn(column, rows)),
    detail,
    pageRows,
  );
  addEventListener("beforeprint", () => view.show(0, printedWhole ? MOST_PRINTED : 2 * pageRows));
  addEventListener("afterprint", () => view.show(0));
  const pager = element("span.pager", view.back, view.place, view.forward);
  return element(
    "div",
    rows.length > pageRows && element("div.controls", view.search, pager),
    element("div.scroller", element("table", element("thead", element("tr", view.headers)), view.body)),
  );
}
