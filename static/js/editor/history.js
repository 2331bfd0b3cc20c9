// Undo and redo of one's own edits. Each step is carried past what others have done since.

import { apply, differences, follow, invert, rebase } from "./edits.js";

const MOST_STEPS = 2000;
const PAUSE_MS = 1000;

export class History {
  #undo = [];
  #redo = [];
  #last = {};

  /** Steps with one `run` name and no pause between them, such as the letters of a sentence, are undone together. */
  record(before, after, caret, run) {
    if (before === after) return;
    const now = Date.now();
    const continues = run && run === this.#last.run && now - this.#last.at < PAUSE_MS;
    this.#last = { run, at: now, group: continues ? this.#last.group : {} };
    this.#undo.push({ edits: invert(before, differences(before, after)), caret, group: this.#last.group });
    if (this.#undo.length > MOST_STEPS) this.#undo.shift();
    this.#redo = [];
  }

  undo(text, caret) {
    return this.#travel(this.#undo, this.#redo, text, caret);
  }

  redo(text, caret) {
    return this.#travel(this.#redo, this.#undo, text, caret);
  }

  /** Someone else made `edits`. */
  pass(edits) {
    for (const stack of [this.#undo, this.#redo]) {
      let others = edits;
      for (const step of stack.toReversed()) {
        [step.edits, others] = [rebase(step.edits, others), rebase(others, step.edits, true)];
        step.caret = step.caret?.map((offset) => follow(offset, others));
      }
    }
  }

  #travel(source, target, text, caret) {
    const group = source.at(-1)?.group;
    if (!group) return null;
    this.#last = {};
    while (source.at(-1)?.group === group) {
      const step = source.pop();
      target.push({ edits: invert(text, step.edits), caret, group });
      text = apply(text, step.edits);
      caret = step.caret ?? Array(2).fill(step.edits[0]?.from ?? 0);
    }
    return { text, caret };
  }
}
