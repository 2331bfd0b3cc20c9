// The one textarea, which moves to the active block. A hidden copy of its text sizes it and locates its caret.

import { bodyOf } from "./block.js";
import { element, rangeIn } from "./dom.js";
import { difference } from "./edits.js";

const NAMES = { paragraph: "Text", item: "List item", quote: "Quote", fence: "Code", code: "Code", table: "Table", rule: "Divider", source: "Source" };

export class Field {
  input = Object.assign(element("textarea"), { rows: 1, dir: "auto" });
  #mirror = Object.assign(element("div", "block-mirror"), { dir: "auto", ariaHidden: "true" });
  element = element("div", "block-field", this.#mirror, this.input);

  get selection() {
    return { from: this.input.selectionStart, to: this.input.selectionEnd };
  }

  show(block, { from, to }) {
    const { input } = this;
    const body = bodyOf(block);
    if (input.value !== body) {
      const edit = difference(input.value, body);
      input.setRangeText(edit.text, edit.from, edit.to);
    }
    [from, to] = [from, to].map((position) => Math.min(position, body.length));
    if (from !== input.selectionStart || to !== input.selectionEnd) input.setSelectionRange(from, to, input.selectionDirection);
    const name = NAMES[block.kind] ?? `Heading ${block.kind[1]}`;
    if (input.ariaLabel !== name) {
      input.ariaLabel = name;
      input.placeholder = block.kind === "paragraph" ? "Write, or type / for blocks" : name;
    }
    this.grow();
  }

  grow() {
    this.#mirror.textContent = `${this.input.value}\u200b`;
  }

  /** The box of the character at `position`, whose left edge is where a caret there stands. */
  rectAt(position) {
    const rects = rangeIn(this.#mirror, position, position + 1).getClientRects();
    return rects[rects.length - 1] ?? this.#mirror.getBoundingClientRect();
  }

  /** Whether the caret is on the first (-1) or the last (1) line as the text is wrapped. */
  onEdge(direction) {
    const here = this.rectAt(direction < 0 ? this.selection.from : this.selection.to);
    return Math.abs(here.top - this.#edge(direction).top) < here.height / 2;
  }

  /** The position on the first (-1) or the last (1) line that is nearest to `x`. */
  nearest(x, direction) {
    const { top, height } = this.#edge(direction);
    const { length } = this.input.value;
    let best = { distance: Infinity, position: 0 };
    for (let position = direction < 0 ? 0 : length; position >= 0 && position <= length; position -= direction) {
      const rect = this.rectAt(position);
      if (Math.abs(rect.top - top) > height / 2) break;
      if (Math.abs(rect.left - x) < best.distance) best = { distance: Math.abs(rect.left - x), position };
    }
    return best.position;
  }

  reveal() {
    const { top, bottom } = this.rectAt(this.selection.to);
    if (top < 64 || bottom > innerHeight - 24) {
      const tall = this.element.offsetHeight > innerHeight / 2;
      if (tall) scrollBy(0, top < 64 ? top - 64 : bottom - innerHeight + 24);
      else this.element.scrollIntoView({ block: "nearest" });
    }
  }

  #edge(direction) {
    return this.rectAt(direction < 0 ? 0 : this.input.value.length);
  }
}
