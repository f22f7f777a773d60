{% load static %}// Kariba {{ version }}. Shows push messages and a note when there is no network, and opens a table early.
// No page of a player's is ever kept.
// It never calls skipWaiting: a page that loads while one worker replaces another can hang in Chromium.
// So each thing is kept under its plain name, where the worker in charge finds what a newer one has fetched.
const CACHE = "kariba";
const OFFLINE = "/offline?language={{ language }}";
const FILES = [{% for file in files %}"{% static file %}", {% endfor %}];

const plainName = (url) => new URL(url, location).pathname.replace(/\.[0-9a-f]{12}\./, ".");
const PLAIN_NAMES = FILES.map(plainName);
const kept = async (url) => (await caches.match(plainName(url), { cacheName: CACHE, ignoreVary: true })) ?? Response.error();

async function keep(url) {
  const answer = await fetch(url, { credentials: "omit" });
  if (!answer.ok) throw new Error(`${url} answered ${answer.status}`);
  await (await caches.open(CACHE)).put(plainName(url), answer);
}

async function dropOldCaches() {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
}

async function fetchPage({ request, preloadResponse }) {
  try {
    return (await preloadResponse) ?? (await fetch(request));
  } catch {
    return kept(OFFLINE);
  }
}

const fetchFile = (request) => fetch(request).catch(() => kept(request.url));

{% include "web/shell/sw-head-start.js" %}
async function show({ title, body, url, match, waiting }) {
  const icon = "{% static 'web/icon-192.png' %}";
  const replacing = match ? { tag: match, renotify: true } : {}; // one notice to a match
  await registration.showNotification(title, { body, icon, data: { url }, ...replacing });
  if (Number.isInteger(waiting)) await navigator.setAppBadge?.(waiting).catch(() => {});
}

async function visit(url) {
  const tab = (await clients.matchAll({ type: "window" })).find((each) => each.url === url);
  await (tab ? tab.focus() : clients.openWindow(url));
}

addEventListener("install", (event) => event.waitUntil(Promise.all([OFFLINE, ...FILES].map(keep))));
addEventListener("activate", (event) => event.waitUntil(dropOldCaches()));
// A page is then asked for while this worker starts, and not after.
addEventListener("activate", (event) => event.waitUntil(registration.navigationPreload?.enable()));
addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(visit(event.notification.data.url));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  if (request.mode === "navigate") event.respondWith(wantsHeadStart(request) ? withHeadStart(event) : fetchPage(event));
  else if (PLAIN_NAMES.includes(plainName(request.url))) event.respondWith(fetchFile(request));
});
