// Suggests names in any <input list="names">. Commas part several, and the last is completed.
const PAUSE_MS = 200;
const list = document.getElementById("names");
let timer;

async function suggest(input) {
  const typed = input.value;
  const [, earlier, start] = typed.match(/^(.*[,\s])?(.*)$/s);
  const answer = await fetch(`${list.dataset.url}?${new URLSearchParams({ q: start })}`);
  const { names } = await answer.json();
  if (input.value !== typed) return;
  const chosen = (earlier ?? "").split(/[,\s]+/);
  const others = names.filter((name) => !chosen.includes(name));
  list.replaceChildren(...others.map((name) => new Option("", (earlier ?? "") + name)));
}

function soon({ target }) {
  if (target.list !== list) return;
  clearTimeout(timer);
  // With no suggestions, a name can still be typed.
  timer = setTimeout(() => suggest(target).catch(() => {}), PAUSE_MS);
}

document.addEventListener("focusin", soon);
document.addEventListener("input", soon);
