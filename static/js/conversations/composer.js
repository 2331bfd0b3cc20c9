// A page that is already on its way would start a second conversation.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[method=post]:has([data-composer])")) return;
  if ("sent" in form.dataset) event.preventDefault();
  form.dataset.sent = "";
});
addEventListener("pageshow", () => delete document.querySelector("form[data-sent]")?.dataset.sent);
