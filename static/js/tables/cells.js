// The cells of a list's grid.

import { evidenceOf } from "../annotation/form.js";
import { around, find, findAll } from "../common/dom.js";
import { hasDispute, unfold } from "./folding.js";
import {
  addRow,
  bodyOf,
  heldBy,
  hold,
  isFolded,
  isLong,
  rowsOf,
  templateOf,
  textsIn,
} from "./grid.js";

/** @typedef {{ label: string, expects: string, isVerbatim: boolean }} Column */
/** @typedef {{ text: string, evidence?: string }} Value */

const CELLS = "textarea[data-expects], [role=radiogroup][data-control]";

/** A row's cells and the lists among them, as the grid shows them. @param {HTMLElement} row */
export const placesOf = (row) =>
  findAll(unfold(row), `${CELLS}, [data-list]`).filter((one) => one.closest("[data-row]") === row);

/** @param {Element} place */
const isList = (place) => place.hasAttribute("data-list");

/** A row's own cells, without those of a list inside it. @param {HTMLElement} row */
export const cellsOf = (row) => placesOf(row).filter((place) => !isList(place));

/** @param {Element} list */
const blankRowOf = (list) => find(templateOf(list).content, "tr");

/** Whether its items are plain values, and not rows or lists. @param {Element} list */
const isPlain = (list) => !find(list, ":scope > table > thead") && columnsOf(list).length === 1;

/** @param {Element} list @returns {Column[]} */
export const columnsOf = (list, partsOf = cellsOf) =>
  partsOf(blankRowOf(list)).map((cell) => ({
    label: cell.ariaLabel ?? cell.dataset.label ?? "",
    expects: cell.dataset.expects ?? (isList(cell) ? (isPlain(cell) ? "items" : "rows") : "option"),
    isVerbatim: "verbatim" in cell.dataset,
  }));

/** @param {Element} row */
export const isBlank = (row) =>
  isFolded(row)
    ? !textsIn(heldBy(row)).length
    : findAll(row, "textarea, :checked").every(
        (input) => !(/** @type {HTMLInputElement} */ (input).value.trim()),
      );

/** @param {Element} element */
export const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/** Text without case, accents or punctuation. @param {string} text */
export const bare = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** @param {Element} cell */
const optionsOf = (cell) => [...cell.querySelectorAll("input")];

/** @param {Element} cell */
export const textOf = (cell) =>
  cell instanceof HTMLTextAreaElement
    ? cell.value
    : (optionsOf(cell).find(({ checked }) => checked)?.value ?? "");

/** @param {Element} cell @param {string} text */
function optionFor(cell, text) {
  const options = optionsOf(cell);
  /** @param {HTMLInputElement} option */
  const names = (option) => [option.value, option.closest("label")?.textContent ?? ""];
  return (
    options.find(({ value }) => value === text) ??
    options.find((o) => names(o).some((name) => name.trim().toLowerCase() === text.toLowerCase()))
  );
}

/** A list takes each line of a text as an item. @param {string} text */
const itemsIn = (text) => text.split(/\s*\n\s*/);

/** The inputs that would hold a value, named from the place's own name. @param {HTMLElement} place @param {Value} value @returns {string[][]} */
function inputsFor(place, { text, evidence = "" }) {
  if (isList(place)) {
    const [cell] = cellsOf(blankRowOf(place));
    return itemsIn(text).flatMap((item, key) => [
      [".rows", `${key}`],
      ...inputsFor(cell, { text: item }).map(([name, value]) => [`-${key}${name}`, value]),
    ]);
  }
  if (!(place instanceof HTMLTextAreaElement)) return [["", optionFor(place, text)?.value ?? ""]];
  return [["", text], ...(evidence ? [[".evidence", evidence]] : [])];
}

/** @param {HTMLElement} cell @param {Value} value */
function put(cell, { text, evidence = "" }) {
  if (isList(cell)) {
    bodyOf(cell).replaceChildren();
    for (const item of itemsIn(text)) put(cellsOf(addRow(cell))[0], { text: item });
    return;
  }
  if (cell instanceof HTMLTextAreaElement) {
    cell.value = text;
    evidenceOf(cell).value = evidence;
    cell.parentElement?.removeAttribute("data-left-evidence");
    return;
  }
  const chosen = optionFor(cell, text);
  for (const option of optionsOf(cell)) option.checked = option === chosen;
}

/** The same for a folded row. @param {HTMLElement} row @param {HTMLElement[]} blanks @param {(Value | undefined)[]} line */
function putFolded(row, blanks, line) {
  let held = [...heldBy(row)];
  for (const [column, cell] of blanks.entries()) {
    const value = line[column];
    if (!value) continue;
    const whole = cell.dataset.control ?? cell.dataset.list ?? cell.id;
    const name = whole.slice(around(cell, "[data-row]")?.dataset.row?.length);
    const isOwn = new RegExp(`^${name}($|-|\\.evidence|\\.rows)`);
    held = held.filter(([key]) => !isOwn.test(key));
    for (const [rest, text] of inputsFor(cell, value)) held.push([name + rest, text]);
  }
  hold(row, new URLSearchParams(held));
}

/** The texts that are none of a place's options. @param {HTMLElement} place @param {string} text @returns {string[]} */
function refusedBy(place, text) {
  if (!text || place instanceof HTMLTextAreaElement) return [];
  if (!isList(place)) return optionFor(place, text) ? [] : [text];
  return itemsIn(text).flatMap((item) => refusedBy(cellsOf(blankRowOf(place))[0], item));
}

/**
 * Write values from a row downwards, adding rows as needed. A gap leaves its cell alone.
 * Returns the texts that were none of their cell's options.
 * @param {HTMLElement} list @param {number} start @param {(Value | undefined)[][]} values
 */
export function write(list, start, values, partsOf = cellsOf) {
  const [rows, blanks] = [rowsOf(list), partsOf(blankRowOf(list))];
  const written = [];
  for (const [offset, line] of values.entries()) {
    const row = rows[start + offset] ?? addRow(list, isLong(list, start + values.length));
    if (offset && isFolded(row) && !hasDispute(row)) {
      putFolded(row, blanks, line);
      continue;
    }
    for (const [column, cell] of partsOf(row).entries()) {
      const value = line[column];
      if (!value) continue;
      put(cell, value);
      written.push(isList(cell) ? cellsOf(rowsOf(cell)[0])[0] : cell);
    }
  }
  // One announcement saves the whole form, but a disputed cell must hear of its own edit.
  for (const [index, cell] of written.entries()) {
    if (!index || cell.closest("td > [data-picker]")) announce(cell);
  }
  return values.flatMap((line) =>
    blanks.flatMap((cell, column) => refusedBy(cell, line[column]?.text ?? "")),
  );
}
