// Comments and conflicts, each under the block that it is about. The server renders them; this places them.

import { localizeTimes } from "../times.js";
import { toast } from "../toast.js";
import { bodyOf, toBody } from "./block.js";
import { dispatch, element, rangeIn } from "./dom.js";
import { positions } from "./preview.js";
import { Failure, request } from "./server.js";

const SURROUNDINGS = 48;

export class Notes {
  #editor;
  #sync;
  /** By id: {html, node, key, quote, at}, where `at` is the quotation's offset in its block. */
  #notes = new Map();
  #composer = null;

  constructor(editor, sync) {
    [this.#editor, this.#sync] = [editor, sync];
    sync.addEventListener("state", () => this.#take(sync.state.notes));
    editor.on("render", () => this.#place());
    editor.root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit(event.target, event.submitter);
    });
    editor.root.addEventListener("keydown", (event) => {
      const { form } = event.target;
      if (form && event.target.matches("textarea")) dispatch(event, { Enter: () => form.requestSubmit(), Escape: () => this.#cancel(form) });
    });
    editor.root.addEventListener("reset", (event) => this.#cancel(event.target));
  }

  /** Starts a comment on the selected words, or on the whole block. */
  compose() {
    const editor = this.#editor;
    const { doc, range } = editor;
    if (!range || !bodyOf(doc.blocks[range[0]]).trim()) return;
    const whole = { index: range[0], from: 0, to: Infinity };
    const [from, to] = doc.offsetsOf(editor.caret?.from < editor.caret?.to ? editor.caret : whole);
    const typed = this.#composer?.node.elements.text.value ?? "";
    this.#composer?.node.remove();
    const node = editor.part("composer").content.firstElementChild.cloneNode(true);
    const quote = doc.text.slice(from, to);
    const around = [doc.text.slice(Math.max(0, from - SURROUNDINGS), from), doc.text.slice(to, to + SURROUNDINGS)];
    const [before, after] = around.map((text) => text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, ""));
    node.querySelector("q").textContent = quote;
    node.elements.text.value = typed;
    this.#composer = { node, key: doc.blocks[range[0]].key, quote, before, after, at: from - doc.startOf(range[0]) };
    this.#place();
    node.elements.text.focus();
  }

  #cancel(form) {
    const index = this.#editor.indexOf(form);
    if (form === this.#composer?.node) {
      form.remove();
      this.#composer = null;
    }
    if (index >= 0) this.#editor.select(index);
  }

  async #submit(form, button) {
    if (form.ariaBusy === "true") return;
    const composing = form === this.#composer?.node;
    const { quote, before, after } = composing ? this.#composer : {};
    const text = form.elements.text?.value;
    const fields = { ...Object.fromEntries(new FormData(form, button)), text, quote, before, after };
    form.ariaBusy = "true";
    form.querySelector("[role=alert]").textContent = "";
    // The server's news of this very reply may redraw the thread before the answer comes.
    const sent = !button?.formNoValidate && form.elements.text;
    if (sent) sent.dataset.sent = text;
    try {
      // The server must have the words that the comment, the choice or the publication is about.
      if (!(await this.#sync.flush())) throw this.#sync.failure ?? new Failure("offline", "Still saving. Try again.");
      await request(button?.getAttribute("formaction") ?? form.getAttribute("action"), fields);
      if (sent) sent.value = "";
      if (composing) this.#cancel(form);
    } catch (error) {
      if (sent) delete sent.dataset.sent;
      if (form.isConnected) form.querySelector("[role=alert]").textContent = error.message;
      else toast(error.message, "bad");
    }
    form.ariaBusy = "false";
    this.#sync.flush({ refresh: true });
  }

  #take(notes) {
    const { doc } = this.#editor;
    const old = this.#notes;
    this.#notes = new Map();
    for (const { id, html, quote, offset } of notes) {
      const known = old.get(id);
      const node = known?.html === html ? known.node : renewed(known?.node, html);
      const index = offset === null ? -1 : doc.indexAt(offset);
      this.#notes.set(id, { html, node, quote, key: doc.blocks[index]?.key, at: offset - doc.startOf(index) });
    }
    for (const [id, { node }] of old) if (!this.#notes.has(id)) node.remove();
    this.#followQuote();
    this.#place();
  }

  /** When someone else edits its block, a comment that is being written stays with its words. */
  #followQuote() {
    const [{ doc }, composer] = [this.#editor, this.#composer];
    if (!composer || doc.blocks.some((block) => block.key === composer.key)) return;
    const [block, ...others] = doc.blocks.filter(({ source }) => source.includes(composer.quote));
    if (block && !others.length) Object.assign(composer, { key: block.key, at: block.source.indexOf(composer.quote) });
  }

  #place() {
    const { doc, rows, caret } = this.#editor;
    const elsewhere = this.#editor.part("unplaced");
    const ranges = [];
    for (const { node, key, quote, at } of [...this.#notes.values(), ...(this.#composer ? [this.#composer] : [])]) {
      const block = doc.blocks.find((it) => it.key === key);
      const row = rows.of(block);
      const host = row ? (row.querySelector(".block-notes") ?? row.appendChild(element("div", "block-notes"))) : elsewhere;
      if (node.parentNode !== host) host.append(node);
      if (row && block !== doc.blocks[caret?.index] && quote && block.source.startsWith(quote, at)) {
        ranges.push(shownRange(block, rows.contentOf(block), at, at + quote.length));
      }
    }
    if (ranges.length || CSS.highlights?.has("noted")) CSS.highlights?.set("noted", new Highlight(...ranges));
  }
}

/** A note's new HTML in place of its old, still open and with the reply that was being typed. */
function renewed(old, html) {
  const holder = element("div");
  holder.innerHTML = html;
  const node = holder.firstElementChild;
  localizeTimes(node);
  if (!old) return node;
  const [typed, reply] = [old, node].map((it) => it.querySelector("textarea"));
  const focused = typed === document.activeElement;
  if (old.open && old.className === node.className) node.open = true;
  old.replaceWith(node);
  if (typed && reply && typed.value !== typed.dataset.sent) reply.value = typed.value;
  if (focused) reply?.focus();
  return node;
}

function shownRange(block, content, from, to) {
  const places = positions(block, content.textContent);
  const [start, end] = [from, to].map((offset) => places.filter((place) => place < toBody(block, offset)).length);
  return rangeIn(content, start, end);
}
