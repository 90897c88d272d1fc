// Files or a folder, whichever was chosen last, with the path of each file inside the folder.

const form = document.querySelector("[data-originals]");

form.addEventListener("change", ({ target }) => {
  if (target.name !== "chosen") return;
  for (const input of form.elements.chosen) {
    if (input !== target) input.value = "";
    input.setCustomValidity(input.files.length > form.dataset.most ? form.dataset.tooMany : "");
  }
  target.reportValidity();
});

form.addEventListener("submit", () => {
  const files = [...form.elements.chosen].flatMap((input) => [...input.files]);
  form.elements.paths.value = JSON.stringify(files.map((file) => file.webkitRelativePath || file.name));
});
