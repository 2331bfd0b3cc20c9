// Keeps lists well formed. Commands only set depths and order; this writes the indents and numbers that they need.

import { ITEM, contentWidth, leadOf, widthOf, withSource } from "./block.js";

const inList = (block) => block.kind === "item" || block.depth > 0;
const numberOf = (block) => (block?.kind === "item" ? parseInt(ITEM.exec(block.source)[2]) : NaN);

/** The index after the block at `index` and all that is nested in it. */
export function endOf(blocks, index) {
  let end = index + 1;
  while (blocks[index].kind === "item" && blocks[end]?.depth > blocks[index].depth) end++;
  return end;
}

/** The nearest earlier block at the same depth under the same parent. */
export function siblingOf(blocks, index, depth = blocks[index].depth) {
  while (blocks[--index]?.depth > depth);
  return blocks[index]?.depth === depth ? blocks[index] : undefined;
}

/** Widens a change to the end of the list that it touches, with every indent and number put right. */
export function renest(blocks, change) {
  let [first, end] = [change.start, change.start + change.count];
  while (first > 0 && inList(blocks[first - 1])) first--;
  while (end < blocks.length && inList(blocks[end])) end++;
  const old = blocks.slice(first, end);
  const was = new Map(old.map((block, i) => [block.key, { block, after: numberOf(siblingOf(old, i)) }]));
  const allAlike = [...was.values()].some(({ block, after }) => numberOf(block) === after);

  const list = blocks.slice(first, change.start);
  const pasted = new Set(change.pasted?.map((block) => block.key));
  let apart = false;
  for (let block of [...change.blocks, ...blocks.slice(change.start + change.count, end)]) {
    const previous = list.at(-1);
    // Pasted text is fitted to a list that it joins. Past that list, it keeps its own indents and numbers.
    const startsList = pasted.has(block.key) && !leadOf(block) && !(previous && inList(previous));
    apart ||= !block.depth && (block.kind !== "item" || startsList);
    if (apart && pasted.has(block.key)) {
      list.push(block);
      continue;
    }
    const depth = Math.min(block.depth, previous ? previous.depth + (previous.kind === "item") : 0);
    const [parent, sibling] = [depth - 1, depth].map((level) => siblingOf(list, list.length, level));
    const before = was.get(block.key);
    const least = parent ? contentWidth(parent) : 0;
    const most = Math.min(least + 3, sibling?.kind === "item" ? contentWidth(sibling) - 1 : Infinity);
    const lead = widthOf(leadOf(block));
    const misplaced = lead < least || lead > most || depth !== (before?.block ?? block).depth;
    if (misplaced && block.kind !== "code") block = shifted(block, least - lead);
    if (depth !== block.depth) block = { ...block, depth };
    if (numberOf(block) >= 0) {
      const next = numberOf(sibling) + (allAlike ? 0 : 1);
      block = numbered(block, next >= 0 ? next : before?.after >= 0 ? 1 : numberOf(block));
    }
    list.push(block);
  }
  return { ...change, count: end - change.start, blocks: list.slice(change.start - first) };
}

function shifted(block, columns, lines = /^[ \t]*(?=[^\r\n])|^$(?![^])/gm) {
  const source = block.source.replace(lines, (lead) => {
    // In code, what lies past the fence's own indent is content, where a tab must stay a tab.
    const own = block.kind === "fence" && lead.startsWith(leadOf(block)) ? leadOf(block) : lead;
    return " ".repeat(Math.max(0, widthOf(own) + columns)) + lead.slice(own.length);
  });
  return { ...block, source };
}

function numbered(block, number) {
  if (number === numberOf(block)) return block;
  const wider = String(number).length - String(numberOf(block)).length;
  const renumbered = { ...withSource(block, block.source.replace(/\d+/, number)), html: block.html };
  return wider ? shifted(renumbered, wider, /(?<=[\r\n])[ \t]+/g) : renumbered;
}
