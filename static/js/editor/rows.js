// Keeps one element for each block, and touches only those that changed.

import { ITEM } from "./block.js";
import { element } from "./dom.js";
import { preview } from "./preview.js";

const LOOKS = ["source", "kind", "depth", "html"];

export class Rows {
  #rows = new Map();

  /** `field` is the element that stands in for the content of the block being typed in. */
  constructor(list, field) {
    this.list = list;
    this.field = field;
  }

  of(block) {
    return this.#rows.get(block?.key)?.row;
  }

  contentOf(block) {
    return this.#rows.get(block?.key)?.content;
  }

  render(blocks, activeKey) {
    const previous = this.#rows;
    this.#rows = new Map(blocks.map((block) => [block.key, previous.get(block.key) ?? create(block)]));
    for (const [key, { row }] of previous) if (!this.#rows.has(key)) row.remove();
    let cursor = this.list.firstElementChild;
    for (const block of blocks) {
      const entry = this.#rows.get(block.key);
      const active = block.key === activeKey;
      if (entry.block !== block || entry.active !== active) this.#paint(entry, block, active);
      // Moving the active row would take its focus and end a composition, so the others make way.
      while (active && entry.row.isConnected && cursor !== entry.row) {
        cursor = cursor.nextElementSibling;
        cursor.previousElementSibling.remove();
      }
      if (entry.row === cursor) cursor = cursor.nextElementSibling;
      else this.list.insertBefore(entry.row, cursor);
    }
  }

  #paint(entry, block, active) {
    const { row, content, marker, block: old, active: wasActive } = entry;
    Object.assign(entry, { block, active });
    if (old && active === wasActive && LOOKS.every((name) => old[name] === block[name])) return;
    if (old?.kind !== block.kind) row.dataset.kind = block.kind;
    if ((old?.depth ?? 0) !== block.depth) row.style.setProperty("--depth", block.depth);
    if (block.kind === "item" || old?.kind === "item") paintMarker(row, marker, block);
    row.classList.toggle("is-active", active);
    if (active) {
      if (this.field.parentNode !== content) content.replaceChildren(this.field);
    } else if (block.html) {
      content.innerHTML = block.html;
    } else {
      content.replaceChildren(preview(block));
    }
  }
}

function create(block) {
  const [marker, content] = [element("span", "block-marker"), element("div", "block-content")];
  const row = element("div", "block", element("div", "block-line", marker, content));
  row.dataset.block = block.key;
  return { row, marker, content };
}

function paintMarker(row, marker, block) {
  const [, , bullet = "", box] = (block.kind === "item" && ITEM.exec(block.source)) || [];
  const done = /x/i.test(box ?? "");
  row.classList.toggle("is-done", done);
  row.firstChild.dir = /^\P{L}*[\u0590-\u08ff]/u.test(block.source.replace(ITEM, "")) ? "rtl" : "";
  if (box) {
    const label = block.source.replace(ITEM, "").slice(0, 80) || "To do";
    marker.replaceChildren(Object.assign(element("input"), { type: "checkbox", checked: done, tabIndex: -1, ariaLabel: label }));
  } else {
    marker.textContent = bullet.length === 1 ? "•◦▪"[block.depth % 3] : bullet;
  }
}
