// The adjudication screen.

import { useCompletions } from "./completions.js";
import { usePointer } from "./evidence.js";
import { focus, focusFirst, form, moveOn, useEnter, useNumberKeys } from "./form.js";
import "./rows.js";

const isUndecided = (stop) => stop.matches("[data-to-decide]") && !stop.querySelector(":checked");
const ownOther = (picker) => picker.querySelector(":scope > .options [value=other]");

function afterPick(radio, group) {
  const other = radio.value === "other" && group.parentElement.querySelector(":scope > .other");
  const inside = other && (other.querySelector("[data-to-decide]") ?? other.querySelector("textarea, [role=radiogroup]"));
  if (!inside) return moveOn(group, isUndecided);
  focus(inside);
  inside.select?.();
}

useNumberKeys(afterPick);

form().addEventListener("click", (event) => {
  // Arrow keys also send a click, with no pointer behind it, and must stay in their group.
  const radio = event.detail && event.target.closest("label")?.querySelector("[value=other]");
  if (radio) setTimeout(() => afterPick(radio, radio.closest("[role=radiogroup]")));
});

// Editing a value, a cell or a row is choosing "another value" for everything around it.
form().addEventListener("input", ({ target }) => {
  for (let other = target; (other = other.parentElement.closest(".other")); ) {
    ownOther(other.parentElement).checked = true;
  }
});

const nextDispute = (stop) => moveOn(stop, isUndecided);
useEnter(nextDispute);
usePointer(nextDispute);
useCompletions(nextDispute);

focusFirst(isUndecided);
