// Keeps a clear-up's progress current, without a reload that would lose what is being typed.
const PAUSE_MS = 1500;

async function refresh() {
  const shown = document.querySelector("#progress[data-working]");
  if (!shown) return;
  try {
    const page = await (await fetch(location.href)).text();
    const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("progress");
    if (fresh) shown.replaceWith(fresh);
  } catch {
    // The connection is down, and the next round asks again.
  }
  setTimeout(refresh, PAUSE_MS);
}

setTimeout(refresh, PAUSE_MS);
