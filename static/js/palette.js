// Ctrl+K: search and jump.
const palette = document.getElementById("palette");
const results = () => [...palette.querySelectorAll(".item")];

function mark(item) {
  for (const other of results()) other.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "true");
  item?.scrollIntoView({ block: "nearest" });
}

if (palette) {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    palette.open ? palette.close() : palette.showModal();
  });
  palette.addEventListener("keydown", (event) => {
    const items = results();
    const at = items.findIndex((item) => item.hasAttribute("aria-current"));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) mark(items.at((at + step) % items.length));
    else if (event.key === "Enter" && event.target.matches("input")) items[at]?.click();
    else return;
    event.preventDefault();
  });
  palette.addEventListener("htmx:afterSwap", () => mark(results()[0]));
  palette.addEventListener("click", ({ target }) => target === palette && palette.close());
}
