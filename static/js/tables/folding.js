// A browser takes seconds over thousands of inputs, so a long table has cells only in the rows near
// the view. The server's side of this is annotate/forms/annotation/folding.py.

import { distribute, inputsOf, restore } from "../annotation/inputs.js";
import { around, find, findAll } from "../common/dom.js";
import { hold, isFolded, isLong, newRow, rowsOf } from "./grid.js";

const UNDECIDED = "[data-to-decide]:not(:has(:checked))";

/** What last had the focus in the form is still being worked on. @type {Element | null} */
let inHand = null;

/** @param {Element} row */
const listOf = (row) => /** @type {HTMLElement} */ (row.closest("[data-list]"));

/** @param {HTMLElement} row */
const keyOf = (row) => `${row.dataset.row?.split("-").at(-1)}`;

/** @param {Element} row @param {"cells" | "readings"} what */
const kept = (row, what) =>
  /** @type {HTMLTemplateElement | null} */ (find(row, `template[data-${what}]`))?.content;

/** @param {Element} row */
export const hasDispute = (row) => Boolean(kept(row, "cells")?.querySelector("[data-picker]"));

/** Give a row its cells, if it is folded. @param {HTMLElement} row */
export function unfold(row) {
  if (!isFolded(row)) return row;
  const [inputs, readings] = [inputsOf(row), kept(row, "readings")];
  const own = /** @type {HTMLElement[]} */ ([...(kept(row, "cells")?.children ?? [])]);
  const cells = [...newRow(listOf(row), keyOf(row)).children];
  for (const cell of own) cells[Number(cell.dataset.column)] = cell;
  for (const name of ["data-folded", "data-to-decide", "data-wrong", "style"]) {
    row.removeAttribute(name);
  }
  row.replaceChildren(...cells);
  restore(row, inputs);
  row.dispatchEvent(new CustomEvent("row:unfolded", { bubbles: true, detail: readings }));
  return row;
}

/** @param {HTMLElement} row @param {number} height */
function fold(row, height) {
  const [inputs, cells] = [inputsOf(row), findAll(row, ":scope > td")];
  row.toggleAttribute("data-to-decide", Boolean(find(row, UNDECIDED)));
  row.replaceChildren(...newRow(listOf(row), keyOf(row), true).children);
  for (const [column, cell] of cells.entries()) cell.dataset.column = `${column}`;
  kept(row, "cells")?.append(...cells);
  row.dataset.folded = "";
  row.style.height = `${height}px`;
  distribute([row], inputs);
}

/** A list inside a row may have a step to take back, which needs it in place. @param {HTMLElement} row */
const mayFold = (row) =>
  row.isConnected && !isFolded(row) && !row.contains(inHand) && !find(row, "[data-list]");

/** Rows change height, which must not move the cell in hand while it is in view. @param {() => void} change */
function holdingStill(change) {
  const before = inHand?.getBoundingClientRect();
  change();
  if (!inHand?.isConnected || !before || before.bottom <= 0 || before.top >= innerHeight) return;
  inHand.closest("form")?.scrollBy(0, inHand.getBoundingClientRect().top - before.top);
}

/** @param {IntersectionObserverEntry} entry */
function follow({ target, isIntersecting, boundingClientRect: { height } }) {
  const row = /** @type {HTMLElement} */ (target);
  if (isIntersecting && row.isConnected) unfold(row);
  else if (height && mayFold(row)) fold(row, height);
}

const view = new IntersectionObserver(
  (entries) => holdingStill(() => entries.forEach(follow)),
  /** @type {IntersectionObserverInit} */ ({ scrollMargin: "50%" }),
);

const watched = new WeakSet();

/** @param {HTMLElement} list */
function watch(list) {
  const rows = rowsOf(list);
  const fresh = rows.filter((row) => !watched.has(row));
  if (!fresh.length || !(isLong(list, rows.length) || fresh.some(isFolded))) return;
  for (const row of fresh) {
    if (isFolded(row)) hold(row);
    watched.add(row);
    view.observe(row);
  }
}

function watchAll() {
  for (const list of findAll(document, "[data-long-past]")) watch(list);
}

new MutationObserver(watchAll).observe(document.body, { childList: true, subtree: true });
watchAll();

document.addEventListener("focusin", ({ target }) => {
  inHand = around(target, "[data-contract-form] *") ?? inHand;
});

// Or htmx would send an event from each element of the rows that it replaces.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { shouldSwap, target } = /** @type {CustomEvent} */ (event).detail;
  if (shouldSwap) for (const list of findAll(target, "[data-long-past]")) list.remove();
});
