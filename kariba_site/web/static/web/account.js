// Small comforts in settings. Every page works without them.
const DOUBLE_TAP_MS = 1500;

// A reload would post the form again, and make a second token, app or webhook.
const shownOnce = document.querySelector("[data-shown-once]");
if (shownOnce) history.replaceState(null, "", shownOnce.dataset.shownOnce);

for (const form of document.querySelectorAll(".settings form")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < DOUBLE_TAP_MS) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

for (const button of document.querySelectorAll(".secret button")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    const lines = [...button.parentElement.querySelectorAll("code")].map((code) => code.textContent);
    await navigator.clipboard.writeText(lines.join("\n"));
    button.textContent = button.dataset.copied;
  });
}

const useZone = document.querySelector("#device-zone");
if (useZone) {
  const zones = useZone.form.elements.time_zone;
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  useZone.hidden = zones.value === here || ![...zones.options].some((zone) => zone.value === here);
  useZone.addEventListener("click", () => {
    zones.value = here;
    zones.focus();
  });
}
