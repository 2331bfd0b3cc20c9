// Previews a file as soon as it is chosen.
const form = document.getElementById("import");

form.elements.file.addEventListener("change", () => form.requestSubmit());
// Pasted text is no longer the file's, so its name must not decide the format.
form.elements.source.addEventListener("paste", ({ target }) => {
  if (target.selectionEnd - target.selectionStart === target.value.length) form.elements.filename.value = "";
});
