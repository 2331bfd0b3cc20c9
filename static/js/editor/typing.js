// Keys and input inside the active block.

import { bodyOf, isVerbatim } from "./block.js";
import * as commands from "./commands.js";
import { at, atEnd } from "./commands.js";
import { dispatch } from "./dom.js";
import { link, toggle } from "./formats.js";

const MARKS = { bold: "**", italic: "*", strike: "~~", code: "`" };

export function format(editor, name) {
  const { doc, caret } = editor;
  if (!isVerbatim(doc.blocks[caret.index])) editor.run(name === "link" ? link(doc, caret) : toggle(doc, caret, MARKS[name]));
}

export function attachTyping(editor) {
  const { doc, field } = editor;
  const { input } = field;
  const block = () => doc.blocks[editor.caret.index];
  const run = (command) => editor.run(command(doc, editor.caret));
  const isAt = (direction) => {
    const { from, to } = editor.caret;
    return from === to && from === (direction < 0 ? 0 : input.value.length);
  };
  let [before, column] = [null, null];

  function typed(event) {
    const body = input.value.replaceAll("\0", "");
    const options = { run: `${event.inputType?.startsWith("delete")} ${block().key}`, from: before ?? editor.caret };
    editor.run(commands.type(doc, editor.caret, body), options);
    before = null;
  }

  /** Up or down from the edge of a block, keeping the column. */
  function cross(direction) {
    const index = editor.caret.index + direction;
    if (!doc.blocks[index] || !field.onEdge(direction)) return false;
    const x = column ?? field.rectAt(editor.caret.to).left;
    editor.draw(at(index));
    editor.focus(at(index, field.nearest(x, -direction)));
    column = x;
  }

  function step(side) {
    const direction = input.matches(":dir(rtl)") ? -side : side;
    const index = editor.caret.index + direction;
    if (!doc.blocks[index] || !isAt(direction)) return false;
    editor.focus(direction < 0 ? atEnd(doc, index) : at(index));
  }

  function extend(direction) {
    const { index, from, to } = editor.caret;
    if (direction < 0 ? from > 0 : to < input.value.length) return false;
    editor.select(index, index + direction);
  }

  function tab(levels) {
    if (block().kind === "fence" && levels > 0) return editor.run(commands.insert(doc, editor.caret, "  "));
    const change = commands.indent(doc, ...editor.range, levels);
    // Outside a list, Tab goes on to the next control, as it does everywhere.
    return block().kind === "item" || block().depth ? editor.run(change) : false;
  }

  const backspace = () => isAt(-1) && run(commands.backspace);
  const keys = {
    Enter: () => run(commands.enter),
    "Shift+Enter": () => run(commands.breakLine),
    "Ctrl+Enter": () => editor.run(commands.toggleTask(doc, editor.caret.index) ?? commands.addBelow(doc, editor.caret.index)),
    Backspace: backspace,
    Delete: () => isAt(1) && editor.run(commands.joinNext(doc, editor.caret.index)),
    Tab: () => tab(1),
    "Shift+Tab": () => tab(-1),
    Escape: () => (doc.tail ? editor.select(editor.caret.index) : input.blur()),
    ArrowUp: () => cross(-1),
    ArrowDown: () => cross(1),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    "Shift+ArrowUp": () => extend(-1),
    "Shift+ArrowDown": () => extend(1),
    "Ctrl+Home": () => editor.focus(at(0)),
    "Ctrl+End": () => editor.focus(atEnd(doc, Math.max(0, doc.tail - 1))),
    "Ctrl+a": () => editor.caret.to - editor.caret.from === bodyOf(block()).length && editor.select(0, doc.tail),
    "Ctrl+b": () => format(editor, "bold"),
    "Ctrl+i": () => format(editor, "italic"),
    "Ctrl+e": () => format(editor, "code"),
    "Ctrl+k": () => format(editor, "link"),
    "Ctrl+Shift+x": () => format(editor, "strike"),
  };
  // A phone's keyboard and the browser's Edit menu name no key, only what they mean to do.
  const intents = {
    insertLineBreak: keys.Enter,
    insertParagraph: keys.Enter,
    deleteContentBackward: backspace,
    historyUndo: () => editor.travel("undo"),
    historyRedo: () => editor.travel("redo"),
  };

  input.addEventListener("keydown", (event) => {
    if (!["ArrowUp", "ArrowDown"].includes(event.key)) column = null;
    dispatch(event, keys);
  });
  input.addEventListener("pointerdown", () => (column = null));
  input.addEventListener("beforeinput", (event) => {
    if (event.isComposing) return;
    if (intents[event.inputType] && intents[event.inputType]() !== false) event.preventDefault();
    else before = editor.caret;
  });
  input.addEventListener("input", (event) => (event.isComposing ? field.grow() : typed(event)));
  input.addEventListener("compositionstart", () => {
    before = editor.caret;
    editor.busy = true;
  });
  input.addEventListener("compositionend", (event) => {
    if (editor.caret) typed(event);
    editor.busy = false;
  });
  // A control that leaves the focus here would act on a text without the word that is being composed.
  const finishComposing = (event) => {
    if (!editor.busy || document.activeElement !== input || event.target === input) return;
    input.blur();
    input.focus({ preventScroll: true });
  };
  editor.root.addEventListener("mousedown", finishComposing, { capture: true });
  addEventListener("pagehide", finishComposing);
  input.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain").replace(/\r\n?/g, "\n").replace(/^\ufeff|\0/g, "");
    event.preventDefault();
    if (text) editor.run(commands.paste(doc, editor.caret, text));
  });
}
