// Inline formatting of the selected words: bold, italic, strikethrough, code and links.

import { bodyOf } from "./block.js";
import { at, type } from "./commands.js";

/** The selection without the spaces around it, or else the word at the caret. */
function words(body, { from, to }) {
  if (from === to) {
    while (/[\p{L}\p{N}]/u.test(body[from - 1] ?? "")) from--;
    while (/[\p{L}\p{N}]/u.test(body[to] ?? "")) to++;
  }
  while (from < to && /\s/.test(body[from])) from++;
  while (from < to && /\s/.test(body[to - 1])) to--;
  return [from, to];
}

/** Puts `mark` around the words, or takes it away. */
export function toggle(doc, caret, mark) {
  const body = bodyOf(doc.blocks[caret.index]);
  const size = mark.length;
  // At the end of what was just typed in bold, the same key steps out of it.
  if (caret.from === caret.to && body.startsWith(mark, caret.to) && /[^\s*~`]/.test(body[caret.to - 1] ?? "")) {
    return { caret: at(caret.index, caret.to + size) };
  }
  let [from, to] = words(body, caret);
  while (to - from > 2 && body[from] === mark[0] && body[to - 1] === mark[0]) [from, to] = [from + 1, to - 1];
  let around = 0;
  while (body[from - around - 1] === mark[0] && body[to + around] === mark[0]) around++;
  const marked = size === 1 ? around % 2 === 1 : around >= size;
  const [cut, put] = marked ? [size, ""] : [0, mark];
  const text = body.slice(0, from - cut) + put + body.slice(from, to) + put + body.slice(to + cut);
  return type(doc, at(caret.index, from + put.length - cut, to + put.length - cut), text);
}

/** Makes the words a link and selects its address, ready to be typed or pasted over. */
export function link(doc, caret) {
  const body = bodyOf(doc.blocks[caret.index]);
  const [from, to] = words(body, caret);
  const label = body.slice(from, to);
  const isAddress = /^https?:\/\/\S+$/.test(label);
  const text = body.slice(0, from) + (isAddress ? `[](${label})` : `[${label}](url)`) + body.slice(to);
  return type(doc, isAddress || !label ? at(caret.index, from + 1) : at(caret.index, to + 3, to + 6), text);
}
