{% load static %}// A table that is opened from outside the site, as from a notice, gets a head start: the browser is
// given this opening at once, and loads the table's files while the server's page is on its way.
// The last line keeps half a table from being painted.
const OPENING = `<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<link rel="preload" as="style" href="{% static 'web/at-table.css' %}">
<link rel="modulepreload" href="{% static 'web/at-table.js' %}">
<link rel="preload" as="image" href="{% static 'web/icon.svg' %}">
<link rel="expect" blocking="render" href="#footer">`;
const ASK_AGAIN = `<script src="{% static 'web/reload.js' %}"></script>`;
const TABLE = /^\/matches\/[0-9a-f-]{36}$/;
// The opening must go out before the page's own headers are known, so it borrows these from the offline page.
const POLICIES = [
  "Content-Type", "Cache-Control", "Content-Security-Policy", "Cross-Origin-Embedder-Policy", "Cross-Origin-Opener-Policy",
  "Permissions-Policy", "Referrer-Policy", "X-Content-Type-Options", "X-Frame-Options",
];

const askedAgain = new Set();

const policiesOf = ({ headers }) => POLICIES.filter((name) => headers.has(name)).map((name) => [name, headers.get(name)]);
const haveSamePolicies = (one, other) => POLICIES.every((name) => one.headers.get(name) === other.headers.get(name));

// Within the site, the page that is being left should stay in view until the next has come.
function wantsHeadStart({ url, referrer }) {
  const isFromAPage = referrer.startsWith(`${location.origin}/`) && referrer !== location.href;
  return !askedAgain.delete(url) && !isFromAPage && TABLE.test(new URL(url).pathname);
}

async function withHeadStart(event) {
  const model = await kept(OFFLINE).catch(() => null);
  if (!model?.ok) return fetchPage(event);
  const { readable, writable } = new TransformStream();
  event.waitUntil(sendInParts(event, model, writable).catch(() => writable.abort()));
  return new Response(readable, { headers: policiesOf(model) });
}

async function sendInParts(event, model, writable) {
  await new Response(OPENING).body.pipeTo(writable, { preventClose: true });
  const page = await fetchPage(event);
  if (page.status === 200 && haveSamePolicies(page, model)) return page.body.pipeTo(writable);
  // Only the browser can follow a redirect, or obey another status or policy.
  askedAgain.add(event.request.url);
  await new Response(ASK_AGAIN).body.pipeTo(writable);
  if (page.status === 200) await keep(OFFLINE); // the site's policies have changed
}
