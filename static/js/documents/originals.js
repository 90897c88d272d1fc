// The original pages beside the text: zoom, drag, and keep both sides on the same page.

import { viewer } from "./viewer.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4, 6];
const SIDES = "cotejo:sides";
let zoom = 1;
// Only the side that the person is on moves the other, or they would chase each other.
let leader = "[data-document]";

const original = () => document.querySelector("[data-original]");

function show() {
  if (!original()) return;
  const sides = localStorage.getItem(SIDES) ?? (matchMedia("(max-width: 40rem)").matches ? "text" : "both");
  document.querySelector("[data-beside]").dataset.beside = sides;
  document.querySelector("[data-sides]").value = sides;
  document.querySelector('[data-zoom="fit"]').textContent = `${Math.round(100 * zoom)}%`;
  original().style.setProperty("--zoom", zoom);
}

/** What is under the pointer, or else in the middle of the view, stays where it is. */
function zoomTo(wanted, pointer) {
  const view = original().getBoundingClientRect();
  const [x, y] = [pointer?.x ?? view.x + view.width / 2, pointer?.y ?? view.y + view.height / 2];
  const before = original().firstElementChild.getBoundingClientRect();
  zoom = Math.min(ZOOMS.at(-1), Math.max(ZOOMS[0], wanted));
  show();
  const after = original().firstElementChild.getBoundingClientRect();
  original().scrollBy(
    after.x + ((x - before.x) * after.width) / before.width - x,
    after.y + ((y - before.y) * after.height) / before.height - y,
  );
}

function pagesOf(side) {
  return [...side.querySelectorAll("img, [data-page]")];
}

function pageInView(side) {
  const view = side.getBoundingClientRect();
  const pages = pagesOf(side);
  const isAtEnd = side.scrollTop > 0 && side.scrollTop + side.clientHeight >= side.scrollHeight - 1;
  const line = isAtEnd ? view.bottom : view.top + Math.min(40, side.scrollTop + 1);
  return Math.max(0, pages.findLastIndex((page) => page.getBoundingClientRect().top <= line));
}

function turnTo(side, index) {
  const page = pagesOf(side)[index];
  if (page) side.scrollTop += page.getBoundingClientRect().top - side.getBoundingClientRect().top;
}

const inOriginal = (type, handle, options) =>
  document.addEventListener(type, (event) => event.target.closest?.("[data-original]") && handle(event), options);

document.addEventListener("click", ({ target }) => {
  const step = target.closest("[data-zoom]")?.dataset.zoom;
  if (step === "in") zoomTo(ZOOMS.find((next) => next > zoom) ?? zoom);
  if (step === "out") zoomTo(ZOOMS.findLast((next) => next < zoom) ?? zoom);
  if (step === "fit") zoomTo(1);
});
inOriginal("dblclick", (event) => zoomTo(zoom > 1 ? 1 : 2, event));

// A pinch on a touchpad arrives as Ctrl and the wheel.
function onWheel(event) {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo(zoom * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event);
}

// Looking closer must not take the cursor out of the field that is being filled.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest?.("[data-zoom], [data-original] img")) event.preventDefault();
});
inOriginal("pointerdown", (event) => {
  if (event.pointerType === "mouse" && event.target.matches("img")) event.target.setPointerCapture(event.pointerId);
});
inOriginal("pointermove", (event) => {
  if (event.pointerType !== "mouse" || !event.target.hasPointerCapture(event.pointerId)) return;
  original().scrollBy(-event.movementX, -event.movementY);
});

for (const type of ["pointerdown", "wheel", "keydown", "input"]) {
  const note = ({ target }) => (leader = target.closest?.("[data-original]") ? "[data-original]" : "[data-document]");
  document.addEventListener(type, note, { capture: true, passive: true });
}
document.addEventListener(
  "scroll",
  ({ target }) => {
    if (!original() || !target.matches?.(leader)) return;
    const other = target === original() ? viewer().element : original();
    const index = pageInView(target);
    if (index !== pageInView(other)) turnTo(other, index);
  },
  true,
);

document.addEventListener("input", ({ target }) => {
  if (!original()) return;
  if (target.matches("[data-page-picker]")) turnTo(original(), target.value - 1);
  if (target.matches("[data-sides]")) {
    localStorage.setItem(SIDES, target.value);
    show();
  }
});

function start() {
  if (!original()) return;
  original().addEventListener("wheel", onWheel, { passive: false });
  // The type shrinks, within reason, until the longest line fits.
  const columns = viewer().text.split(/[\n\f]/).reduce((most, line) => Math.max(most, line.length), 1);
  viewer().element.style.setProperty("--columns", columns);
  show();
}
document.addEventListener("htmx:afterSwap", start);
start();
