// What every page has.

import "./keys.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.open) document.getElementById(button.dataset.open).showModal();
  if (button?.hasAttribute("data-close")) button.closest("dialog").close();
  if (button?.dataset.copy) {
    const source = document.getElementById(button.dataset.copy);
    source.select();
    // The clipboard API needs HTTPS; without it the link is at least selected.
    navigator.clipboard?.writeText(source.value).then(() => (button.textContent = button.dataset.done));
  }
});

for (const time of document.querySelectorAll("time")) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}

if (document.querySelector(".workbench")) {
  import("./finding.js");
  import("./splitter.js");
}
