// Paste rows from a spreadsheet.

import { around } from "../common/dom.js";
import { bare, columnsOf, placesOf, write } from "./cells.js";
import { rowsOf } from "./grid.js";
import { likeness, nameFields } from "./headings.js";
import { MAX_CELLS, maxRows, tooMany } from "./limit.js";
import { message, say, snapshot, undoable } from "./undo.js";

/** @import { Column } from "./cells.js" */

// Spreadsheets quote a cell that has a line break. In other cells, a quote is an inch or a ditto.
const CELL = /(?:"(?=[^\t]*?(?:\n|""))((?:[^"\t]|"")*)"(?=[\t\n])|([^\t\n]*))([\t\n])/gy;

/** @param {string} text */
function parse(text) {
  /** @type {string[][]} */
  const rows = [[]];
  for (const [whole, quoted, plain, end] of `${text.replace(/\r\n?/g, "\n")}\n`.matchAll(CELL)) {
    const cell = /[\n"]/.test(quoted ?? "") ? quoted.replaceAll('""', '"') : plain;
    rows[rows.length - 1].push((cell ?? whole).trim());
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, rows.findLastIndex((row) => row.some(Boolean)) + 1);
}

/**
 * The grid's column for each pasted one, if the first row names them.
 * @param {string[][]} rows @param {Column[]} columns
 */
function byHeadings([first, second], columns) {
  const labels = columns.map(({ label }) => bare(label));
  // One cell that is only like a label is likelier to be a value.
  const mayBeAlike = nameFields(first, columns);
  const exact = first.map((text) => (bare(text) ? labels.indexOf(bare(text)) : -1));
  const alike = (/** @type {string} */ text) =>
    columns.findIndex(({ label }, at) => !exact.includes(at) && likeness(text, label) > 0);
  const found = exact.map((column, at) => (column < 0 && mayBeAlike ? alike(first[at]) : column));
  const named = found.filter((column) => column >= 0);
  const cells = columns.filter(({ expects }) => expects !== "items" && expects !== "rows");
  const isEnough = named.length >= Math.min(first.length, cells.length);
  return second && isEnough && new Set(named).size === named.length ? found : null;
}

/** @param {HTMLElement} list @param {HTMLElement} cell @param {string[][]} pasted */
function paste(list, cell, pasted) {
  const row = /** @type {HTMLElement} */ (cell.closest("[data-row]"));
  const [start, left] = [rowsOf(list).indexOf(row), placesOf(row).indexOf(cell)];
  const columns = columnsOf(list, placesOf);
  const named = byHeadings(pasted, columns);
  const rows = pasted.slice(named ? 1 : 0);
  if (start + rows.length > maxRows(list)) return say(list, tooMany(list));
  // No cell of a spreadsheet holds a table.
  const source = columns.map(({ expects }, index) =>
    expects === "rows" ? -1 : (named?.indexOf(index) ?? index - left),
  );
  const unplaced = new Set(
    rows.flatMap((cells) => cells.flatMap((text, at) => (text && !source.includes(at) ? at : []))),
  );
  const values = rows.map((cells) =>
    source.map((at) => (at >= 0 && at < cells.length ? { text: cells[at] } : undefined)),
  );
  undoable(() => {
    const revert = snapshot(list);
    const refused = [...new Set(write(list, start, values, placesOf))];
    const notes = [message("pasted", { count: rows.length })];
    if (unplaced.size) notes.push(message("unplaced", { count: unplaced.size }));
    if (refused.length) notes.push(message("refused", { values: refused.slice(0, 5).join(", ") }));
    return { list, revert, note: notes.join(" ") };
  });
}

document.addEventListener("paste", (event) => {
  const cell = around(document.activeElement, "textarea, [role=radiogroup][data-control]");
  const list = around(cell, "[data-list]");
  if (!cell || !list || !event.clipboardData || cell.matches("[readonly]")) return;
  const text = event.clipboardData.getData("text/plain");
  const isFromSheet = /<table|data-sheets-/i.test(event.clipboardData.getData("text/html"));
  // Lines from anywhere else are one value, where a value can have lines.
  const takesLines = cell.dataset.expects === "text" && columnsOf(list).length > 1;
  const hasCells = text.includes("\t") || (!takesLines && text.trim().includes("\n"));
  if (!isFromSheet && (!hasCells || cell.dataset.expects === "json")) return;
  event.preventDefault();
  if (text.split(/[\t\n]/, 10 * MAX_CELLS).length === 10 * MAX_CELLS) {
    return say(list, tooMany(list));
  }
  const rows = parse(text);
  const isOneValue = rows.length === 1 && rows[0].length === 1;
  // As typing, so that it lands at the caret and the browser can undo it.
  if (isOneValue && cell.matches("textarea")) document.execCommand("insertText", false, rows[0][0]);
  else if (rows.length) paste(list, cell, rows);
});
