// A short message in the corner.
export function toast(text, tone = "good") {
  const note = Object.assign(document.createElement("div"), { className: `toast ${tone}`, textContent: text });
  const corner = document.querySelector(".toasts");
  [...corner.children].find((older) => older.textContent === text)?.remove();
  corner.append(note);
  setTimeout(() => note.remove(), tone === "bad" ? 9000 : 4000);
}
