// Tick documents in the list, and ask for what the chosen action needs.

document.querySelector("[data-bulk]")?.addEventListener("change", ({ target, currentTarget: form }) => {
  if (target.matches("[data-tick-all]")) {
    for (const box of form.querySelectorAll("[name=documents]")) box.checked = target.checked;
  }
  if (target.name === "action") {
    const { asksFor, needsText } = target.selectedOptions[0].dataset;
    const text = form.elements.text;
    text.hidden = !asksFor;
    text.required = needsText !== undefined;
    text.placeholder = text.ariaLabel = asksFor ?? "";
  }
});
