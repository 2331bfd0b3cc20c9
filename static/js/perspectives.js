// The dialog in which positions are taken and challenged, and a guard for an unsaved perspective.
const dialog = document.getElementById("ask");
dialog.addEventListener("htmx:afterSwap", () => dialog.open || dialog.showModal());
document.body.addEventListener("noted", () => dialog.close());

const form = document.querySelector("[data-guard-unsaved]");
const warn = (event) => event.preventDefault();
// A save that was refused comes back with words that are stored nowhere else.
if (form && "posted" in document.body.dataset) addEventListener("beforeunload", warn);
form?.addEventListener("input", () => addEventListener("beforeunload", warn));
form?.addEventListener("submit", () => removeEventListener("beforeunload", warn));
