// Keyboard shortcuts. An element with data-key="Alt+K" is pressed, or focused, by that key.

export const isTextInput = (element) =>
  element.matches("textarea, select, input:not([type=radio], [type=checkbox])");

/** The shortcut that a key press means, such as "Alt+K", "n" or "3"; null when it is typing. */
export function shortcut(event) {
  const composing = event.isComposing || event.keyCode === 229;
  if (composing || event.repeat || document.querySelector("dialog[open]")) return null;
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "Enter") return command ? "Control+Enter" : event.shiftKey ? null : "Enter";
  // AltGr, which types @ and € on a Spanish keyboard, arrives as Control and Alt on Windows.
  if (command || event.getModifierState("AltGraph")) return null;
  if (event.altKey) {
    // On a Mac, Option changes the character, so only the key's place names it.
    const letter = /^[a-z]$/i.test(event.key) ? event.key : /^Key(.)$/.exec(event.code)?.[1];
    return letter && !event.shiftKey ? `Alt+${letter.toUpperCase()}` : null;
  }
  if (event.key === "Escape") return "Escape";
  return isTextInput(event.target) ? null : event.key.toLowerCase();
}

/** Call `handle(name, event)` for each shortcut. It returns true when it has used the key. */
export function onShortcut(handle) {
  document.addEventListener("keydown", (event) => {
    const name = event.defaultPrevented ? null : shortcut(event);
    if (name && handle(name, event)) event.preventDefault();
  });
}

onShortcut((name, event) => {
  if (name === "Escape" && isTextInput(event.target)) event.target.blur();
  const keyed = [...document.querySelectorAll("[data-key]")];
  const target = keyed.find((element) => element.dataset.key.split(" ").includes(name));
  if (target) isTextInput(target) ? target.select() : target.click();
  return Boolean(target);
});

// A held Enter would press whichever button has the focus, on one page after another.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !event.shiftKey) event.preventDefault();
});
