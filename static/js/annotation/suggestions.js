// What typed text could be the start of: the contract's own values, and the document's text.

import { LETTER, quote, tokens } from "./tokens.js";
import { lenientPattern, viewer } from "../documents/viewer.js";

const MAX_FROM_DOCUMENT = 7;
const MAX_LISTED = 100;
const LONGEST = 200;

const REST_OF_WORD = new RegExp(`^${LETTER}*(?:[-'’./@_&]${LETTER}+)*`, "u");
const REST_OF_NAME = new RegExp(`^(?: (?:(?:de|del|la|of|van|von|y|&) )*\\p{Lu}${LETTER}*(?:[-'’.]${LETTER}+)*)*`, "u");
// A tab or a run of spaces ends a cell of a table.
const REST_OF_CELL = /^(?:\S| (?=\S))*/u;
const NEXT_LINE = /^[ \t]*\r?\n[ \t]*\S(?:\S| (?=\S))*/u;

function* numbers(typed) {
  const ungrouped = (text) => text.replace(/[.,'’\s](?=\d{3}(?!\d))/g, "");
  for (const span of tokens("number")) {
    const forms = [quote(span), ungrouped(quote(span))];
    if (forms.some((form) => form.startsWith(typed) || form.replace(/^[^\d.]+/, "").startsWith(typed))) yield span;
  }
}

function* dates(typed) {
  const wanted = new RegExp(`(?<!${LETTER})${lenientPattern(typed)}`, "iu");
  for (const span of tokens("date")) if (wanted.test(quote(span))) yield span;
}

/** Each place offers its name or word first; then, if there is room, its cell and following lines. */
function* phrases(typed) {
  const { text } = viewer();
  const longer = [];
  const past = (end, pattern) => end + (pattern.exec(text.slice(end, end + LONGEST))?.[0].length ?? 0);
  for (const found of text.matchAll(new RegExp(`(?<!${LETTER})${lenientPattern(typed)}`, "giu"))) {
    const start = found.index;
    const word = past(start + found[0].length, REST_OF_WORD);
    yield { start, end: /^\p{Lu}/u.test(found[0]) ? past(word, REST_OF_NAME) : word };
    if (longer.length > 4 * MAX_FROM_DOCUMENT) continue;
    const ends = [past(word, REST_OF_CELL)];
    while (ends.length < 5) ends.push(past(ends.at(-1), NEXT_LINE));
    longer.push(...[...ends, word].filter((end) => end - start < LONGEST).map((end) => ({ start, end })));
  }
  yield* longer;
}

/** A list of { text, span }; only what is found in the document has a span. */
export function suggest(input) {
  const typed = input.value.trimStart().slice(0, LONGEST + 1);
  const { expects } = input.dataset;
  const found = new Map();
  const search = { number: numbers, date: dates, text: phrases }[expects];
  for (const span of search && typed && typed.length <= LONGEST ? search(typed) : []) {
    const text = quote(span).replace(/\s+/g, " ");
    if (!found.has(text)) found.set(text, { text, span });
    if (found.size === MAX_FROM_DOCUMENT) break;
  }
  const wanted = new RegExp(lenientPattern(typed), "iu");
  const listed = JSON.parse(input.dataset.suggestions ?? "[]").filter((text) => wanted.test(text));
  listed.sort((one, other) => (one.search(wanted) > 0) - (other.search(wanted) > 0));
  for (const text of listed.slice(0, MAX_LISTED)) if (!found.has(text)) found.set(text, { text });
  return [...found.values()];
}
