{% load static %}// Shows push messages, and a note when there is no network. No page of a player's is ever kept.
const CACHE = "kariba-{{ version }}-{{ language }}";
const OFFLINE = "/offline?language={{ language }}";
const FILES = [{% for file in files %}"{% static file %}", {% endfor %}];

async function keepFiles() {
  const cache = await caches.open(CACHE);
  await cache.addAll([OFFLINE, ...FILES].map((url) => new Request(url, { credentials: "omit" })));
}

async function dropOldFiles() {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
}

const kept = (url) => caches.match(url, { ignoreVary: true });

async function fetchPage({ request, preloadResponse }) {
  try {
    return (await preloadResponse) ?? (await fetch(request));
  } catch {
    return (await kept(OFFLINE)) ?? Response.error();
  }
}

const fetchFile = (request) => fetch(request).catch(async () => (await kept(request.url)) ?? Response.error());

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

addEventListener("install", (event) => event.waitUntil(keepFiles().then(() => skipWaiting())));
addEventListener("activate", (event) => event.waitUntil(dropOldFiles()));
// A page is then asked for while this worker starts, and not after.
addEventListener("activate", (event) => event.waitUntil(registration.navigationPreload?.enable()));
addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(visit(event.notification.data.url));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (request.method !== "GET") return;
  if (request.mode === "navigate") event.respondWith(fetchPage(event));
  else if (FILES.includes(pathname)) event.respondWith(fetchFile(request));
});
