// A field's own key opens the overruling with that field alone ticked.

const boxes = document.querySelectorAll('#overrule [name="field"]');

document.addEventListener("click", (event) => {
  const opener = event.target.closest('[data-open="overrule"]');
  const only = opener?.dataset.only;
  for (const box of opener ? boxes : []) {
    box.checked = only ? box.value === only || box.hasAttribute("data-overruled") : box.defaultChecked;
  }
});
