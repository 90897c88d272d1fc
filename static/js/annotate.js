// The annotation screen.

import { useCompletions } from "./completions.js";
import { openDraft } from "./drafts.js";
import { showEvidence, usePointer } from "./evidence.js";
import { finish, focusFirst, form, useEnter, useOptions } from "./form.js";
import { advance } from "./rows.js";

useOptions((_radio, group) => advance(group));
useEnter(advance);
usePointer(advance);
useCompletions(advance);

function start() {
  if (!form()) return;
  openDraft();
  document.querySelector("[data-asks]") ? finish() : focusFirst();
  showEvidence();
}

document.addEventListener("htmx:afterSwap", start);
start();
