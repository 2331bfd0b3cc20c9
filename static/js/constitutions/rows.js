// The editor's rows: reading them as a constitution, and ranking, adding and removing them.
import Sortable from "../../vendor/sortable/sortable.esm.js";

export const form = document.getElementById("editor");
const principles = document.getElementById("principles");
const overrides = document.getElementById("contextual_overrides");
const undo = document.getElementById("undo");
const removed = [];

const field = (row, name) => row.querySelector(`[data-field="${name}"]`);
const texts = (row, ...names) => Object.fromEntries(names.map((name) => [name, field(row, name).value]));
const changed = () => form.dispatchEvent(new Event("input"));

export function definition() {
  return JSON.stringify({
    name: form.dataset.name,
    version: document.getElementById("version").value,
    preamble: document.getElementById("preamble").value,
    conflict_resolution: form.elements.mode.value,
    principles: [...principles.children].map((row) => ({
      ...texts(row, "id", "statement", "rationale"),
      priority: Number(row.dataset.priority),
      weight: field(row, "weight").value === "" ? null : field(row, "weight").valueAsNumber,
      hard: field(row, "hard").checked,
    })),
    contextual_overrides: [...overrides.children].map((row) => texts(row, "when", "promote", "demote", "reasoning")),
  });
}

// The control that a path such as `principles.2.statement` names.
export function controlAt(path) {
  const [part, index, name] = path.split(".");
  const control = document.getElementById(part);
  const row = index && control?.children[index];
  return row ? (field(row, name) ?? row.querySelector("[data-field]")) : control;
}

function renumber() {
  [...principles.children].forEach((row, index) => {
    row.querySelector(".rank").textContent = row.dataset.priority = index + 1;
  });
}

function move(row, step) {
  const neighbour = step < 0 ? row.previousElementSibling : row.nextElementSibling;
  if (!neighbour) return;
  // Moving the neighbour keeps the focus where it is.
  if (step < 0) row.after(neighbour);
  else row.before(neighbour);
  renumber();
  row.scrollIntoView({ block: "nearest" });
  document.getElementById("announcer").textContent = `${field(row, "id").value} is now number ${row.dataset.priority}`;
  changed();
}

// A new principle's id follows its first words, until someone types one or it is saved.
function suggestId(row) {
  const words = field(row, "statement").value.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["principle"];
  const stem = words.slice(0, 4).join("-").slice(0, 40);
  const taken = new Set([...principles.children].map((other) => other !== row && field(other, "id").value));
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`;
  field(row, "id").value = id;
}

// An override follows its principle's row through a change of id, and shows when that row has gone.
function offerPrinciples() {
  const rows = [...principles.children];
  for (const select of overrides.querySelectorAll("select")) {
    const chosen = select.selectedOptions[0];
    const row = chosen.row ?? rows.find((each) => field(each, "id").value === chosen.value);
    const options = rows.map((each) => Object.assign(new Option(field(each, "id").value), { row: each }));
    const kept = options.find((option) => option.row === row) ?? chosen;
    select.replaceChildren(...new Set([...options, kept]));
    kept.selected = true;
  }
}

function add(list) {
  const row = document.querySelector(`[data-row-of="${list.id}"]`).content.firstElementChild.cloneNode(true);
  const last = principles.lastElementChild;
  list.append(row);
  if (list === principles) {
    row.querySelector(".rank").textContent = row.dataset.priority = Number(last?.dataset.priority ?? 0) + 1;
    suggestId(row);
  } else if (last) {
    field(row, "promote").options[0].row = last;
    field(row, "demote").options[0].row = principles.firstElementChild;
  }
  row.querySelector("[data-field]").focus();
}

function fillWeights() {
  const rows = [...principles.children];
  rows.forEach((row, index) => (field(row, "weight").value ||= Number((1 - index / rows.length).toFixed(3))));
}

form.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-add], [data-remove], #undo");
  if (!button) return;
  if (button.dataset.add) add(document.getElementById(button.dataset.add));
  else if (button === undo) {
    const { row, list, index } = removed.pop();
    list.insertBefore(row, list.children[index] ?? null);
    if (list === principles) renumber();
    row.querySelector("[data-field]").focus();
  } else {
    const row = button.closest("li");
    const list = row.parentElement;
    removed.push({ row, list, index: [...list.children].indexOf(row) });
    row.remove();
    if (list === principles) renumber();
  }
  undo.hidden = !removed.length;
  if ("remove" in button.dataset) undo.focus();
  if (form.elements.mode.value === "weighted") fillWeights();
  changed();
});

form.addEventListener("input", ({ target }) => {
  const row = target.closest(".principle");
  if (target.dataset.field === "id") delete target.dataset.follows;
  else if (row && "follows" in field(row, "id").dataset) suggestId(row);
  if (target.name === "mode" && target.value === "weighted") fillWeights();
  if (target.name === "mode" && target.value === "contextual" && !overrides.children.length) add(overrides);
  if (row) row.querySelector(".grip").ariaLabel = `Move ${field(row, "id").value}`;
  if (!target.matches("select")) offerPrinciples();
});

principles.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !(event.target.matches(".grip") || event.altKey)) return;
  event.preventDefault();
  move(event.target.closest("li"), step);
});

Sortable.create(principles, {
  handle: ".grip",
  animation: 120,
  forceFallback: true,
  disabled: form.querySelector("fieldset").disabled,
  onEnd({ oldIndex, newIndex }) {
    if (oldIndex === newIndex) return;
    renumber();
    changed();
  },
});
offerPrinciples();
