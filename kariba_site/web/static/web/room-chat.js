// The chat. Only messages come and go: the box that one types in is never replaced.
const find = (id) => document.getElementById(id);
const [chat, log, form, readForm] = ["chat", "chat-log", "chat-form", "chat-read"].map(find);
const TIMEOUT_MS = 15000;
let inSight = false;
let sending = false;
let asked = 0;
let said = 0; // tells a new message from a repeat of the last one
let unread = 0;

async function ask(url, sent) {
  const options = { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  if (sent) Object.assign(options, { method: "POST", body: new URLSearchParams([...new FormData(sent), ["said", said]]) });
  return fetch(url, options).catch(() => null);
}

async function refresh() {
  const mine = ++asked;
  const answer = await ask(chat.dataset.url);
  const html = answer?.ok && !answer.redirected && (await answer.text().catch(() => ""));
  if (!html || mine !== asked) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  merge(fresh.getElementById("chat-log"));
  find("chat-unread")?.replaceWith(fresh.getElementById("chat-unread"));
  showMute(fresh.getElementById("chat-muted"));
  markRead();
}

// What was typed before a mute stays in its box.
function showMute(note) {
  if (note.isEqualNode(find("chat-muted"))) return;
  find("chat-muted").replaceWith(note);
  find("chat-fault").textContent = "";
  form.hidden = !note.hidden && !form.elements.text.value;
}

// Those already shown stay, so that a screen reader speaks only the new ones.
function merge(fresh) {
  const [list, wanted] = [log.firstElementChild, [...fresh.firstElementChild.children]];
  const ids = new Set(wanted.map((each) => each.id));
  for (const each of [...list.children]) if (!ids.has(each.id)) each.remove();
  wanted.forEach((each, place) => {
    if (list.children[place]?.id !== each.id) list.insertBefore(each, list.children[place] ?? null);
  });
  for (const field of chat.querySelectorAll("[name=read]")) field.value = fresh.dataset.last;
  unread = Number(fresh.dataset.unread);
}

async function markRead() {
  if (!unread || !inSight || document.hidden) return;
  const shown = unread;
  unread = 0;
  if ((await ask(readForm.action, readForm))?.ok) find("chat-unread")?.toggleAttribute("hidden", !unread);
  else unread ||= shown;
}

async function send(event) {
  event.preventDefault();
  if (sending) return;
  sending = true;
  const text = form.elements.text.value;
  const answer = await ask(form.action, form);
  sending = false;
  if (answer?.headers.has("HX-Refresh")) return document.body.dispatchEvent(new Event("kariba:start-over")); // the draft is kept
  const isSent = answer?.status === 204;
  find("chat-fault").textContent = isSent ? "" : await faultIn(answer);
  if (isSent) sent(text);
}

// Only a missing answer is the connection's fault.
async function faultIn(answer) {
  const text = await answer?.text().catch(() => {});
  if (text === undefined) return chat.dataset.offline;
  if (answer.status < 500 && answer.headers.get("Content-Type")?.startsWith("text/plain")) return text;
  return new DOMParser().parseFromString(text, "text/html").getElementById("why")?.textContent ?? chat.dataset.failed;
}

// The count changes only now, so sending again after a lost answer says it once.
function sent(words) {
  const { text } = form.elements;
  if (text.value.startsWith(words)) text.value = text.value.slice(words.length);
  said++;
  for (const mark of log.querySelectorAll(".count")) mark.remove();
  log.scrollTop = 0;
  refresh();
}

// The page is loaded anew when the match starts, or a button is pressed.
function keepDraft(box, name) {
  box.value ||= sessionStorage.getItem(name) ?? "";
  addEventListener("pagehide", () => {
    if (box.value && !sending) sessionStorage.setItem(name, box.value);
    else sessionStorage.removeItem(name);
  });
}

if (chat) { // a table may have none
  unread = Number(log.dataset.unread);
  readForm.hidden = true;
  form.addEventListener("submit", send);
  form.elements.text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  document.body.addEventListener("kariba:changed", refresh);
  new IntersectionObserver((entries) => {
    inSight = entries.at(-1).intersectionRatio >= 0.8;
    markRead();
  }, { threshold: 0.8 }).observe(log);
  keepDraft(form.elements.text, `draft ${chat.dataset.reader} ${form.action}`);
}
