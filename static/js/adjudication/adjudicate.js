// The adjudication screen.

import { useCompletions } from "../annotation/completions.js";
import { usePointer } from "../annotation/evidence.js";
import { finish, focus, focusFirst, form, isValueInput, moveOn, useEnter, useOptions } from "../annotation/form.js";
import { inputsOf, restore } from "../annotation/rows.js";

const KEPT = "cotejo:decision";

const isUndecided = (stop) => stop.matches("[data-to-decide]") && !stop.querySelector(":checked");
const ownOther = (picker) => picker.querySelector(":scope > .options [value=other]");

/** The next dispute, or before that a blank input of the row that is being written. */
function onward(from) {
  const row = isValueInput(from) && from.closest("[data-row]");
  moveOn(from, (stop) => isUndecided(stop) || (row && row.contains(stop) && stop.value === ""));
}

function afterPick(radio, group) {
  const other = radio.value === "other" && group.parentElement.querySelector(":scope > .other");
  const inside = other && (other.querySelector("[data-to-decide]") ?? other.querySelector("textarea, [role=radiogroup]"));
  if (!inside) return onward(group);
  focus(inside);
  inside.select?.();
}

useOptions(afterPick);
useEnter(onward);
usePointer(onward);
useCompletions(onward);

form().addEventListener("input", ({ target }) => {
  // Editing a value, a cell or a row is choosing "another value" for everything around it.
  for (let other = target; (other = other.parentElement.closest(".other")); ) {
    ownOther(other.parentElement).checked = true;
  }
  // Kept in this tab, for a reload, a change of language or a new sign-in.
  setTimeout(() => sessionStorage.setItem(KEPT, JSON.stringify([location.pathname, inputsOf(form())])));
});

const [path, inputs] = JSON.parse(sessionStorage.getItem(KEPT) ?? "[]");
if (path === location.pathname && inputs.etag[0] === form().elements.etag.value) {
  restore(form(), inputs);
  for (const aside of form().querySelectorAll("details")) {
    aside.open ||= [...aside.querySelectorAll("[name=note], :checked[name$='.pick']")].some(
      ({ value }) => value && value !== "0",
    );
  }
} else sessionStorage.removeItem(KEPT);

document.querySelector("[data-asks]") ? finish() : focusFirst(isUndecided);
