// Keeps a page current and adds keyboard shortcuts. Every page works without it.
"use strict";

const page = document.body;
const transcript = document.querySelector("#transcript[data-follow]");
let stream = null;
let refreshing = Promise.resolve();

// A browser allows few connections to one host, so only a visible tab holds one.
function follow() {
  stream?.close();
  if (document.hidden || !page.dataset.stream) return;
  const cursor = transcript ? `&after=${transcript.lastElementChild?.dataset.id ?? 0}` : "";
  const source = (stream = new EventSource(page.dataset.stream + cursor));
  source.addEventListener("entries", (event) => append(event.data));
  source.addEventListener("version", (event) => {
    refreshing = refreshing.then(() => refresh(event.data)).catch(() => {});
  });
  source.addEventListener("error", () => {
    if (source.readyState === EventSource.CLOSED) setTimeout(follow, 5000);
  });
}

function append(html) {
  const box = transcript.parentElement;
  const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 80;
  transcript.insertAdjacentHTML("beforeend", html);
  if (atEnd) box.scrollTop = box.scrollHeight;
}

// refresh fetches the page again and swaps the regions that have changed.
async function refresh(version) {
  if (version === page.dataset.version) return;
  const reply = await fetch(location.href);
  if (!reply.ok) return;
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  page.dataset.version = fresh.body.dataset.version;
  document.title = fresh.title;
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(region.id);
    if (next) swap(region, next);
  }
}

// swap keeps what the reader has typed, unfolded and focused.
function swap(region, next) {
  const fields = [...region.querySelectorAll("textarea, input[type=text]")];
  if (fields.some((field) => field.value !== field.defaultValue)) return;
  for (const fold of region.querySelectorAll("details[id]")) {
    next.querySelector(`#${CSS.escape(fold.id)}`)?.toggleAttribute("open", fold.open);
  }
  if (region.isEqualNode(next)) return;
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  region.replaceWith(next);
  if (!focused) return;
  const same = (other) => other.isEqualNode(focused) && other.form?.action === focused.form?.action;
  [...next.querySelectorAll(focused.tagName)].find(same)?.focus({ preventScroll: true });
}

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

document.addEventListener("visibilitychange", follow);
window.addEventListener("pagehide", () => stream?.close());
window.addEventListener("pageshow", follow);
transcript?.parentElement.scrollTo(0, transcript.scrollHeight);
