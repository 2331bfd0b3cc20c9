// What every page does.
import { localizeTimes } from "./times.js";
import { toast } from "./toast.js";
import "./keys.js";
import "./live.js";
import "./palette.js";

const actions = {
  menu: (button) => button.setAttribute("aria-expanded", document.querySelector(".sidebar").classList.toggle("open")),
  theme() {
    const root = document.documentElement;
    const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  },
  async copy(button) {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.target).textContent);
    toast("Copied");
  },
  open: (button) => document.getElementById(button.dataset.target).showModal(),
  close: (button) => button.closest("dialog").close(),
  print: () => print(),
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) actions[button.dataset.action]?.(button);
  else if (!target.closest(".sidebar")) document.querySelector(".sidebar.open")?.classList.remove("open");
});

document.addEventListener("change", ({ target }) => target.closest("form[data-autosubmit]")?.requestSubmit());

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // A form that comes back with its errors replaces itself; any other refusal is a line of text.
  if (detail.xhr.status === 422) Object.assign(detail, { shouldSwap: true, isError: false });
});
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(plain ? xhr.responseText : `The server answered ${xhr.status}. Try again.`, "bad");
});
document.addEventListener("htmx:sendError", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") toast("The server cannot be reached. Nothing was sent.", "bad");
});
document.addEventListener("htmx:load", ({ target }) => localizeTimes(target));

localizeTimes(document);
for (const message of document.querySelectorAll("template[data-toast]")) {
  toast(message.content.textContent, message.dataset.toast === "error" ? "bad" : "good");
}
