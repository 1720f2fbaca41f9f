// Keeps a page current without disturbing its reader, and says so when it cannot.
"use strict";

// The stream speaks at least every five seconds, and comes back within one when it ends.
const SILENCE = 15000;
const RECONNECT = 2500;

const live = document.body.dataset;
const followed = () => document.querySelector("#transcript[data-follow]");
let stream = null;
let watchdog = 0;
let currentAt = new Date();
let refreshing = Promise.resolve();

// A browser allows few connections to one host, so only a visible tab holds one.
function follow() {
  stream?.close();
  clearTimeout(watchdog);
  if (document.hidden || !live.stream) return;
  const cursor = followed() ? `&after=${followed().lastElementChild?.dataset.id ?? 0}` : "";
  let broken = false;
  stream = new EventSource(live.stream + cursor);
  stream.addEventListener("entries", (event) => append(event.data));
  stream.addEventListener("version", (event) => {
    broken = false;
    expectWithin(SILENCE);
    refresh(event.data);
  });
  stream.addEventListener("error", () => {
    if (!broken) expectWithin(RECONNECT);
    broken = true;
  });
  expectWithin(SILENCE);
}

// A stream does not say why it failed, but asking for the page does.
function expectWithin(milliseconds) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => refresh().then(follow), milliseconds);
}

function append(html) {
  const box = followed().parentElement;
  const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 80;
  followed().insertAdjacentHTML("beforeend", html);
  if (atEnd) box.scrollTop = box.scrollHeight;
}

// refresh brings the page up to a version, or without one to whatever is newest.
function refresh(version) {
  refreshing = refreshing
    .then(() => (version === live.version ? "" : fetchPage()))
    .catch(() => "silent")
    .then(showOutdated);
  return refreshing;
}

// fetchPage returns why the page is out of date, or "".
async function fetchPage() {
  const reply = await fetch(live.address, { signal: AbortSignal.timeout(SILENCE) });
  if (!reply.ok) return { 401: "signed-out", 403: "gone", 404: "gone" }[reply.status] ?? "silent";
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  morph(document.getElementById("page"), fresh.getElementById("page"));
  live.version = fresh.body.dataset.version;
  document.title = fresh.title;
  return "";
}

function showOutdated(why) {
  if (!why) currentAt = new Date();
  if (why === (live.outdated ?? "")) return;
  const banner = document.getElementById("outdated");
  banner.replaceChildren();
  delete live.outdated;
  if (!why) return;
  live.outdated = why;
  banner.append(document.getElementById(`outdated-${why}`).content.cloneNode(true));
  banner.querySelector("time").textContent = currentAt.toLocaleTimeString([], { timeStyle: "short" });
}

// morph makes the page like a fresh copy, apart from what its reader has entered or unfolded.
function morph(page, fresh) {
  [page, fresh].forEach(identifyFields);
  const kept = new Set([...page.querySelectorAll("input, textarea, select")].filter(isEntered));
  Idiomorph.morph(page, fresh, {
    callbacks: {
      beforeNodeMorphed: (node) => !kept.has(node) && node !== followed() && !node.matches?.("input[name=once], select:focus"),
      beforeAttributeUpdated: (name, node) => !(name === "open" && node.matches("details")),
    },
  });
  [...kept].filter((field) => !field.isConnected && field.matches("textarea, [type=text]")).forEach(rescue);
}

// With ids, a field is never mistaken for that of another form.
function identifyFields(root) {
  for (const form of root.querySelectorAll("form")) {
    form.id ||= `form:${form.getAttribute("action")}`;
    [...form.elements].forEach((field, index) => (field.id ||= `${form.id}:${field.name}:${index}`));
  }
}

function isEntered(field) {
  if (field.hasAttribute("data-entered")) return true;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  if (field.type === "checkbox" || field.type === "radio") return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

// forget takes a text field back to what the page first gave it.
function forget(field) {
  field.value = field.defaultValue = field.dataset.entered ?? field.defaultValue;
  delete field.dataset.entered;
}

// rescue keeps the text of a field whose form has gone.
function rescue(field) {
  if (!field.value.trim()) return;
  const box = document.getElementById("unsent");
  const text = box.querySelector("textarea");
  text.value = [text.value, field.value].filter(Boolean).join("\n\n");
  box.hidden = false;
  box.scrollIntoView({ block: "nearest" });
}

// Sent to a daemon that is away, a form would end on the browser's error page.
document.addEventListener("submit", (event) => {
  if (live.outdated !== "silent" || event.target.matches(".who")) return;
  event.preventDefault();
  document.querySelector("#outdated .held").hidden = false;
});

// After a refusal the address is a form's, which a reload would send again.
if (live.address) history.replaceState(null, "", live.address + location.hash);
document.addEventListener("visibilitychange", follow);
window.addEventListener("pagehide", () => stream?.close());
window.addEventListener("pageshow", follow);
followed()?.parentElement.scrollTo(0, followed().scrollHeight);
