// The proposal form (examples, attached files, an unsent draft) and the dialog that shows a source.
const composer = document.getElementById("composer");
if (composer) {
  const { topic, evidence } = composer.elements;
  let files = [];

  const show = () => {
    const chosen = new DataTransfer();
    for (const file of files) chosen.items.add(file);
    evidence.files = chosen.files;
    document.getElementById("attached").replaceChildren(...files.map(chip));
  };
  const chip = (file) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "chip" });
    button.textContent = `${file.name} ×`;
    button.ariaLabel = `Remove ${file.name}`;
    button.onclick = () => {
      files = files.filter((other) => other !== file);
      show();
    };
    return button;
  };
  const attach = (more) => {
    files.push(...more);
    show();
  };

  evidence.addEventListener("change", () => attach(evidence.files));
  composer.addEventListener("dragover", (event) => event.preventDefault());
  composer.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    attach(event.dataTransfer.files);
  });
  for (const example of document.querySelectorAll("[data-example]")) {
    example.addEventListener("click", () => {
      topic.value = example.dataset.example;
      topic.focus();
    });
  }

  topic.value ||= sessionStorage.proposal ?? "";
  topic.addEventListener("input", () => (sessionStorage.proposal = topic.value));
  composer.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr.status === 200) delete sessionStorage.proposal;
  });
}

const source = document.getElementById("source");
source?.addEventListener("htmx:afterSwap", () => {
  source.showModal();
  document.getElementById("place")?.scrollIntoView({ block: "center" });
});
