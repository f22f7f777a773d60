// Keeps the table up to date, and sends moves until the server has answered.

import { actOut, hurry } from "./table-chase.js";
import { chosen, keepOneAnimal, lock, preview } from "./table-choice.js";

const TIMEOUT_MS = 15_000;
const LONGEST_PAUSE_MS = 15_000;
const SECOND_TAP_MS = 600;
const PRESS_MS = 400;
const CLOCK_MS = 60_000;

const byId = (id) => document.getElementById(id);
const board = () => byId("board");
const form = byId("move");
const { url, needs } = board().dataset;

let since = board().dataset.since; // later events are marked as new
let seen = Number(since); // what the server knows that we have looked at
let served = ""; // the board as it last came
let sending = false;
let holding;
let press; // settles when the last press of a finger or the space bar must be over
let refreshIsQueued = false;
let actionsAsked = 0;
let queue = Promise.resolve();

// One thing at a time, so that an old answer never lands on a newer board.
function inTurn(work) {
  queue = queue.then(work).catch(reportError);
}

// Gives null where asking again may help.
async function ask(address, body) {
  const options = { method: body ? "POST" : "GET", body, redirect: "manual", headers: { "HX-Request": "true" } };
  try {
    const answer = await fetch(address, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (answer.status >= 500 || answer.status === 429) return null;
    return { status: answer.status, text: await answer.text() };
  } catch {
    return null;
  }
}

function refresh() {
  if (refreshIsQueued || document.hidden) return;
  refreshIsQueued = true;
  inTurn(async () => {
    refreshIsQueued = false;
    if (sending) return; // the move's answer brings the board
    const answer = await ask(`${url}/board?since=${since}`);
    while (press) await press;
    if (answer && !sending) await show(answer);
  });
}

// A card that is replaced between the press and its release would not be chosen.
function notePress({ target }) {
  if (!target.closest("#board")) return;
  const mine = new Promise((done) => setTimeout(done, PRESS_MS)).then(() => press === mine && (press = null));
  press = mine;
}

// The server answers 204 if what may be done with the match is as shown.
async function refreshActions() {
  const mine = ++actionsAsked;
  const answer = await ask(`${url}/actions?shown=${byId("actions-shown").value}`);
  if (answer?.status !== 200 || !answer.text || mine !== actionsAsked) return;
  const focused = document.activeElement?.closest("#actions") && document.activeElement.id;
  byId("actions").innerHTML = answer.text;
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

// The form names its turn, so the server makes the move once, however often it arrives.
async function send(body) {
  const note = byId("connection");
  let answer;
  for (let pause = 1000; !(answer = await ask(form.action, body)); pause *= 2) {
    note.textContent ||= note.dataset.retrying;
    await new Promise((resolve) => {
      setTimeout(resolve, Math.min(pause, LONGEST_PAUSE_MS));
      addEventListener("online", resolve, { once: true });
    });
  }
  note.textContent = "";
  since = body.get("seq");
  sending = false;
  holdStill();
  await show(answer);
}

// A second tap on Play must not land on what takes its place, such as the link to the next match.
function holdStill() {
  clearTimeout(holding);
  document.body.classList.add("holding");
  holding = setTimeout(() => document.body.classList.remove("holding"), SECOND_TAP_MS);
}

async function show({ status, text }) {
  if (status !== 200) return reload({ atTop: true }); // the whole page says what is wrong, or asks to sign in
  const page = new DOMParser().parseFromString(text, "text/html");
  // After an upgrade the board may need other scripts and styles. Chosen cards are not lost for that.
  if (page.getElementById("board").dataset.needs !== needs && !chosen(board()).length) return reload();
  if (text === served) return markSeen();
  served = text;
  const before = { ...board().dataset };
  const known = board().textContent;
  swap(page);
  const lines = linesAfter(before.seq);
  const notes = [...board().querySelectorAll(".note, #reason")].filter((note) => !known.includes(note.textContent));
  const news = [...lines.map((line) => line.querySelector(".words")), ...notes];
  if (news.length) speak([...news, byId("status").firstElementChild]);
  await present(lines);
}

function reload({ atTop = false } = {}) {
  if (atTop) document.body.dispatchEvent(new Event("kariba:start-over"));
  else location.reload();
  return new Promise(() => {}); // nothing more is done on this page
}

// Keeps the chosen cards, the focus, the list's scrolling and a result that was closed.
function swap(page) {
  const [old, fresh] = [board(), page.getElementById("board")];
  const sameTurn = old.dataset.turn === fresh.dataset.turn;
  const focused = document.activeElement?.closest("#board, #news") && document.activeElement;
  const scrolled = sameTurn ? (byId("moves")?.scrollTop ?? 0) : 0;
  const closed = old.querySelector("dialog:not([open])")?.dataset.game;
  fresh.querySelector(`dialog[data-game="${closed}"]`)?.removeAttribute("open");
  const kept = sameTurn ? chosen(old) : [];
  old.replaceWith(fresh);
  // What the last request had to say was about the turn that is over.
  if (!sameTurn) for (const note of document.querySelectorAll("main > .note[role]:not(#connection)")) note.remove();
  for (const part of ["plan", "news"]) byId(part).replaceWith(page.getElementById(part));
  for (const box of kept) if (byId(box.id)) byId(box.id).checked = true;
  byId("moves")?.scrollTo(0, scrolled);
  if (!focused) return;
  const stays = sameTurn || !focused.form;
  ((stays && byId(focused.id)) || byId("status")).focus({ preventScroll: true });
}

function linesAfter(seq) {
  return [...document.querySelectorAll("#moves > li")].filter((line) => Number(line.dataset.seq) > seq).reverse();
}

function speak(elements) {
  const words = document.createElement("p");
  words.textContent = elements.map((element) => element.textContent).join(" ");
  byId("spoken").append(words);
  if (byId("spoken").children.length > 5) byId("spoken").firstElementChild.remove();
}

async function present(lines) {
  preview(board());
  await actOut(board(), lines);
  if (!sending) preview(board());
  await markSeen();
}

async function markSeen() {
  const seq = Number(board().dataset.seq);
  if (seq <= seen || document.hidden || !("seated" in board().dataset)) return;
  // From the cookie, since signing in from another tab replaces the token.
  const body = new URLSearchParams({ seq, csrfmiddlewaretoken: document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] });
  if (await ask(`${url}/seen`, body)) seen = seq;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (sending || !chosen(board()).length) return;
  const body = new URLSearchParams(new FormData(form));
  sending = true;
  if (board().contains(document.activeElement)) byId("play").focus();
  lock(board());
  inTurn(() => send(body));
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".pick input")) return;
  hurry();
  board().querySelector("dialog")?.close();
  keepOneAnimal(board(), target.value);
  preview(board());
});

document.addEventListener("pointerdown", notePress);
document.addEventListener("keydown", (event) => event.key === " " && notePress(event));
document.addEventListener("click", ({ target }) => target.closest(".savanna") && hurry());
document.addEventListener("visibilitychange", () => (document.hidden ? hurry() : refresh()));
document.body.addEventListener("kariba:changed", refresh);
document.body.addEventListener("kariba:changed", refreshActions);
addEventListener("beforeunload", (event) => sending && event.preventDefault());
setInterval(() => board().matches(".over") || refresh(), CLOCK_MS);

// Whoever comes back to a match that is over sees the result at once: acting out moves would hide it.
inTurn(() => present(board().matches(".over") ? [] : linesAfter(since)));
