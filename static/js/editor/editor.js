// The editor's state: the document, and either a caret in one block or a selection of whole blocks.
//
// It tells the other modules through events: "edit" after the person changed the text, "render" after anything
// moved, and "rest" when a composition or a drag has ended.

import { Document, textOf } from "./document.js";
import { differences, follow } from "./edits.js";
import { Field } from "./field.js";
import { History } from "./history.js";
import { renest } from "./nesting.js";
import { Rows } from "./rows.js";

export class Editor extends EventTarget {
  doc = new Document();
  field = new Field();
  /** {anchor, head}: the indexes at the two ends of a selection of blocks. */
  selected = null;
  #history = new History();
  #active = null;
  #busy = false;
  #drawing = false;
  #marked = [];

  constructor(root, { readOnly }) {
    super();
    this.root = root;
    this.readOnly = readOnly;
    this.list = this.part("blocks");
    this.rows = new Rows(this.list, this.field.element);
    this.field.input.addEventListener("blur", () => {
      // Switching windows blurs it too, but leaves it the active element, and the caret should wait there.
      if (!this.#drawing && document.activeElement !== this.field.input) queueMicrotask(() => this.#leave());
    });
  }

  part(name) {
    return this.root.querySelector(`[data-part="${name}"]`);
  }

  on(name, listener) {
    this.addEventListener(name, listener);
  }

  get caret() {
    return this.#active === null ? null : { index: this.#active, ...this.field.selection };
  }

  /** The selected blocks, or the one with the caret, as [start, end). */
  get range() {
    const { anchor, head } = this.selected ?? { anchor: this.#active, head: this.#active };
    return anchor === null ? null : [Math.min(anchor, head), Math.max(anchor, head) + 1];
  }

  /** In a composition or a drag, when no block may change under the person's hands. */
  get busy() {
    return this.#busy;
  }

  set busy(value) {
    this.#busy = value;
    if (!value) this.dispatchEvent(new Event("rest"));
  }

  indexOf(node) {
    const key = Number((node?.closest ? node : node?.parentElement)?.closest(".block")?.dataset.block);
    return this.doc.blocks.findIndex((block) => block.key === key);
  }

  focus(caret) {
    if (this.readOnly) return;
    this.draw(caret);
    this.field.reveal();
  }

  select(anchor, head = anchor) {
    const last = this.doc.tail - 1;
    if (last < 0) return this.draw(null);
    [anchor, head] = [anchor, head].map((index) => Math.max(0, Math.min(index, last)));
    this.draw(null, { anchor, head });
    getSelection().removeAllRanges();
    this.list.focus({ preventScroll: true });
    this.rows.of(this.doc.blocks[head]).scrollIntoView({ block: "nearest" });
  }

  /** Makes a command's change. Without a caret of its own, the caret or the selection stays with its blocks. */
  run(change, { run, from = this.caret } = {}) {
    if (!change || this.readOnly) return;
    const { doc } = this;
    const [before, offsets] = [doc.text, from && doc.offsetsOf(from)];
    const shift = change.landed === undefined ? 0 : change.landed - this.range[0];
    if (change.blocks) doc.splice(change.verbatim ? change : renest(doc.blocks, change));
    const caret = change.caret ?? (this.caret && { ...this.caret, index: this.#active + shift });
    if (caret) this.focus(caret);
    else if (this.selected) this.select(this.selected.anchor + shift, this.selected.head + shift);
    else this.draw(null);
    this.#edited(before, offsets, run);
  }

  /** The person gave the whole text, in source mode. */
  rewrite(text, run) {
    const before = this.doc.text;
    this.doc.rewrite(text);
    this.draw(null);
    this.#edited(before, null, run);
  }

  /** Undo or redo. Returns the offsets of the caret afterwards. */
  travel(direction) {
    const step = this.#history[direction](this.doc.text, this.caret && this.doc.offsetsOf(this.caret));
    if (!step) return null;
    this.doc.rewrite(step.text);
    if (this.list.hidden) this.draw(null);
    else this.focusAt(step.caret);
    this.dispatchEvent(new Event("edit"));
    return step.caret;
  }

  focusAt(offsets) {
    this.doc.makeRoom(offsets[0]);
    this.focus(this.doc.caretAt(offsets));
  }

  /** Takes the server's blocks. */
  adopt(state) {
    this.#receive(textOf(state), (edits) => this.doc.adopt(state, edits));
  }

  /** Takes a recovered draft. */
  restore(text) {
    this.#receive(text, () => this.doc.rewrite(text));
  }

  /** Changes that the person did not just make disturb neither the caret nor the undo history. */
  #receive(text, take) {
    const { doc, selected } = this;
    let { caret } = this;
    const edits = differences(doc.text, text);
    const [key, inTail] = [doc.blocks[caret?.index]?.key, caret?.index === doc.tail];
    const offsets = caret && doc.offsetsOf(caret).map((offset) => follow(offset, edits));
    const ends = selected && [selected.anchor, selected.head].map((index) => follow(doc.startOf(index), edits, true));
    take(edits);
    if (edits.length) this.#history.pass(edits);
    if (inTail) {
      caret.index = doc.tail;
    } else if (caret) {
      doc.makeRoom(offsets[0]);
      caret = doc.caretAt(offsets);
      doc.rekey(caret.index, key);
    }
    const [anchor, head] = ends?.map((offset) => doc.indexAt(offset)) ?? [];
    this.draw(caret, ends && doc.tail ? { anchor, head } : null);
  }

  draw(caret = this.caret, selected = null) {
    const { blocks } = this.doc;
    this.#active = caret ? Math.min(caret.index, this.doc.tail) : null;
    this.selected = selected;
    this.#drawing = true;
    this.rows.render(blocks, blocks[this.#active]?.key);
    if (caret) {
      this.field.show(blocks[this.#active], caret);
      if (document.activeElement !== this.field.input) this.field.input.focus({ preventScroll: true });
    }
    this.#drawing = false;
    for (const row of this.#marked) row.classList.remove("is-selected");
    this.#marked = selected ? blocks.slice(...this.range).map((block) => this.rows.of(block)) : [];
    for (const row of this.#marked) row.classList.add("is-selected");
    this.dispatchEvent(new Event("render"));
  }

  #leave() {
    if (this.#active !== null && document.activeElement !== this.field.input) this.draw(null);
  }

  #edited(before, offsets, run) {
    if (before === this.doc.text) return;
    this.#history.record(before, this.doc.text, offsets, run);
    this.dispatchEvent(new Event("edit"));
  }
}
