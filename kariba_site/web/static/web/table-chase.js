// Acts out moves on a board that shows their outcome already: it winds back, and plays forward.

import { pile, setPile } from "./table-choice.js";

const MOST_MOVES = 5;
const FIRST_LOOK_MS = 250; // a page that has just come is drawn before anything flies
const running = new Set();
let hurried = false;

// Jumps to the outcome, for a player who wants to get on.
export function hurry() {
  hurried = true;
  for (const animation of running) animation.finish();
}

export async function actOut(board, lines) {
  const moves = lines.filter((line) => line.dataset.game === board.dataset.game && line.dataset.animal);
  if (!moves.length || document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const shown = moves.slice(-MOST_MOVES).map((line) => parts(board, line));
  const caption = board.querySelector(".caption span");
  const lastWords = caption.textContent;
  hurried = false;
  board.classList.add("acting");
  shown.slice().reverse().forEach(takeBack);
  if (document.readyState !== "complete") await animate(caption, [], FIRST_LOOK_MS);
  for (const move of shown) {
    caption.textContent = move.words;
    await arrive(move);
    if (move.prey) await chase(move);
    await animate(caption, [], 350);
  }
  caption.textContent = lastWords;
  board.classList.remove("acting");
}

function parts(board, line) {
  const { seat, animal, count, prey, chased } = line.dataset;
  return {
    player: board.querySelectorAll(".player")[seat],
    herd: pile(board, animal),
    prey: prey && pile(board, prey),
    count: Number(count),
    chased: Number(chased),
    words: line.querySelector(".words").textContent,
  };
}

function takeBack({ player, herd, prey, count, chased }) {
  grow(herd, -count);
  if (prey) grow(prey, chased);
  score(player, -chased);
}

async function arrive({ player, herd, count }) {
  await fly(herd, count, [{ ...towards(herd, player), scale: 0.4, opacity: 0.3 }, {}]);
  grow(herd, count);
}

async function chase({ player, herd, prey, chased }) {
  const lunge = { ...towards(herd, prey, 0.55), scale: 1.3, offset: 0.6 };
  const fright = [{ rotate: "0deg" }, { rotate: "-14deg" }, { rotate: "14deg" }, { rotate: "0deg" }];
  await Promise.all([fly(herd, 1, [{}, lunge, {}]), animate(prey, fright, 420)]);
  grow(prey, -chased);
  await fly(prey, chased, [{}, { ...towards(prey, player), scale: 0.3, rotate: "40deg" }]);
  score(player, chased);
  await animate(player.querySelector(".points b"), [{ scale: 1.9 }, { scale: 1 }], 250);
}

// Copies of a pile's card move through the keyframes, one a little after another.
function fly(pile, count, keyframes) {
  const { left, top, width } = pile.getBoundingClientRect();
  const flights = Array.from({ length: count }, async (_, place) => {
    const card = pile.querySelector(".card").cloneNode(true);
    card.classList.add("flying");
    card.ariaHidden = "true";
    Object.assign(card.style, { left: `${left}px`, top: `${top}px` });
    card.style.setProperty("--card-width", `${width}px`);
    document.body.append(card);
    await animate(card, keyframes, 420, place * 70);
    card.remove();
  });
  return Promise.all(flights);
}

async function animate(element, keyframes, duration, delay = 0) {
  if (hurried) return;
  const animation = element.animate(keyframes, { duration, delay, easing: "ease-in-out", fill: "backwards" });
  running.add(animation);
  await animation.finished.catch(() => {});
  running.delete(animation);
}

function towards(from, to, share = 1) {
  const [a, b] = [from, to].map((element) => element.getBoundingClientRect());
  const x = b.left + b.width / 2 - (a.left + a.width / 2);
  const y = b.top + b.height / 2 - (a.top + a.height / 2);
  return { translate: `${x * share}px ${y * share}px` };
}

function grow(pile, cards) {
  setPile(pile, Number(pile.dataset.count) + cards);
}

function score(player, points) {
  const figure = player.querySelector(".points b");
  figure.textContent = Number(figure.textContent) + points;
}
