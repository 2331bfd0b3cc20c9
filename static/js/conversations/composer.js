// Enter sends a message and Shift+Enter breaks the line. On a touch screen, Enter stays a line break.
document.addEventListener("keydown", (event) => {
  const box = event.target.closest?.("[data-composer]");
  const held = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
  if (!box || event.key !== "Enter" || held || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  if (box.value.trim()) box.form.requestSubmit();
});

// A page that is already on its way would start a second conversation.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[method=post]:has([data-composer])")) return;
  if ("sent" in form.dataset) event.preventDefault();
  form.dataset.sent = "";
});
addEventListener("pageshow", () => delete document.querySelector("form[data-sent]")?.dataset.sent);
