// Moving through a form made from a contract, and the controls' own behaviour.

import { onShortcut } from "../common/keys.js";
import { unfold } from "../tables/folding.js";
import { isFolded } from "../tables/grid.js";

/** @returns {any} */
export const form = () => document.querySelector("[data-contract-form]");
export const isValueInput = (element) => element.matches?.("textarea[data-expects]");
export const evidenceOf = (input) => input.nextElementSibling;

let current = null;

/** The input or group of options being worked on. It stays so while the document has the focus. */
/** @returns {any} */
export const currentStop = () => (current?.isConnected ? current : null);

const STOPS = "textarea[data-expects], [role=radiogroup], .mark-note";

/** The first element in view that `wanted` accepts. A folded row that it accepts is looked into. */
function firstShown(selector, wanted = () => true) {
  const found = [...form().querySelectorAll(selector)].find((each) => wanted(each) && each.checkVisibility());
  if (!found || !isFolded(found)) return found;
  unfold(found);
  return firstShown(selector, wanted);
}

const firstStop = (wanted) => firstShown(`${STOPS}, [data-folded]`, wanted);

export function focus(stop) {
  if (isFolded(stop)) return focus(unfold(stop).querySelector("[data-to-decide]") ?? stop.querySelector(STOPS));
  const radio = stop.querySelector(":checked") ?? stop.querySelector("input");
  (radio ?? stop).focus();
}

/** Go to the next stop that `wanted` accepts, or after the last one to the main button. */
export function moveOn(from, wanted = () => true) {
  const follows = (stop) => from.compareDocumentPosition(stop) === Node.DOCUMENT_POSITION_FOLLOWING;
  const next = firstStop((stop) => follows(stop) && wanted(stop));
  next ? focus(next) : finish();
}

export function focusFirst(wanted = () => true) {
  const fault = firstShown(".feedback.wrong, [data-wrong]");
  const place = fault?.closest("td, .field");
  const isThere = (stop) => Boolean(place?.contains(stop));
  const first = firstStop((stop) => (!place || isThere(stop)) && wanted(stop)) ?? firstStop(isThere);
  first ? focus(first) : finish();
}

export function finish() {
  // With no current field, a stray click in the document overwrites nothing.
  current = null;
  form().querySelector(".field.current")?.classList.remove("current");
  document.querySelector("[data-submit]").focus();
}

export function setValue(input, text, evidence) {
  input.value = text;
  if (evidence !== undefined) evidenceOf(input).value = evidence;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

const marksOf = (field) => [...field.querySelectorAll(":scope > .field-head input")];

/** There, the key for absent means the cell, not everything that has been typed around it. */
export function isInFilledList(name) {
  const list = name === "Alt+A" && currentStop()?.closest("[data-list]");
  return Boolean(list) && [...list.querySelectorAll("textarea, :checked, [name$='.folded']")].some(({ value }) => value.trim());
}

function toggleMark(name) {
  for (let field = currentStop(); (field = field?.parentElement.closest("[data-field]")); ) {
    const mark = marksOf(field).find((input) => input.getAttribute("aria-keyshortcuts") === name);
    if (mark) return mark.click(), true;
    // Absent never reaches past the part in hand, to take its neighbours with it.
    if (name === "Alt+A") return true;
  }
  return false;
}

function afterMark(mark) {
  const field = mark.closest("[data-field]");
  for (const other of marksOf(field)) other.checked &&= other === mark;
  if (!mark.checked) focus(firstStop((stop) => field.contains(stop)));
  else if (mark.value === "absent") moveOn(field);
  else field.querySelector(":scope > .mark-note").focus();
}

function noteFocus({ target }) {
  if (!form()?.contains(target)) return;
  if (target.matches("[data-folded] > td")) return focus(target.parentElement);
  const field = target.closest(".field");
  current = target.closest(STOPS) ?? field?.querySelector(STOPS) ?? current;
  for (const other of form().querySelectorAll(".field.current")) other.classList.remove("current");
  field?.classList.add("current");
}
document.addEventListener("focusin", noteFocus);
noteFocus({ target: document.activeElement });

document.addEventListener("input", ({ target }) => {
  if (!form()?.contains(target)) return;
  // Failed checks are confirmed for the values that were shown, so an edit takes the offer back.
  document.querySelector("[data-asks]")?.removeAttribute("data-asks");
  form().elements.confirmed.value = "";
  if (target.matches(".mark input")) return afterMark(target);
  // Giving a value takes back "absent" and the other marks, here and in the fields around it.
  if (!target.closest("[data-control]")) return;
  for (let field = target; (field = field.parentElement.closest("[data-field]")); ) {
    for (const mark of marksOf(field)) mark.checked = false;
  }
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset?.reading) return;
  const input = form().elements[target.dataset.reading];
  setValue(input, target.textContent);
  input.focus();
});

/** A number key or a click chooses an option, then `after(radio, group)` decides where to go. */
export function useOptions(after) {
  document.addEventListener("click", (event) => {
    // Arrow keys also send a click, with no pointer behind it, and must stay in their group.
    const label = event.detail && event.target.closest("[data-numbered] label");
    const radio = label && label.querySelector("input");
    if (radio && event.target === radio) setTimeout(() => after(radio, label.closest("[data-numbered]")));
  });
  onShortcut((name, { target }) => {
    const group = /^\d$/.test(name) && target.closest("[data-numbered]");
    const radios = group ? [...group.querySelectorAll("input")] : [];
    const radio = group?.dataset?.numbered ? radios.find(({ value }) => value === name) : radios[name - 1];
    if (!radio) return false;
    radio.click();
    radio.focus();
    after(radio, group);
    return true;
  });
}

/** Enter leaves a stop, except in raw JSON, and `after(stop)` decides where to go. */
export function useEnter(after) {
  onShortcut((name, { target }) => {
    const stop = name === "Enter" && target.closest(STOPS);
    if (!stop || stop.dataset.expects === "json") return false;
    after(stop);
    return true;
  });
}

onShortcut((name) => Boolean(form()) && !isInFilledList(name) && toggleMark(name));

// Coming back from a search of the document returns to the field in hand.
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target.matches("[data-find]") && currentStop()) setTimeout(focus, 0, currentStop());
});
