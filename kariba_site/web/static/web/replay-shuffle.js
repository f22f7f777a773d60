// Checks each game's shuffle from the record, with no help from the server: see docs/playing/rules.md.
const DECK_SIZE = 64;
const CARDS_PER_ANIMAL = 8;

const panel = document.getElementById("shuffle");
const seals = [...panel.querySelectorAll("[data-seal]")].map((seal) => seal.textContent);

const fromHex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
const toHex = (buffer) => [...new Uint8Array(buffer)].map((byte) => byte.toString(16).padStart(2, "0")).join("");

async function shuffledDeck(secret, entropy) {
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const placed = async (card) => {
    const message = new TextEncoder().encode([...entropy, card].join("\n"));
    return { card, place: toHex(await crypto.subtle.sign("HMAC", key, message)) };
  };
  const cards = await Promise.all([...Array(DECK_SIZE).keys()].map(placed));
  cards.sort((one, other) => (one.place < other.place ? -1 : 1));
  return cards.map(({ card }) => Math.floor(card / CARDS_PER_ANIMAL) + 1);
}

async function verdictOn(game, entropy, seal) {
  const secret = fromHex(game.secret);
  const digest = toHex(await crypto.subtle.digest("SHA-256", secret));
  if (digest !== game.commitment || digest !== seal) return "seal";
  return String(await shuffledDeck(secret, entropy)) === String(game.deck) ? "fair" : "deck";
}

async function check() {
  const { games, entropy } = await (await fetch(panel.dataset.record)).json();
  for (const [index, row] of panel.querySelectorAll("[data-game]").entries()) {
    const verdict = await verdictOn(games[index], entropy, seals[index]);
    row.querySelector(`[data-verdict=${verdict}]`).hidden = row.hidden = false;
  }
}

function admit(trouble) {
  panel.querySelector(`[data-trouble=${trouble}]`).hidden = false;
}

if (globalThis.crypto?.subtle) check().catch(() => admit("record"));
else admit("crypto");
