// Show the next document's text while an answer is on its way. The page takes no input until the
// server has replied. The server's side of this is annotate/domain/annotation/look_ahead.py.

import { find, findAll } from "../common/dom.js";
import { finish, form } from "./form.js";

// Any later, and the queue may have moved.
const FRESH_MS = 30_000;

/** @type {{ pane: HTMLElement, until: number } | null} */
let expected = null;
/** @type {{ pane: HTMLElement, ownHeading: string } | null} */
let shown = null;

const bench = () => find(document, "#workbench");
const heading = () => find(bench(), "h1 bdi");

/** @param {HTMLElement} pane */
function show(pane) {
  shown = { pane, ownHeading: heading().textContent };
  // After the document in hand, which is then still the one that every other script finds.
  find(bench(), ".text-pane").after(pane);
  heading().textContent = pane.dataset.heading ?? "";
  bench().inert = true;
}

/** Whether another document has come than the one that was shown. */
export const wasMistaken = () =>
  shown !== null && shown.pane.dataset.heading !== heading().textContent;

/** Keys and clicks that were meant for that one must reach no field and no button of this one. */
export function focusDocument() {
  finish();
  const sides = findAll(bench(), ".text-pane [role=region]");
  sides.find((side) => side.checkVisibility())?.focus();
}

// The server sends a text only for a form that it would accept, so it holds until the next edit.
document.addEventListener("readings:shown", (event) => {
  const pane = /** @type {CustomEvent<Document>} */ (event).detail.getElementById("ahead");
  expected = pane && { pane, until: Date.now() + FRESH_MS };
});
document.addEventListener("input", ({ target }) => {
  if (form()?.contains(target)) expected = null;
});
document.addEventListener("htmx:afterSwap", () => {
  expected = null;
});

document.addEventListener("htmx:beforeSend", ({ target }) => {
  if (target === form() && expected && Date.now() < expected.until) show(expected.pane);
  expected = null;
});

// This follows a swap, and also every way in which a request can end without one.
document.addEventListener("htmx:afterRequest", () => {
  if (shown?.pane.isConnected) {
    shown.pane.remove();
    heading().textContent = shown.ownHeading;
    bench().inert = false;
    focusDocument();
  }
  shown = null;
});

// Shortcuts would reach even what is inert.
addEventListener("keydown", (event) => bench().inert && event.stopImmediatePropagation(), true);
