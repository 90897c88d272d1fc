// Moving through a form made from a contract, and the controls' own behaviour.

import { onShortcut } from "./keys.js";

export const form = () => document.querySelector("[data-contract-form]");
export const isValueInput = (element) => element.matches?.("textarea[data-expects]");
export const evidenceOf = (input) => form().elements[`${input.name}.evidence`];

let current = null;

/** The input or group of options being worked on. It stays so while the document has the focus. */
export const currentStop = () => (current?.isConnected ? current : null);

const STOPS = "textarea[data-expects], [role=radiogroup], .mark-note";
const stops = () => [...form().querySelectorAll(STOPS)].filter((stop) => stop.checkVisibility());

export function focus(stop) {
  const radio = stop.querySelector(":checked") ?? stop.querySelector("input");
  (radio ?? stop).focus();
}

/** Go to the next stop that `wanted` accepts, or after the last one to the main button. */
export function moveOn(from, wanted = () => true) {
  const follows = (stop) => from.compareDocumentPosition(stop) === Node.DOCUMENT_POSITION_FOLLOWING;
  const next = stops().find((stop) => follows(stop) && wanted(stop));
  next ? focus(next) : finish();
}

export function focusFirst(wanted = () => true) {
  const fault = [...form().querySelectorAll(".feedback.wrong")].find((e) => e.checkVisibility());
  const place = fault?.closest("td, .field");
  const first = stops().find((stop) => (place ? place.contains(stop) : wanted(stop)));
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

function toggleMark(name) {
  for (let field = currentStop(); (field = field?.parentElement.closest("[data-field]")); ) {
    const mark = marksOf(field).find((input) => input.getAttribute("aria-keyshortcuts") === name);
    if (mark) return mark.click(), true;
  }
  return false;
}

function afterMark(mark) {
  const field = mark.closest("[data-field]");
  for (const other of marksOf(field)) other.checked &&= other === mark;
  if (!mark.checked) focus(stops().find((stop) => field.contains(stop)));
  else if (mark.value === "absent") moveOn(field);
  else field.querySelector(":scope > .mark-note").focus();
}

document.addEventListener("focusin", ({ target }) => {
  if (!form()?.contains(target)) return;
  const field = target.closest(".field");
  current = target.closest(STOPS) ?? field?.querySelector(STOPS) ?? current;
  for (const other of form().querySelectorAll(".field.current")) other.classList.remove("current");
  field?.classList.add("current");
});

document.addEventListener("input", ({ target }) => {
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

/** Number keys choose from the focused options, then `after(radio)` decides where to go. */
export function useNumberKeys(after) {
  onShortcut((name, { target }) => {
    const group = /^[1-9]$/.test(name) && target.closest("[data-numbered]");
    const radio = group && group.querySelectorAll("input")[name - 1];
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

onShortcut((name) => Boolean(form()) && toggleMark(name));
