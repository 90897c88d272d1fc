// The annotation screen.

import "./active_time.js";
import { useCompletions } from "./completions.js";
import { openDraft } from "./drafts.js";
import { showEvidence } from "./evidence.js";
import { finish, focusFirst, form, useEnter, useOptions } from "./form.js";
import { focusDocument, wasMistaken } from "./look_ahead.js";
import { usePointer } from "./picking.js";
import { advance } from "./rows.js";
import "../tables/capture.js";

useOptions((_radio, group) => advance(group));
useEnter(advance);
usePointer(advance);
useCompletions(advance);

function start(isBusy) {
  if (!form()) return;
  openDraft();
  if (wasMistaken()) focusDocument();
  else if (document.querySelector("[data-asks]")) finish();
  else if (!isBusy) focusFirst();
  showEvidence();
}

// Or htmx would give the focus to the next form's input of the same id, only for it to move again.
document.addEventListener("htmx:beforeSwap", ({ detail }) => detail.shouldSwap && document.activeElement.blur());
document.addEventListener("htmx:afterSwap", () => start(false));
// On a slow connection, someone may be typing already, or have opened a menu.
start(document.activeElement !== document.body);
