// The tables that the program put in the page, and ways to arrange their rows.
const storedTables = JSON.parse(document.getElementById("tables").textContent);
const readTables = new Map();

/** A table's rows as objects, with null for a missing cell; none if the page lacks the table. */
export function rowsOf(name) {
  if (!readTables.has(name)) {
    const columns = storedTables[name] ?? [];
    const rows = (columns[0]?.cells ?? []).map(() => ({}));
    for (const { name: column, cells, texts } of columns) {
      cells.forEach((cell, i) => {
        rows[i][column] = texts && cell !== null ? texts[cell] : cell;
      });
    }
    readTables.set(name, rows);
  }
  return readTables.get(name);
}

export const columnsOf = (name) => (storedTables[name] ?? []).map((column) => column.name);

/** A Map from each value of a column, in order of appearance, to its rows. */
export function groupBy(rows, column) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[column])) groups.set(row[column], []);
    groups.get(row[column]).push(row);
  }
  return groups;
}

export const distinct = (values) => [...new Set(values)].filter((value) => value != null);
export const indexBy = (rows, column) => new Map(rows.map((row) => [row[column], row]));
export const rowsWhere = (rows, column, value) => rows.filter((row) => row[column] === value);

/** The value last given to an option of the command. */
export const optionOf = (name) => rowsOf("arguments").findLast((row) => row.option === name)?.value;
export const inputsOf = () => rowsOf("arguments").flatMap((row) => (row.option ? [] : [row.value]));

/** How many of a long table's samples the page holds, as {shown, total}, unless that is all. */
export const thinningOf = (name) => rowsOf("thinned").find((row) => row.table === name);

/** One of the facts that `info` gives about the model. */
export const modelFact = (item) => rowsOf("model/model").find((row) => row.item === item)?.value;

/** The share of values that an interval should hold. */
export const intervalLevel = () => Number(optionOf("level") ?? modelFact("level") ?? 0.9);
