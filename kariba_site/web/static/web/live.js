// Keeps a tab up to date: fires `kariba:changed` on <body>, counts the turns that wait, and says
// when the server is out of reach.
const { body } = document;
const SETTLE_MS = 60; // events come in bursts
const PAINT_MS = 150;
const RECOUNT_MS = 60_000; // a hidden tab has no stream, and a table's tells of one match only
const CLOSE_MS = 15_000; // between fresh times in a list, when a deadline is close
const LOOK_MS = 5_000; // for the server, from the offline page
const LONGEST_WAIT_MS = 30_000;
const TIMEOUT_MS = 15_000;

let source, opening, retry, settling;
let failures = 0;
let formSentAt = -Infinity;
let place = body.dataset.stream?.includes("/me/") ? body.dataset.renderedAt : null;

const counter = () => document.getElementById("my-turns");

function changed() {
  clearTimeout(settling);
  settling = setTimeout(() => {
    body.dispatchEvent(new CustomEvent("kariba:changed"));
    recount();
  }, SETTLE_MS);
}

function showOffline(isOffline) {
  const sign = document.getElementById("offline");
  if (!sign || isOffline === "offline" in body.dataset) return;
  body.toggleAttribute("data-offline", isOffline);
  sign.textContent = isOffline ? sign.dataset.words : "";
  if (!isOffline) changed();
}

// A phone may think that it is online when nothing gets through, so each request is the test.
async function reach(path, options) {
  const silence = setTimeout(showOffline, TIMEOUT_MS, true);
  try {
    const answer = await fetch(path, options);
    showOffline(answer.status >= 500 || !navigator.onLine); // it may have been on its way already
    return answer;
  } catch (error) {
    if (error.name !== "AbortError") showOffline(true);
    throw error;
  } finally {
    clearTimeout(silence);
  }
}

// Loads the page anew at its top, where it says why. A plain reload would keep its place.
// It must not cancel a form on its way: signing in as someone else is what ends this page's session.
function startOver() {
  const wait = formSentAt + TIMEOUT_MS - performance.now();
  if (wait > 0) return setTimeout(startOver, wait);
  scrollTo(0, 0);
  location.reload();
}

async function ask(path, options = {}) {
  // From the cookie, since signing in from another tab replaces the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";
  const headers = { "HX-Request": "true", "X-CSRFToken": token };
  const answer = await reach(path, { headers, ...options });
  if (answer.headers.has("HX-Refresh")) startOver(); // signed out or suspended: show no hand any longer
  if (answer.status !== 200) throw new Error(`${path} answered ${answer.status}`);
  return answer.json();
}

async function open({ catchUp }) {
  close();
  if (!body.dataset.stream || !counter() || document.hidden || !navigator.onLine) return;
  const { signal } = (opening = new AbortController());
  try {
    const { ticket } = await ask("/ticket", { method: "POST", signal });
    if (!signal.aborted) listen(ticket, catchUp);
  } catch {
    if (!signal.aborted) tryAgain();
  }
}

function listen(ticket, catchUp) {
  const url = new URL(body.dataset.stream, location.href);
  url.searchParams.set("ticket", ticket);
  if (place) url.searchParams.set("after", place);
  source = new EventSource(url);
  source.onopen = () => {
    failures = 0;
    body.dataset.live = "open";
    if (catchUp) changed();
  };
  source.onmessage = (event) => {
    place = event.lastEventId || place;
    changed();
  };
  source.addEventListener("chat", changed);
  source.onerror = tryAgain; // the browser's own retry would show a ticket that has lapsed
}

function close() {
  clearTimeout(retry);
  opening?.abort();
  source?.close();
  delete body.dataset.live;
}

function tryAgain() {
  close();
  const wait = Math.min(LONGEST_WAIT_MS, 1000 * 2 ** failures++) * (0.5 + Math.random() / 2);
  retry = setTimeout(open, wait, { catchUp: true });
}

function wake() {
  if (document.hidden) return close();
  if (navigator.onLine) changed();
  open({ catchUp: true });
}

async function recount() {
  if (!counter() || !navigator.onLine) return;
  const answer = await ask("/turns").catch(() => null);
  if (!answer) return;
  counter().dataset.count = answer.waiting;
  counter().textContent = answer.waiting || "";
  showCount();
}

const isShown = (selector) => !document.hidden && document.querySelector(selector);

function showCount() {
  if (!counter()) return;
  const count = Number(counter().dataset.count);
  document.title = (count ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  navigator.setAppBadge?.(count).catch(() => {});
}

function fillIn() {
  for (const input of document.querySelectorAll("input[name=entropy]")) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    input.value ||= Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  }
  for (const input of document.querySelectorAll("input[type=hidden][name=time_zone]")) {
    input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
}

// Whoever uses this device next must not be sent the last player's notices.
async function signOut(event) {
  event.preventDefault();
  const forget = async () => {
    navigator.clearAppBadge?.().catch(() => {});
    const worker = await navigator.serviceWorker?.getRegistration();
    await (await worker?.pushManager?.getSubscription())?.unsubscribe();
  };
  close();
  await Promise.race([forget().catch(() => {}), new Promise((done) => setTimeout(done, 1500))]);
  event.target.submit();
}

// A page with nobody signed in has the other tabs ask the server at once, so that no hand stays in view.
function watchOtherTabs() {
  const tabs = new BroadcastChannel("signed-out");
  tabs.onmessage = recount;
  if (!document.getElementById("sign-out")) tabs.postMessage(null);
}

// The offline page stands at the address that was asked for.
function waitForServer() {
  document.getElementById("try-again").addEventListener("click", (event) => {
    event.preventDefault(); // the link itself would drop the fragment
    location.reload();
  });
  const look = async () => (await fetch("/healthz").catch(() => null))?.ok && location.reload();
  if (location.pathname !== "/offline") setInterval(() => document.hidden || look(), LOOK_MS);
}

function closeMenu(event) {
  const menu = document.querySelector(".menu[open]");
  if (!menu || (event.key ? event.key !== "Escape" : menu.contains(event.target))) return;
  menu.open = false;
  if (event.key) menu.querySelector("summary").focus();
}

function dress() {
  fillIn();
  showCount();
}

document.addEventListener("visibilitychange", wake);
document.addEventListener("htmx:afterSettle", dress);
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => detail.xhr.getResponseHeader("HX-Refresh") && scrollTo(0, 0));
body.addEventListener("kariba:start-over", startOver);
document.addEventListener("click", closeMenu);
document.addEventListener("keydown", closeMenu);
document.getElementById("sign-out")?.addEventListener("submit", signOut);
addEventListener("online", () => (body.matches(".offline") ? location.reload() : wake()));
addEventListener("online", () => counter() || showOffline(false));
addEventListener("offline", () => {
  close();
  showOffline(true);
});
addEventListener("submit", (event) => event.defaultPrevented || (formSentAt = performance.now()));
addEventListener("pagehide", close);
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  formSentAt = -Infinity;
  wake();
});
// A list's times left change with no event. `changed` counts the turns too.
setInterval(() => (isShown(".time-left") ? changed() : recount()), RECOUNT_MS);
setInterval(() => isShown(".time-left.close") && changed(), CLOSE_MS);
// Any sooner, these would hold up what the page still needs: a slow line, and then its first paint.
addEventListener("load", () => {
  retry = setTimeout(open, PAINT_MS, { catchUp: false });
  setTimeout(() => navigator.serviceWorker?.register("/sw.js").catch(() => {}), PAINT_MS);
});
if (body.matches(".offline")) waitForServer();
else watchOtherTabs();
dress();
