// Keyboard shortcuts and small conveniences. Every page works without them.
"use strict";

function moveFocus(step) {
  const rows = [...document.querySelectorAll(".row .title a")];
  const current = rows.findIndex((link) => link.closest(".row").contains(document.activeElement));
  rows[Math.max(0, Math.min(rows.length - 1, current + step))]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.target.closest("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j") moveFocus(1);
  if (event.key === "k") moveFocus(-1);
  if (event.key === "/" && document.querySelector("#search")) {
    event.preventDefault();
    document.querySelector("#search").focus();
  }
});

// A rejection needs a reason, and an approval does not.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button[name=decision]");
  if (!button) return;
  const note = button.form.elements.note;
  note.setCustomValidity(button.value === "rejected" && !note.value.trim() ? "Say why you reject it." : "");
});

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select")) event.target.form.requestSubmit();
});

// Going back restores a filter as it was left, above the list from before it was changed.
window.addEventListener("pageshow", () => document.querySelector(".filters")?.reset());

const draftEdits = () => [...document.querySelectorAll("#editor textarea")].filter(isEntered);

// Only this folds the editor away, since hidden edits would be approved under a text that does not show them.
document.addEventListener("click", (event) => {
  if (!event.target.matches("#discard") || (draftEdits().length && !confirm("Discard your edits to the draft?"))) return;
  draftEdits().forEach(forget);
  document.getElementById("editor").open = false;
  document.querySelector("#editor > summary").focus();
});

document.addEventListener("toggle", (event) => {
  if (event.target.matches("#editor[open]")) document.getElementById("edit-summary").focus();
}, true);
