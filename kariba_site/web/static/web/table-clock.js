// Ticks the clock of a live match, sounds it, and asks for the board when any clock stops or starts.

import { chime, tick } from "./table-sound.js";

const BEAT_MS = 250;
const LAST_SECONDS = 10;

const board = () => document.getElementById("board");
const table = document.querySelector(".table");

// A device's clock may be wrong, so count from the server's time at which the page was made.
const age = performance.now() - (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0);
const offset = Date.parse(table.dataset.now) + age - Date.now();

let turn = board().dataset.turn;
let askedFor, lastTick;

function figures(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

function beat() {
  const isMine = board().matches(".my-turn");
  if (isMine && turn !== board().dataset.turn) chime();
  turn = board().dataset.turn;

  const clock = board().querySelector("#status time");
  if (!clock) return;
  const secondsTo = (moment) => Math.max(0, Math.ceil((Date.parse(moment) - Date.now() - offset) / 1000));
  const { changesAt, ticksTo } = clock.dataset;
  if (changesAt && changesAt !== askedFor && !secondsTo(changesAt)) {
    askedFor = changesAt;
    setTimeout(() => document.body.dispatchEvent(new CustomEvent("kariba:changed")), BEAT_MS);
  }
  if (!ticksTo) return;
  const left = secondsTo(clock.dateTime);
  const text = figures(secondsTo(ticksTo) || left);
  if (clock.textContent !== text) clock.textContent = text;
  clock.classList.add("ticking");
  clock.classList.toggle("last-seconds", left <= LAST_SECONDS);
  if (isMine && left && left <= LAST_SECONDS && left !== lastTick) tick();
  lastTick = left;
}

new MutationObserver(beat).observe(table, { childList: true }); // a new board
setInterval(beat, BEAT_MS);
beat();
