// j and k move among [data-row] elements, a key presses its [data-key] element, and Ctrl+Enter submits.
// Esc leaves a field, so that those keys work again. In a [data-composer] box, Enter sends.
document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form) {
    event.preventDefault();
    event.target.form.requestSubmit();
    return;
  }
  // On a touch screen, Enter stays a line break.
  if (event.key === "Enter" && event.target.matches("[data-composer]") && !matchMedia("(pointer: coarse)").matches) {
    if (event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (event.target.value.trim()) event.target.form.requestSubmit();
    return;
  }
  if (event.key === "Escape" && event.target.matches("main form :is(input, textarea, select):not(dialog *)")) {
    event.preventDefault(); // A search box would also empty itself.
    event.target.blur();
    return;
  }
  const typing = event.target.closest("input, textarea, select, dialog, [contenteditable]");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;

  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (control) {
    event.preventDefault();
    control.focus();
    control.click();
  } else if (event.key === "j" || event.key === "k") {
    moveRow(event.key === "j" ? 1 : -1);
  }
});

function moveRow(step) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());
  let at = rows.findIndex((row) => row.contains(document.activeElement));
  if (at < 0) at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  const row = rows[Math.max(0, Math.min(rows.length - 1, at + step))];
  row?.focus();
  if (row?.dataset.row === "open") row.click();
}
