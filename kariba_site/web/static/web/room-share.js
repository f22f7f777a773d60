// Copying or sharing the invitation's link, where the browser can.
const find = (id) => document.getElementById(id);

function reveal() {
  if (!find("join-link")) return;
  find("copy-link").hidden = false;
  find("share-link").hidden = !navigator.share;
}

async function copy({ dataset }) {
  find("join-link").select();
  try {
    await navigator.clipboard.writeText(find("join-link").value);
    find("copied").textContent = dataset.done;
  } catch {
    find("copied").textContent = dataset.failed; // there is no clipboard without HTTPS
  }
}

function share({ dataset }) {
  // It is rejected when the player closes the sheet.
  navigator.share({ text: dataset.text, url: find("join-link").value }).catch(() => {});
}

document.addEventListener("click", ({ target }) => {
  if (target.id === "copy-link") copy(target);
  if (target.id === "share-link") share(target);
  if (target.id === "join-link") target.select();
});
document.addEventListener("htmx:afterSwap", reveal);
reveal();
