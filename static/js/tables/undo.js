// Say what was just done to a list, and offer to take it back.

import { focus } from "../annotation/form.js";
import { inputsOf, restore } from "../annotation/inputs.js";
import { around, find, findAll } from "../common/dom.js";
import { announce, cellsOf } from "./cells.js";
import { addRow, bodyOf, rowsOf } from "./grid.js";

/** @typedef {{ list: HTMLElement, note: string, revert: () => void, outlastsEdits?: boolean }} Step */

/** @type {Step[]} */
let steps = [];
let isChanging = false;
// After typing, Control and Z belongs to the text.
let wasEdited = false;

/** One of the messages that the page has translated. @param {string} name */
export const message = (name, /** @type {Record<string, string | number>} */ values = {}) =>
  (find(document, "#table-messages").dataset[name] ?? "").replace(
    /\{(\w+)\}/g,
    (_whole, key) => `${values[key]}`,
  );

/** @param {Element} list @param {string} note */
export function say(list, note, canUndo = false) {
  find(list, ":scope > .list-foot").classList.toggle("has-note", Boolean(note));
  find(list, ":scope > .list-foot output").textContent = note;
  find(list, ":scope > .list-foot [data-undo]").hidden = !canUndo;
}

function show() {
  const last = steps.at(-1);
  for (const output of findAll(document, ".list-foot output:not(:empty)")) {
    const list = output.closest("[data-list]");
    if (list && list !== last?.list) say(list, "");
  }
  if (last) say(last.list, last.note, true);
}

/** A way back to the list as it is now. @param {HTMLElement} list */
export function snapshot(list) {
  const [rows, inputs] = [rowsOf(list), inputsOf(bodyOf(list))];
  return () => {
    bodyOf(list).replaceChildren(...rows);
    restore(bodyOf(list), inputs);
  };
}

/** `change` edits the list, and returns how to take that back. @param {() => Step} change */
export function undoable(change) {
  isChanging = true;
  steps.push(change());
  isChanging = wasEdited = false;
  show();
}

function undo() {
  const step = steps.pop();
  if (!step) return;
  const [before, focused] = [rowsOf(step.list), document.activeElement];
  step.revert();
  const rows = rowsOf(step.list);
  const row = rows.find((row) => !before.includes(row)) ?? rows.at(-1) ?? addRow(step.list);
  const stays = rows.length <= before.length && focused && bodyOf(step.list).contains(focused);
  const cell = stays ? focused : cellsOf(row)[0];
  if (cell) focus(cell);
  isChanging = true;
  announce(step.list);
  isChanging = false;
  show();
}

document.addEventListener("input", ({ target }) => {
  if (isChanging || !around(target, "[data-contract-form]")) return;
  wasEdited = true;
  steps = steps.filter(({ outlastsEdits }) => outlastsEdits);
  show();
});

document.addEventListener("keydown", (event) => {
  const isUndo = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey);
  if (!isUndo || event.shiftKey || wasEdited || !steps.length) return;
  if (around(event.target, "dialog, [data-find]") || "capturing" in document.body.dataset) return;
  event.preventDefault();
  undo();
});

document.addEventListener("click", (event) => {
  // The second click of a double click would take back the step before.
  if (around(event.target, "[data-undo]") && event.detail < 2) undo();
});

document.addEventListener("htmx:afterSwap", () => {
  steps = steps.filter(({ list }) => list.isConnected);
});
