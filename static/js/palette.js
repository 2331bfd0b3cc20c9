// Ctrl+K: search and jump.
const palette = document.getElementById("palette");
const results = () => [...palette.querySelectorAll(".item")];
// The words that the results answer, and whether Enter came before the results did.
let answered;
let entered = false;

function mark(item) {
  for (const other of results()) other.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "true");
  item?.scrollIntoView({ block: "nearest" });
}

if (palette) {
  const input = palette.querySelector("input");
  document.addEventListener("keydown", (event) => {
    if (event.key?.toLowerCase() !== "k" || event.shiftKey || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    palette.open ? palette.close() : palette.showModal();
  });
  palette.addEventListener("keydown", (event) => {
    const items = results();
    const at = items.findIndex((item) => item.hasAttribute("aria-current"));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) mark(items.at((at + step) % items.length));
    else if (event.key === "Enter" && event.target === input) input.value === answered ? items[at]?.click() : (entered = true);
    else return;
    event.preventDefault();
  });
  palette.addEventListener("htmx:afterSwap", ({ detail }) => {
    answered = detail.requestConfig.parameters.q;
    mark(results()[0]);
    if (entered && input.value === answered) results()[0]?.click();
  });
  input.addEventListener("focus", () => input.select());
  for (const type of ["input", "close"]) palette.addEventListener(type, () => (entered = false));
  palette.addEventListener("click", ({ target }) => target === palette && palette.close());
}
