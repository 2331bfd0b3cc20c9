// Keeps unsaved work in the browser's storage, and finds what a closed or crashed tab left there.
//
// Each tab has its own draft. The base is written once, and each keystroke only as its difference from the base.

import { apply, difference } from "./edits.js";

/** A tab with unsaved work rewrites its draft at each try, which a browser allows at least once a minute. */
const ABANDONED_MS = 90_000;

export const randomId = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), "");

export class Drafts {
  #prefix;
  #key;
  #storedBase = null;

  constructor(name) {
    this.#prefix = `workbench.draft.${name}.`;
    this.#key = this.#prefix + randomId();
  }

  /** Returns whether the browser took it. */
  keep({ base, pending, text }, { closing = false } = {}) {
    try {
      const from = (version) => difference(base.text, version);
      const draft = { at: closing ? 0 : Date.now(), text: from(text), pending: pending && { id: pending.id, text: from(pending.text) } };
      if (base !== this.#storedBase) localStorage.setItem(`${this.#key}.base`, JSON.stringify(base));
      this.#storedBase = base;
      localStorage.setItem(this.#key, JSON.stringify(draft));
      return true;
    } catch {
      this.clear(); // Half a draft could be read against the wrong base.
      return false;
    }
  }

  clear(key = this.#key) {
    if (key === this.#key) this.#storedBase = null;
    try {
      localStorage.removeItem(key);
      localStorage.removeItem(`${key}.base`);
    } catch {
      // Storage is switched off, so there is nothing in it.
    }
  }

  /** One draft that no open tab is looking after, as {key, base, pending, text}. */
  abandoned() {
    try {
      for (const key of Object.keys(localStorage)) {
        if (!key.startsWith(this.#prefix) || key.endsWith(".base") || key === this.#key) continue;
        const [draft, base] = [key, `${key}.base`].map((name) => JSON.parse(localStorage.getItem(name)));
        if (!base || Date.now() - draft.at < ABANDONED_MS) continue;
        const pending = draft.pending && { id: draft.pending.id, text: apply(base.text, [draft.pending.text]) };
        return { key, base, pending, text: apply(base.text, [draft.text]) };
      }
    } catch {
      // Storage is switched off.
    }
    return null;
  }
}
