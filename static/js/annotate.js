// The annotation screen.

import { focusFirst, form, useNumberKeys } from "./form.js";
import { onShortcut } from "./keys.js";
import { advance } from "./rows.js";

useNumberKeys((_radio, group) => advance(group));

onShortcut((name, { target }) => {
  const stop = target.closest("textarea[data-expects], [role=radiogroup], .mark-note");
  if (name !== "Enter" || !stop || stop.dataset.expects === "json") return false;
  advance(stop);
  return true;
});

const start = () => form() && focusFirst();
document.addEventListener("htmx:afterSwap", start);
start();
