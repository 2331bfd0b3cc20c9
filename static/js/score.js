// When the overview refreshes itself, open tables stay open and a score that moved is shown to have.
let before;

document.addEventListener("htmx:oobBeforeSwap", () => {
  before ??= {
    open: [...document.querySelectorAll("details[id][open]")].map((table) => [table.id, table.lastElementChild.scrollTop]),
    score: document.getElementById("score-value").textContent,
  };
});

document.addEventListener("htmx:oobAfterSwap", ({ target }) => {
  if (target.id !== "figures" || !before) return;
  for (const [id, scrolled] of before.open) {
    const table = document.getElementById(id);
    if (table) Object.assign(table, { open: true }).lastElementChild.scrollTop = scrolled;
  }
  const score = document.getElementById("score-value");
  score.classList.toggle("flash", score.textContent !== before.score);
  before = undefined;
});
