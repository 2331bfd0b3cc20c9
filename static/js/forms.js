// Forms that load another page: each is sent once, however it is clicked, reloaded or come back to.

// Until the next page arrives this one still answers clicks. The person may also stop it from arriving.
const PATIENCE = 10_000;

function leave(sender) {
  sender.toggleAttribute("data-leaving", true);
  setTimeout(() => sender.removeAttribute("data-leaving"), PATIENCE);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = event.submitter?.dataset.confirm;
  if (form.hasAttribute("data-leaving") || (question && !confirm(question))) event.preventDefault();
  if (!event.defaultPrevented && form.matches("[method=post]")) leave(form);
});
document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr } }) => {
  if (xhr.getResponseHeader("HX-Redirect") || xhr.getResponseHeader("HX-Refresh")) leave(elt);
});
document.addEventListener("htmx:confirm", (event) => {
  if (event.detail.elt.hasAttribute("data-leaving")) event.preventDefault();
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.querySelector("[data-leaving]")?.removeAttribute("data-leaving");
});

// The answer to a form takes the address of the form's page. Reload and Back then fetch that, and post nothing.
if ("posted" in document.body.dataset) {
  history.replaceState(null, "", document.referrer.startsWith(`${location.origin}/`) ? document.referrer : location.href);
}

// A filter loads the page anew at each arrow key, so its focus is carried over.
document.addEventListener("change", ({ target }) => {
  if (target.matches("form:is([data-autosubmit], [role=search]):not([hx-get]) select:focus")) sessionStorage.filter = target.name;
  target.closest("form[data-autosubmit]")?.requestSubmit();
});
if (sessionStorage.filter) document.querySelector(`main select[name="${CSS.escape(sessionStorage.filter)}"]`)?.focus();
delete sessionStorage.filter;
