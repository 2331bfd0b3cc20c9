// The trail's filters, whose days are the reader's own, and closing the open event.
import { markOpenRow } from "./pane.js";

const form = document.querySelector(".trail-filters");
const days = [...form.querySelectorAll("[data-moment]")];

// `until` is exclusive in the address, and shown as the last day that it includes.
for (const input of days.filter((it) => it.dataset.moment)) {
  const moment = new Date(Date.parse(input.dataset.moment) - (input.name === "until" ? 1 : 0));
  input.defaultValue = new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

form.addEventListener("formdata", ({ formData }) => {
  for (const input of days.filter((it) => it.value)) {
    const moment = new Date(`${input.value}T00:00`);
    if (input.name === "until") moment.setDate(moment.getDate() + 1);
    formData.set(input.name, input.value === input.defaultValue ? input.dataset.moment : moment.toISOString());
  }
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

form.addEventListener("change", ({ target }) => {
  // A year that is still being typed already counts as a change.
  if (target.type !== "date" || !target.value || target.value >= "1900") form.requestSubmit();
});

const pane = document.getElementById("pane");
const placeholder = pane.querySelector(".empty");
pane.addEventListener("click", (event) => {
  const close = event.target.closest("[data-close-pane]");
  if (!close || !placeholder) return;
  event.preventDefault();
  history.replaceState(null, "", close.href);
  pane.replaceChildren(placeholder);
  document.querySelector("[data-seq][aria-current]")?.focus();
  markOpenRow();
});
