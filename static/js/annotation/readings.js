// Show how the server read each input: its echo, its objection, and any failed checks.

import { isBlank } from "../tables/cells.js";
import { showEvidence } from "./evidence.js";
import { form } from "./form.js";

let latest = null;
let beingTyped = null;

export function showReadings(html) {
  latest = new DOMParser().parseFromString(html, "text/html");
  const [checks, fresh] = [document, latest].map((page) => page.getElementById("checks"));
  // The request to confirm stays until something is edited.
  if (!document.querySelector("[data-asks]") && checks.innerHTML !== fresh.innerHTML) {
    checks.innerHTML = fresh.innerHTML;
  }
  apply();
  showEvidence();
  document.dispatchEvent(new CustomEvent("readings:shown", { detail: latest }));
}

const placeOf = (feedback) => feedback.closest("td, .field");

/** "Give a value" comes only from a submit, and holds until its place is touched or pasted into. */
function isHeld(feedback) {
  const place = placeOf(feedback);
  return feedback.hasAttribute("data-held") && (!place.matches("td") || isBlank(place));
}

function apply(readings = latest, root = form()) {
  if (!readings || !root) return;
  for (const { id, parentElement } of root.querySelectorAll("textarea[data-expects]")) {
    parentElement.toggleAttribute("data-left-evidence", Boolean(readings.getElementById(`${id}-left-evidence`)));
  }
  for (const shown of root.querySelectorAll(".feedback[id]")) {
    const input = document.getElementById(shown.id.replace(/-feedback$/, ""));
    const fresh = readings.getElementById(shown.id);
    const isWrong = Boolean(fresh?.matches(".wrong"));
    if (!fresh && isHeld(shown)) continue;
    shown.toggleAttribute("data-held", isWrong && readings !== latest);
    // Half a number is not a mistake yet, but a question about it is worth asking at once.
    const isEarly = isWrong && input === beingTyped && !fresh.querySelector("button");
    const html = isEarly ? "" : (fresh?.innerHTML ?? "");
    if (shown.innerHTML !== html) shown.innerHTML = html;
    shown.classList.toggle("wrong", isWrong && !isEarly);
    input?.setAttribute("aria-invalid", isWrong && !isEarly);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!form()?.contains(target)) return;
  latest = null;
  beingTyped = target === document.activeElement ? target : null;
  for (const feedback of form().querySelectorAll(".feedback.wrong")) {
    if (!placeOf(feedback).contains(target)) continue;
    // No reading would replace one that has no id.
    feedback.id ? feedback.removeAttribute("data-held") : feedback.remove();
  }
});
document.addEventListener("focusout", () => {
  beingTyped = null;
  setTimeout(apply);
});
// A row that came folded brings its own readings, from when the page was made.
document.addEventListener("row:unfolded", ({ target, detail }) => {
  apply(detail ?? null, target);
  apply(latest, target);
});
document.addEventListener("htmx:beforeSwap", () => (latest = null));
