// When the overview refreshes itself, a score that moved is shown to have.
let before = document.getElementById("score-value").textContent;

document.addEventListener("htmx:oobAfterSwap", () => {
  const score = document.getElementById("score-value");
  if (score.textContent !== before) score.classList.add("flash");
  before = score.textContent;
});
