// The document on the page. Offsets here are UTF-16 units, as JavaScript counts;
// the server counts code points, so evidence is converted on its way in and out.

class Viewer {
  constructor(element) {
    this.element = element;
    this.nodes = [];
    this.starts = new Map();
    let length = 0;
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      this.nodes.push(walker.currentNode);
      this.starts.set(walker.currentNode, length);
      length += walker.currentNode.length;
    }
    this.text = this.nodes.map((node) => node.data).join("");
    this.astral = [...this.text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)].map((found) => found.index);
  }

  /** A span as the server stores it: "start-end" in code points. */
  encode({ start, end }) {
    const points = (offset) => offset - this.astral.filter((at) => at < offset).length;
    return `${points(start)}-${points(end)}`;
  }

  decode(stored) {
    const units = (point) => point + this.astral.filter((at, before) => at - before < point).length;
    const [start, end] = stored.split("-").map(Number).map(units);
    return start < end && end <= this.text.length ? { start, end } : null;
  }

  /** The offset of a DOM position, clamped to the document. */
  offsetOf(node, offset) {
    if (this.starts.has(node)) return this.starts.get(node) + offset;
    const position = new Range();
    position.setStart(node, offset);
    const next = this.nodes.find((text) => position.comparePoint(text, 0) >= 0);
    return next ? this.starts.get(next) : this.text.length;
  }

  range({ start, end }) {
    const first = this.nodes.findLast((node) => this.starts.get(node) <= start);
    const last = this.nodes.findLast((node) => this.starts.get(node) < end);
    const range = new Range();
    range.setStart(first, start - this.starts.get(first));
    range.setEnd(last, end - this.starts.get(last));
    return range;
  }

  highlight(name, spans) {
    CSS.highlights?.set(name, new Highlight(...spans.map((span) => this.range(span))));
  }

  reveal(span) {
    const range = this.range(span);
    const centre = () => {
      const [place, view] = [range.getBoundingClientRect(), this.element.getBoundingClientRect()];
      if (place.top < view.top || place.bottom > view.bottom) {
        this.element.scrollTop += place.top - view.top - view.height / 3;
      }
      if (place.left < view.left || place.right > view.right) {
        this.element.scrollLeft += place.left - view.left - view.width / 3;
      }
    };
    // Blocks out of view have only an estimated height until they are scrolled to.
    centre();
    requestAnimationFrame(() => requestAnimationFrame(centre));
  }
}

let shown = null;

export function viewer() {
  const element = document.querySelector("[data-document]");
  if (element !== shown?.element) shown = element && new Viewer(element);
  return shown;
}

/** A pattern for typed text that ignores case, accents and the width of spaces. */
export function lenientPattern(typed) {
  const accented = { a: "aáàâäã", e: "eéèêë", i: "iíìîï", o: "oóòôöõ", u: "uúùûü", n: "nñ", c: "cç" };
  const bare = typed.normalize("NFC").toLowerCase().replace(/\s+/g, " ");
  const forms = [...bare].map((character) => {
    const family = Object.values(accented).find((letters) => letters.includes(character));
    if (family) return `[${family}]\\p{M}*`;
    return character === " " ? "\\s+" : character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
  });
  return forms.join("");
}
