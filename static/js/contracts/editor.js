// The contract editor reloads when a field is added, moved or removed; it comes back to the same place.

const pane = document.querySelector(".editor");
const KEY = `cotejo:editor:${location.pathname}`;
const unsaved = document.querySelector("[data-unsaved]");
let isLeaving = false;

// A save that was still waiting its turn would undo the button: bring back a discarded draft, say.
pane.addEventListener("htmx:beforeRequest", (event) => isLeaving && event.preventDefault());
window.addEventListener("pageshow", () => (isLeaving = false));

for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  pane.addEventListener(failure, () => (unsaved.hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (unsaved.hidden = true));

document.addEventListener("submit", ({ submitter }) => {
  isLeaving = true;
  sessionStorage.setItem(KEY, JSON.stringify({ top: pane.scrollTop, action: submitter?.value ?? "" }));
});

const { top, action } = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
sessionStorage.removeItem(KEY);
pane.scrollTop = top ?? 0;
if (action?.startsWith("add:")) {
  const added = [...pane.querySelectorAll(`[name^="${action.slice(4) || "field"}_"][name$="-name"]`)].at(-1);
  added?.focus();
  added?.select();
}
