// Joins the editor to the server: saving, and the test pane that follows each edit.
import { toast } from "../toast.js";
import { controlAt, definition, form } from "./rows.js";

const test = document.getElementById("test");
const problem = document.getElementById("problem");
const tested = () => JSON.stringify([test.elements.content.value, test.elements.context.value]);

let saved = definition();
let sent = saved;
let reviewed = tested();
let timer;

function refresh() {
  const unsaved = definition() !== saved;
  document.getElementById("unsaved").hidden = !unsaved;
  document.getElementById("publish")?.toggleAttribute("disabled", unsaved);
  document.getElementById("outdated").hidden = tested() === reviewed || !test.querySelector(".review");
}

function recompute() {
  clearTimeout(timer);
  timer = setTimeout(() => htmx.trigger(document.body, "edited"), 200);
}

form.addEventListener("input", () => {
  problem.hidden = true;
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  refresh();
  recompute();
});
test.addEventListener("input", ({ target }) => (target.name === "threshold" ? recompute() : refresh()));

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (![form, test, document.getElementById("result")].includes(detail.elt)) return;
  detail.parameters.definition = definition();
  if (detail.elt === form) sent = detail.parameters.definition;
  // htmx does not see which button was pressed when it stands outside the form.
  if (detail.triggeringEvent?.submitter?.name === "as_draft") detail.parameters.as_draft = "on";
  if (detail.elt === test) reviewed = tested();
  // Recomputing needs only the findings, which the server has.
  else delete detail.parameters.content;
});

test.addEventListener("htmx:afterSettle", ({ detail }) => {
  refresh();
  // An edit that was made while the answer was on its way is not in it.
  if (detail.requestConfig?.parameters.definition !== definition()) recompute();
  else document.getElementById("announcer").textContent = test.querySelector(".review-verdict")?.textContent ?? "";
});

form.addEventListener("saved", ({ detail }) => {
  saved = sent;
  for (const id of form.querySelectorAll("[data-follows]")) delete id.dataset.follows;
  refresh();
  toast(detail.text);
});

form.addEventListener("refused", ({ detail }) => {
  const control = detail.at && controlAt(detail.at);
  Object.assign(problem, { textContent: detail.text, hidden: false });
  if (!control) return problem.scrollIntoView({ block: "center" });
  control.setAttribute("aria-invalid", "true");
  control.focus();
  toast(detail.text, "bad");
});

document.getElementById("example")?.addEventListener("click", ({ currentTarget }) => {
  test.elements.content.value = currentTarget.dataset.text;
  test.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  const isSave = (event.ctrlKey || event.metaKey) && event.key === "s";
  // Enter in a one-line field would press the first button, which saves a draft.
  const isEnter = event.key === "Enter" && !event.ctrlKey && !event.metaKey && event.target.matches("#editor input");
  if (isSave || isEnter) event.preventDefault();
  if (isSave) document.getElementById("save")?.click();
});

addEventListener("beforeunload", (event) => {
  if (definition() !== saved) event.preventDefault();
});
