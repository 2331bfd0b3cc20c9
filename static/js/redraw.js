// A part that the page redraws by itself keeps what the reader did in it: typing, open sections and focus.
const KEPT = "a[href], button, input, textarea, select, details, summary, [tabindex]";
const UNASKED = ["trail", "hx:poll:trigger"];

/** Whether the page made this request by itself. */
export const unasked = ({ triggeringEvent }) => UNASKED.includes(triggeringEvent?.type);

/** The controls on the page, each under a name that its redrawn twin will have too. */
function controls() {
  const counts = new Map();
  return [...document.querySelectorAll(KEPT)].map((control) => {
    const place = control.closest("[id]")?.id;
    const name = [control.tagName, place, control.getAttribute("href"), control.name, control.form?.getAttribute("hx-post")].join();
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [`${name},${counts.get(name)}`, control];
  });
}

const typedIn = (control) => control.matches("textarea, input:not([type=hidden], [type=file])") && control.value !== control.defaultValue;

/** Call this before a redraw, and what it returns afterwards. */
export function remember() {
  const focused = document.activeElement;
  const touched = controls().filter(([, control]) => control === focused || control.open || typedIn(control));
  const scrolled = new Map(touched.map(([, control]) => [control, control.lastElementChild?.scrollTop]));
  return () => {
    const gone = touched.filter(([, old]) => !old.isConnected);
    const twins = new Map(gone.length ? controls() : []);
    for (const [name, old] of gone) {
      const twin = twins.get(name);
      if (!twin) continue;
      if (old.open) Object.assign(twin, { open: true }).lastElementChild.scrollTop = scrolled.get(old);
      if (typedIn(old)) twin.value = old.value;
      if (old !== focused || document.activeElement !== document.body) continue;
      twin.focus({ preventScroll: true });
      if (Number.isInteger(old.selectionStart)) twin.setSelectionRange(old.selectionStart, old.selectionEnd);
    }
  };
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // htmx swaps before it gives way, so the microtask runs on the new elements.
  if (unasked(detail.requestConfig)) queueMicrotask(remember());
});
