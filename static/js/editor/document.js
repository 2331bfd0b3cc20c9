// The document in the browser: its blocks, which always join to exactly its text.
//
// The last block is the tail: an empty line to type on, which is not in the text until someone does.

import { ITEM, closed, create, isEmpty, kindOf, newKey, toBody, toSource } from "./block.js";
import { difference, follow } from "./edits.js";
import { guess } from "./guess.js";

const joined = (blocks) => blocks.map((block) => block.source + block.gap).join("");

export class Document {
  opening = "";
  blocks = [create("")];
  text = "";

  get eol() {
    return /\r\n|\r|\n/.exec(this.text)?.[0] ?? "\n";
  }

  get tail() {
    return this.blocks.length - 1;
  }

  startOf(index) {
    let offset = this.opening.length;
    for (let i = 0; i < index; i++) offset += this.blocks[i].source.length + this.blocks[i].gap.length;
    return offset;
  }

  /** The block that holds `offset`, or in whose gap it lies. */
  indexAt(offset) {
    let [index, end] = [0, this.opening.length];
    for (; index < this.tail - 1; index++) {
      end += this.blocks[index].source.length + this.blocks[index].gap.length;
      if (offset < end) break;
    }
    return index;
  }

  /** A caret is {index, from, to}, in one block's body. These are its two offsets in the text. */
  offsetsOf({ index, from, to }) {
    return [from, to].map((position) => this.startOf(index) + toSource(this.blocks[index], position));
  }

  caretAt(offsets) {
    const index = this.indexAt(offsets[0]);
    const [from, to] = offsets.map((offset) => toBody(this.blocks[index], offset - this.startOf(index)));
    return { index, from, to };
  }

  /** Puts `blocks` in place of `count` from `start`. Only gaps between new neighbours are written. */
  splice({ start, count, blocks, pasted = [] }) {
    const { eol, tail } = this;
    const first = Math.max(0, start - 1);
    const end = Math.min(start + count, tail);
    const known = new Map();
    for (const run of [this.blocks.slice(first, Math.min(end + 1, tail)), pasted]) {
      run.slice(1).forEach((next, i) => known.set(pairOf(run[i], next), run[i].gap));
    }
    const itemGap = isLoose(this.blocks.slice(first, Math.min(end + 1, tail))) ? eol + eol : eol;
    const ending = tail ? this.blocks[tail - 1].gap : eol;
    const run = [...this.blocks.slice(first, start), ...blocks];
    const written = run.map((block, i) => {
      const next = run[i + 1] ?? (end < tail ? this.blocks[end] : null);
      // Only the last block can be a fence that was left open, and it would swallow what now follows.
      if (next && !block.depth && !known.has(pairOf(block, next))) block = closed(block, eol);
      const gap = next ? (known.get(pairOf(block, next)) ?? (continues(block, next) ? itemGap : eol + eol)) : ending;
      return gap === block.gap ? block : { ...block, gap };
    });
    const text = this.text.slice(0, this.startOf(first)) + joined(written) + this.text.slice(this.startOf(end));
    this.#set(this.opening, this.blocks.slice(0, first).concat(written, this.blocks.slice(end, tail)), text);
  }

  /** Takes a text from undo, source mode or a draft, guessing at the blocks that changed. */
  rewrite(text) {
    const { from, to } = difference(this.text, text);
    let first = Math.max(0, this.indexAt(from) - 1);
    while (first && this.blocks[first].depth) first--;
    const end = Math.min(this.tail, this.indexAt(to) + 2);
    const mark = text.startsWith("\ufeff") ? "\ufeff" : "";
    const cut = guess(text.slice(first ? this.startOf(first) : mark.length, this.startOf(end) + text.length - this.text.length));
    const old = this.blocks.slice(first, end);
    const rendered = new Map(old.map((block) => [block.source, block]));
    const middle = cut.blocks.map((block) => {
      const { kind, html } = rendered.get(block.source) ?? block;
      return { ...block, kind, html };
    });
    const opening = first ? this.opening : mark + cut.opening;
    this.#set(opening, [...this.blocks.slice(0, first), ...withKeys(middle, old), ...this.blocks.slice(end, -1)]);
  }

  /** Takes the server's blocks, whose text differs from ours by `edits`. */
  adopt({ opening, blocks }, edits) {
    const empties = this.blocks.slice(0, -1).flatMap((block, i) => (isEmpty(block) ? [[this.startOf(i), block]] : []));
    const fresh = withKeys(blocks.map(fromServer), this.blocks.slice(0, -1));
    this.#set(opening, fresh);
    for (const [offset, block] of empties) this.#carve(follow(offset, edits), block);
  }

  /** Markdown has no empty paragraph and no line break at the end of one, but a caret may be in either. */
  makeRoom(offset) {
    const index = this.indexAt(offset);
    const block = this.blocks[index];
    const past = this.text.slice(this.startOf(index) + block.source.length, offset);
    if (offset < this.opening.length || past.match(/\r\n|\r|\n/g)?.length > 1) {
      this.#carve(offset, create(""));
    } else if (past && past.length < block.gap.length) {
      this.blocks = this.blocks.with(index, { ...block, source: block.source + past, gap: block.gap.slice(past.length) });
    }
  }

  /** Gives the block at `index` the key `key`, so that it keeps the row that is being typed in. */
  rekey(index, key) {
    this.blocks = this.blocks.map((block, i) =>
      (i === index) === (block.key === key) ? block : { ...block, key: i === index ? key : newKey() },
    );
  }

  #carve(offset, empty) {
    const blocks = [{ source: "", gap: this.opening }, ...this.blocks.slice(0, -1)];
    const index = offset < this.opening.length || !this.tail ? 0 : this.indexAt(offset) + 1;
    const { source, gap } = blocks[index];
    const cut = offset - (index ? this.startOf(index - 1) + source.length : 0);
    if (cut < Math.min(index, 1) || !gap.startsWith(empty.source, cut) || (index && cut > gap.length)) return;
    const rest = gap.slice(cut + empty.source.length);
    if (rest.startsWith("\ufeff")) return;
    blocks.splice(index, 1, { ...blocks[index], gap: gap.slice(0, cut) }, { ...empty, gap: rest, html: "" });
    this.#set(blocks[0].gap, blocks.slice(1));
  }

  #set(opening, blocks, text = opening + joined(blocks)) {
    const tail = this.blocks.at(-1);
    this.opening = opening;
    this.blocks = blocks.concat(blocks.some((block) => block.key === tail.key) ? create("") : tail);
    this.text = text;
  }
}

export const textOf = ({ opening, blocks }) => opening + blocks.map(([source, gap]) => source + gap).join("");

const pairOf = (block, next) => `${block.key} ${block.kind} ${next.key} ${next.kind}`;

const bulletOf = (block) => (block.kind === "item" ? ITEM.exec(block.source)[2].at(-1) : null);

/** Whether `next` is another item of the list that `block` is in. */
function continues(block, next) {
  if (next.kind !== "item") return false;
  return block.depth > next.depth || (block.kind === "item" && (block.depth < next.depth || bulletOf(block) === bulletOf(next)));
}

/** Whether the items here have blank lines between them, so that a new one should too. */
function isLoose(blocks) {
  const gaps = blocks.filter((block, i) => blocks[i + 1] && continues(block, blocks[i + 1])).map((block) => block.gap);
  return gaps.length > 0 && gaps.every((gap) => gap.match(/\r\n|\r|\n/g)?.length > 1);
}

function fromServer([source, gap, kind, depth, html]) {
  // A lone "-" or "#" is on its way to becoming a marker or a word, and stays a paragraph until it is clear which.
  if (/^\s*(#+|>|[-*+]|\d+[.)])$/.test(source)) return { source, gap, depth, kind: "paragraph", html: `<p>${source}</p>` };
  return { source, gap, depth, html, kind: kind === "item" ? kindOf(source) : kind };
}

/** A block that reads as an old one did takes its key, and so its row. */
function withKeys(blocks, old) {
  const spare = new Map();
  for (const block of old.toReversed()) {
    if (!spare.has(block.source)) spare.set(block.source, []);
    spare.get(block.source).push(block.key);
  }
  return blocks.map((block) => ({ ...block, key: spare.get(block.source)?.pop() ?? newKey() }));
}
