// The inbox's countdowns and keys, reasons that survive a redraw, and the policy editor's guard.
import "./pane.js";

const relative = new Intl.RelativeTimeFormat(undefined, { style: "narrow" });

function countDown() {
  for (const element of document.querySelectorAll("[data-deadline]")) {
    const minutes = Math.round((new Date(element.dataset.deadline) - Date.now()) / 60_000);
    const [size, unit] = Math.abs(minutes) < 90 ? [1, "minute"] : Math.abs(minutes) < 2880 ? [60, "hour"] : [1440, "day"];
    element.textContent = `due ${relative.format(Math.round(minutes / size), unit)}`;
    element.classList.toggle("soon", minutes >= 0 && minutes < 15);
  }
}

function refresh() {
  countDown();
  for (const box of document.querySelectorAll("[data-keep]")) box.value ||= sessionStorage[box.id] ?? "";
  const fired = document.querySelector("[data-fired]")?.dataset.fired;
  for (const rule of document.querySelectorAll("[data-rule]")) rule.classList.toggle("fired", rule.dataset.rule === fired);
}

document.addEventListener("input", ({ target }) => {
  if ("keep" in target.dataset) sessionStorage[target.id] = target.value;
  if (target.name !== "proposal") target.closest("[data-guard]")?.setAttribute("data-unsaved", "");
});

document.addEventListener(
  "keydown",
  (event) => {
    const inReason = "keep" in event.target.dataset;
    // A key held down must not answer the next proposal unread.
    if (event.repeat && !inReason && ["a", "d"].includes(event.key) && document.querySelector(".answer")) event.preventDefault();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.closest(".answer, #policy")) {
      event.preventDefault();
      event.target.closest("#policy")?.querySelector("#save")?.click();
    }
  },
  { capture: true },
);

document.addEventListener("click", (event) => {
  // By the second half of a double click, the next proposal may have come under the pointer.
  if (event.detail > 1 && event.target.closest(".answer button")) event.preventDefault();
  const question = event.target.closest("[data-ask]")?.dataset.ask;
  if (question && !confirm(question)) event.preventDefault();
});

// Between choosing an item and its arrival, the keys must not answer the one before.
document.addEventListener("pane-leaving", ({ target }) => target.replaceChildren());

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.getResponseHeader("HX-Redirect")) document.querySelector("[data-unsaved]")?.removeAttribute("data-unsaved");
});
addEventListener("beforeunload", (event) => document.querySelector("[data-unsaved] #save") && event.preventDefault());

addEventListener("beforeprint", () => document.querySelectorAll(".story details").forEach((part) => (part.open = true)));

document.addEventListener("htmx:afterSettle", refresh);
setInterval(countDown, 20_000);
document.querySelector("#inbox [aria-current]")?.scrollIntoView({ block: "nearest" });
refresh();
