// Say why there is no preview. The web server cuts a larger upload off without a word.

const MAX_BYTES = 4 * 2 ** 30;

function say(id) {
  for (const notice of document.querySelectorAll("#preview [data-trouble]")) notice.hidden = notice.id !== id;
}

document.addEventListener("htmx:confirm", (event) => {
  const input = event.target.querySelector("input[type=file]");
  const isTooLarge = input?.files[0]?.size >= MAX_BYTES;
  say(isTooLarge ? "too-large" : "");
  if (isTooLarge) {
    input.value = "";
    event.preventDefault();
  }
});

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, () => say("no-preview"));
}
