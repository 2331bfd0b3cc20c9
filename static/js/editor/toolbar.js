// The bar that floats over selected words, to format them or comment on them.

import { float } from "./dom.js";
import { format } from "./typing.js";

export function attachToolbar(editor, notes) {
  const bar = editor.part("toolbar");
  const { field } = editor;

  function place() {
    const { caret } = editor;
    if (caret && caret.from < caret.to && !editor.busy) float(bar, field.rectAt(caret.from), { above: true });
    else if (!bar.hidden) bar.hidden = true;
  }

  editor.on("render", place);
  for (const name of ["keyup", "select", "mouseup"]) field.input.addEventListener(name, () => requestAnimationFrame(place));
  bar.addEventListener("mousedown", (event) => event.preventDefault());
  bar.addEventListener("click", (event) => {
    const name = event.target.closest("button")?.dataset.format;
    if (name === "comment") notes.compose();
    else if (name) format(editor, name);
  });
}
