// Steps through a replay in place. The server draws each frame, as it does without JavaScript.
const PACE_MS = 1500;

const replay = document.getElementById("replay");
const frame = document.getElementById("frame");
const autoplay = document.getElementById("autoplay");
const slider = replay.querySelector("[type=range]");
const links = replay.querySelectorAll("[data-go]");
const stops = replay.dataset.stops.split(" ");
const last = stops.length - 1;
const fetched = new Map();

let shown = slider.valueAsNumber;
let wanted = shown;
let loading = false;
let timer;

const targets = {
  first: () => 0,
  earlier: () => Math.max(wanted - 1, 0),
  later: () => Math.min(wanted + 1, last),
  last: () => last,
};
const isPlaying = () => autoplay.ariaPressed === "true";

// Null if it cannot be had now. A redirect is the sign-in page, not a frame.
function load(index) {
  if (!fetched.has(index)) {
    const answer = fetch(replay.dataset.frames + stops[index], { redirect: "error" })
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .catch(() => (fetched.delete(index), null));
    fetched.set(index, answer);
  }
  return fetched.get(index);
}

// One request at a time, so a dragged slider skips the frames that it passes.
async function go(index) {
  slider.value = wanted = index;
  if (loading) return;
  loading = true;
  while (shown !== wanted) {
    const next = wanted;
    show(next, await load(next));
  }
  loading = false;
  settle();
}

function show(index, html) {
  document.getElementById("replay-lost").hidden = html !== null;
  if (html === null) {
    slider.value = wanted = shown;
    return pause();
  }
  shown = index;
  frame.innerHTML = html;
  replay.dispatchEvent(new CustomEvent("kariba:frame", { bubbles: true, detail: stops[index] }));
}

function settle() {
  describe();
  const caption = [...frame.querySelector(".replay-caption").children];
  document.getElementById("replay-voice").textContent = caption.map((part) => part.textContent).join(". ");
  if (shown === last) pause();
  else load(shown + 1);
  clearTimeout(timer);
  if (isPlaying()) timer = setTimeout(() => go(targets.later()), PACE_MS);
  if (location.search !== stops[shown]) history.replaceState(null, "", stops[shown]);
}

function describe() {
  slider.ariaValueText = frame.querySelector("h2").textContent;
  for (const link of links) link.href = stops[targets[link.dataset.go]()];
}

function pause() {
  autoplay.ariaPressed = "false";
  clearTimeout(timer);
}

function step(event, index) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  pause();
  go(index);
}

for (const link of links) {
  link.addEventListener("click", (event) => step(event, targets[link.dataset.go]()));
}
slider.addEventListener("input", (event) => step(event, slider.valueAsNumber));
document.addEventListener("keydown", (event) => {
  const target = { ArrowLeft: targets.earlier, ArrowRight: targets.later }[event.key];
  if (target && !event.target.matches("input, select, textarea")) step(event, target());
});
autoplay.addEventListener("click", () => {
  if (isPlaying()) return pause();
  autoplay.ariaPressed = "true";
  go(wanted === last ? 0 : wanted + 1);
});

describe();
slider.hidden = autoplay.hidden = false;
