// The words, numbers and dates of the document.

import { viewer } from "./viewer.js";

export const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const WORD = `${LETTER}+(?:[-'’./@_&]${LETTER}+)*`;
// A plain space is left out: in a table, "1 100.00" is a quantity and a price.
const DIGITS = String.raw`\d+(?:[.,'’\u00a0\u202f]\d+)*`;
const NUMBER = String.raw`\(${DIGITS}\)|(?<![\p{L}\p{N}-])[-−]${DIGITS}|${DIGITS}`;

function pattern(kind) {
  // The server's own pattern, so that the page offers the dates that it can read.
  if (kind === "date") return new RegExp(viewer().element.dataset.datePattern, "gi");
  return new RegExp(kind === "number" ? NUMBER : WORD, "gu");
}

/** The spans of one kind of token, between two offsets. */
export function* tokens(kind, from = 0, to = Infinity) {
  for (const found of viewer().text.slice(from, to).matchAll(pattern(kind))) {
    yield { start: from + found.index, end: from + found.index + found[0].length };
  }
}

/** The tokens that touch an offset, the best for a field that `expects` such a value first. */
export function tokensAt(offset, expects) {
  const near = (kind) =>
    [...tokens(kind, Math.max(offset - 200, 0), offset + 200)].filter(
      (span) => span.start <= offset && offset <= span.end,
    );
  if (expects === "number") return near("number");
  if (expects === "date") return [...near("date"), ...near("word")];
  const length = (span) => span.end - span.start;
  return [...near("word"), ...near("number"), ...near("date")].sort((a, b) => length(b) - length(a));
}

export const quote = (span) => viewer().text.slice(span.start, span.end);

/** A dragged span, without white space at its ends and without cutting a word or a number. */
export function tidy({ start, end }, keepsCuts) {
  const { text } = viewer();
  while (start < end && /\s/.test(text[start])) start++;
  while (start < end && /\s/.test(text[end - 1])) end--;
  // Only scripts that put spaces between words: elsewhere a run of letters is a whole sentence.
  const joined = /^(?:[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}]{2}|\d\d|.\p{M})$/u;
  const isCut = (at) => at > 0 && joined.test(text.slice(at - 1, at + 1));
  while (!keepsCuts && start < end && isCut(start)) start--;
  while (!keepsCuts && start < end && isCut(end)) end++;
  return start < end ? { start, end } : null;
}
