// Keeps unsaved work in the browser's storage, and finds what a closed or crashed tab left there.
//
// Each tab has its own draft. The base is written once, and each keystroke only as its difference from the base.

import { apply, difference } from "./edits.js";

/** Over plain HTTP there are no locks. But a live tab rewrites its draft at each try, at least once a minute. */
const ABANDONED_MS = 90_000;

export const randomId = () => crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), "");

export class Drafts {
  #prefix;
  #key;
  #storedBase = null;
  #closed = false;

  constructor(name) {
    this.#prefix = `workbench.draft.${name}.`;
    this.#key = this.#prefix + randomId();
    // The browser lets go of it when the tab ends, however it ends.
    navigator.locks?.request(this.#key, () => new Promise(() => {}));
    addEventListener("pagehide", () => (this.#closed = true));
    addEventListener("pageshow", () => (this.#closed = false));
  }

  /** Returns whether the browser took it. */
  keep({ base, pending, text }) {
    try {
      const from = (version) => difference(base.text, version);
      const draft = { at: this.#closed ? 0 : Date.now(), text: from(text), pending: pending && { id: pending.id, text: from(pending.text) } };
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
  async abandoned() {
    try {
      const held = (await navigator.locks?.query())?.held;
      const isLive = (key, at) => at && (held ? held.some(({ name }) => name === key) : Date.now() - at < ABANDONED_MS);
      for (const key of Object.keys(localStorage)) {
        if (!key.startsWith(this.#prefix) || key.endsWith(".base") || key === this.#key) continue;
        const [draft, base] = [key, `${key}.base`].map((name) => JSON.parse(localStorage.getItem(name)));
        if (!base || isLive(key, draft.at)) continue;
        const pending = draft.pending && { id: draft.pending.id, text: apply(base.text, [draft.pending.text]) };
        return { key, base, pending, text: apply(base.text, [draft.text]) };
      }
    } catch {
      // Storage is switched off.
    }
    return null;
  }
}
