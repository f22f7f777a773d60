// Choosing cards, and showing what they would chase.

const boxes = (board) => [...board.querySelectorAll(".pick input")];
export const chosen = (board) => boxes(board).filter((box) => box.checked);
export const pile = (board, animal) => board.querySelector(`.pile.a${animal}`);

export function setPile(pile, count) {
  pile.dataset.count = count;
  pile.querySelector(".size").textContent = `×${count}`;
}

export function keepOneAnimal(board, animal) {
  for (const box of boxes(board)) if (box.value !== animal) box.checked = false;
}

export function lock(board) {
  for (const box of boxes(board)) box.disabled = true;
  showLabel(board, "sending");
}

export function preview(board) {
  if (!board.querySelector("#play")) return;
  for (const marked of board.querySelectorAll(".joined, .prey")) {
    marked.classList.remove("joined", "prey");
    setPile(marked, marked.dataset.count);
  }
  const cards = chosen(board);
  const label = showLabel(board, cards.length ? `${cards[0].value}x${cards.length}` : "none");
  if (!cards.length) return;
  const joined = pile(board, cards[0].value);
  joined.classList.add("joined");
  joined.querySelector(".size").textContent = `×${Number(joined.dataset.count) + cards.length}`;
  if (label?.dataset.prey) pile(board, label.dataset.prey).classList.add("prey");
}

// The button is never `disabled`, which would drop the keyboard's focus.
function showLabel(board, name) {
  const button = board.querySelector("#play");
  for (const label of button.children) label.hidden = label.dataset.label !== name;
  button.setAttribute("aria-disabled", name === "none" || name === "sending");
  return button.querySelector(":scope > :not([hidden])");
}
