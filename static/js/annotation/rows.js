// Add, remove and duplicate the rows of a list.

import { currentStop, focus, form, isInFilledList, isValueInput, moveOn, setValue } from "./form.js";
import { onShortcut } from "../common/keys.js";

const bodyOf = (list) => list.querySelector(":scope > table > tbody");
const firstStop = (row) => row.querySelector("textarea, [role=radiogroup]");
const changed = (list) => list.dispatchEvent(new Event("input", { bubbles: true }));
const freshKey = () => Math.random().toString(36).slice(2, 10);

const isBlank = (row) =>
  [...row.querySelectorAll("textarea, :checked")].every((input) => !input.value.trim());

export function addRow(list, key = freshKey()) {
  const template = list.querySelector(":scope > template");
  const html = template.innerHTML.replaceAll(template.dataset.placeholder, key);
  bodyOf(list).insertAdjacentHTML("beforeend", html);
  return bodyOf(list).lastElementChild;
}

/** Make the lists and inputs under `root` hold `inputs`, which maps each name to its values. */
export function restore(root, inputs) {
  // Rebuilding a list's rows brings in the lists inside them, so the search starts again each time.
  const done = new Set();
  const nextList = () => [...root.querySelectorAll("[data-list]")].find((list) => !done.has(list));
  for (let list; (list = nextList()); done.add(list)) {
    const present = (key) => list.querySelector(`[data-row="${CSS.escape(`${list.dataset.list}-${key}`)}"]`);
    const keys = inputs[`${list.dataset.list}.rows`] ?? ["0"];
    bodyOf(list).replaceChildren(...keys.map((key) => present(key) ?? addRow(list, key)));
  }
  for (const input of root.querySelectorAll("[name]:not([name$='.rows'], [data-fixed])")) {
    const values = inputs[input.name] ?? [];
    if (input.matches("[type=radio], [type=checkbox]")) input.checked = values.includes(input.value);
    else if (input.name !== "csrfmiddlewaretoken") input.value = values[0] ?? "";
  }
}

export function inputsOf(element) {
  const inputs = {};
  for (const [name, value] of new FormData(element)) (inputs[name] ??= []).push(value);
  return inputs;
}

function duplicate(list, row) {
  const copy = addRow(list);
  row.after(copy);
  const [from, to] = [row.dataset.row, copy.dataset.row];
  const own = Object.entries(inputsOf(form())).filter(
    // A copy has the same values, but they were not read from the same place.
    ([name]) => `${name}.`.match(`^${from}[-.]`) && !name.endsWith(".evidence"),
  );
  restore(copy, Object.fromEntries(own.map(([name, values]) => [name.replace(from, to), values])));
  return copy;
}

function remove(list, row) {
  const neighbour = row.nextElementSibling ?? row.previousElementSibling ?? addRow(list);
  const following = row.nextElementSibling;
  row.remove();
  // Set once the edit has been announced, since any edit ends the chance to undo.
  queueMicrotask(() => offerUndo({ list, row, following }));
  return neighbour;
}

let removed = null;

function offerUndo(removal) {
  for (const button of document.querySelectorAll("[data-undo-removal]")) {
    button.hidden = button.parentElement !== removal?.list;
  }
  removed = removal;
}

function undoRemoval() {
  const { list, row, following } = removed;
  bodyOf(list).insertBefore(row, following);
  focus(firstStop(row));
  changed(list);
}

document.addEventListener("input", () => removed && offerUndo(null));
document.addEventListener("keydown", (event) => {
  if (!removed?.list.isConnected || event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  undoRemoval();
});

function act(action, element) {
  const list = element?.closest("[data-list]");
  if (!list) return false;
  const row = element.closest("[data-row]");
  focus(firstStop({ add: () => addRow(list), duplicate, remove }[action](list, row)));
  changed(list);
  return true;
}

/** Move on. Past a list's last cell comes a new row; a row that is left blank ends the list. */
export function advance(stop) {
  const row = stop.closest("[data-row]");
  const isLastRow = row && !row.nextElementSibling;
  const cells = isLastRow ? [...row.querySelectorAll("textarea, [role=radiogroup]")] : [];
  if (isLastRow && isBlank(row) && stop === cells[0]) moveOn(row.closest("[data-list]"));
  else if (stop === cells.at(-1) && !isBlank(row)) act("add", stop);
  else moveOn(stop);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-row-action]");
  if (button) act(button.dataset.rowAction, button);
  if (target.closest("[data-undo-removal]")) undoRemoval();
});

function leaveBlank(cell) {
  if (isValueInput(cell)) setValue(cell, "");
  else cell.querySelector("[value='']")?.click();
  advance(cell);
  return true;
}

onShortcut((name) => {
  if (isInFilledList(name)) return leaveBlank(currentStop());
  const action = { "Alt+R": "add", "Alt+C": "duplicate", "Alt+X": "remove" }[name];
  return action && act(action, currentStop());
});
