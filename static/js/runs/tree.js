// Back finds the tree of fields as it was left. The page is never cached, so the history entry
// keeps which fields were open, and their values are fetched again.

const nodes = [...document.querySelectorAll("details")].filter((node) => node.dataset.node);
let isRestoring = true;

function remember() {
  if (isRestoring) return;
  const open = nodes.filter((node) => node.open).map((node) => node.dataset.node);
  history.replaceState({ ...history.state, tree: { open, top: scrollY } }, "");
}

/** @param {HTMLDetailsElement} node */
function openAndLoad(node) {
  node.open = true;
  if (!node.hasAttribute("hx-get")) return null;
  return new Promise((resolve) => node.addEventListener("htmx:afterRequest", resolve));
}

/** @param {{open: (string | undefined)[], top: number}} tree */
async function restore({ open, top }) {
  const closed = nodes.filter((node) => !node.open && open.includes(node.dataset.node));
  await Promise.all(closed.map(openAndLoad));
  scrollTo({ top });
}

addEventListener("pageshow", async () => {
  if (history.state?.tree) await restore(history.state.tree);
  isRestoring = false;
});
for (const name of ["toggle", "scrollend", "click"]) {
  document.addEventListener(name, remember, true);
}
