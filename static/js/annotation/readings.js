// Show how the server read each input: its echo, its objection, and any failed checks.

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

function apply(readings = latest, root = form()) {
  if (!readings || !root) return;
  for (const { id, parentElement } of root.querySelectorAll("textarea[data-expects]")) {
    parentElement.toggleAttribute("data-left-evidence", Boolean(readings.getElementById(`${id}-left-evidence`)));
  }
  for (const shown of root.querySelectorAll(".feedback[id]")) {
    const input = document.getElementById(shown.id.replace(/-feedback$/, ""));
    const fresh = readings.getElementById(shown.id);
    const isWrong = Boolean(fresh?.matches(".wrong"));
    // "Give a value" comes only from a submit, and holds until that field is touched.
    if (!fresh && shown.closest(".has-error")) continue;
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
  for (let field = target; (field = field.parentElement.closest(".has-error")); ) {
    field.classList.remove("has-error");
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
