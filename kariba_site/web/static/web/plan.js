// Edits a plan without leaving the page, and keeps what each option would do up to date.
// The server holds no draft: each request sends the whole form, and gets the next one back.

import { keepOneAnimal } from "./table-choice.js";

const TIMEOUT_MS = 15_000;
const SECOND_TAP_MS = 600;

const byId = (id) => document.getElementById(id);
const form = byId("planning");

let queue = Promise.resolve();
let editing = false;

// One thing at a time, so that each request starts from the last one's draft.
function inTurn(work) {
  queue = queue.then(work).catch(reportError);
}

// Gives the next draft, or null if there was no answer with one.
async function ask(button) {
  const body = new URLSearchParams(new FormData(form));
  if (button) body.set(button.name, button.value);
  try {
    const options = { method: "POST", body, redirect: "manual", headers: { "HX-Request": "true" } };
    const answer = await fetch(form.action, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("draft");
  } catch {
    return null;
  }
}

// Keeps what was picked while the answer was on its way, and the focus.
async function refresh() {
  const fresh = await ask();
  if (!fresh || fresh.dataset.seq === byId("draft").dataset.seq) return;
  const focused = document.activeElement?.id;
  for (const old of form.querySelectorAll(".picker :is(input, select)")) {
    const field = fresh.querySelector(`#${old.id}`);
    if (old.matches("select") && field) field.value = old.value;
    else if (field?.value === old.value) field.checked = old.checked;
  }
  byId("draft").replaceWith(fresh);
  if (byId("notice")) byId("notice").focus();
  else if (focused) byId(focused)?.focus({ preventScroll: true });
}

async function edit(button) {
  const fresh = await ask(button);
  editing = false;
  if (!fresh) return sendAsPage(button);
  byId("draft").replaceWith(fresh);
  holdConfirm();
  (byId("notice") ?? byId("draft-title") ?? byId("any-chase"))?.focus();
  if (!byId("notice")) byId("confirm")?.scrollIntoView({ block: "nearest" });
}

// The whole page then says what is wrong, or asks to sign in.
function sendAsPage({ name, value }) {
  const field = Object.assign(document.createElement("input"), { type: "hidden", name, value });
  form.append(field);
  form.submit();
  field.remove();
}

// An edit moves the page, and a second tap must not land on Confirm.
function holdConfirm() {
  const button = byId("confirm");
  if (!button) return;
  button.disabled = true;
  setTimeout(() => (button.disabled = false), SECOND_TAP_MS);
}

form.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button?.id === "confirm" && !editing) return;
  event.preventDefault();
  if (editing || !button?.name) return;
  editing = true;
  inTurn(() => edit(button));
});

form.addEventListener("change", ({ target }) => {
  if (target.matches(".pick input")) keepOneAnimal(form, target.value);
  if (target.id === "least") byId("if-chase").checked = true;
});

document.body.addEventListener("kariba:changed", () => inTurn(refresh));
