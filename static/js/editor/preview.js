// A stand-in for the server's HTML, for the moment after a block is left, and for as long as the server is away.

import { bodyOf, isHeading, isVerbatim } from "./block.js";
import { element } from "./dom.js";

const INLINE = /`([^`\n]+)`|\*\*(?=\S)(.{1,500}?)\*\*|\*([^\s*][^*\n]*)\*|~~(.{1,500}?)~~|\[([^[\]\n]+)\]\([^()\s]*\)/g;
const TAGS = ["code", "strong", "em", "s", "a"];

export function preview(block) {
  const body = bodyOf(block);
  if (block.kind === "rule") return element("hr");
  if (block.kind === "fence") return element("pre", "", element("code", "", body.split("\n").slice(1, -1).join("\n")));
  if (isVerbatim(block)) return element("pre", "md-source", body);
  const content = element(isHeading(block) ? block.kind : "p", "block-preview", ...inline(body));
  return block.kind === "quote" ? element("blockquote", "", content) : content;
}

function* inline(text) {
  let done = 0;
  for (const found of text.matchAll(INLINE)) {
    const group = found.slice(1).findIndex(Boolean);
    yield text.slice(done, found.index);
    yield element(TAGS[group], "", ...(group ? inline(found[group + 1]) : [found[1]]));
    done = found.index + found[0].length;
  }
  yield text.slice(done);
}

/** For each character of a block's rendered text, its position in the body. */
export function positions(block, shown) {
  const body = bodyOf(block);
  const unseen = block.kind === "fence" ? /^.*\n/g : isVerbatim(block) ? /^[-|: ]+$/gm : /\]\([^)]*\)/g;
  const visible = body.replace(unseen, (markup) => "\0".repeat(markup.length));
  let next = 0;
  return shown.split("").map((character) => {
    const found = visible.indexOf(character, next);
    // A line end between two tags, or a character written as an entity, is not in the body just here.
    if (found < 0 || /[\p{L}\p{N}]{12}/u.test(visible.slice(next, found))) return next;
    if (/\s/.test(character) && /[\p{L}\p{N}]/u.test(visible.slice(next, found))) return next;
    next = found + 1;
    return found;
  });
}
