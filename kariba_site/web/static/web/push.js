// Turning Web Push on for this browser. The server's list says whether it is on.
const form = document.querySelector("#push");

function show(state) {
  for (const part of form.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").includes(state);
  }
}

async function subscribed() {
  const worker = await navigator.serviceWorker.getRegistration();
  return worker?.pushManager.getSubscription();
}

async function look() {
  if (!(navigator.serviceWorker && window.PushManager && window.Notification)) return show("unable");
  if (Notification.permission === "denied") return show("denied");
  const endpoint = (await subscribed())?.endpoint;
  const devices = [...document.querySelectorAll("[data-endpoint]")];
  const thisOne = devices.find((device) => device.dataset.endpoint === endpoint);
  if (thisOne) thisOne.querySelector(".tag").hidden = false;
  show(thisOne ? "on" : "off");
}

async function turnOn() {
  if ((await Notification.requestPermission()) !== "granted") return show("denied");
  await navigator.serviceWorker.register("/sw.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await subscribed())?.unsubscribe(); // it may be for a key that the server has given up
  const options = { userVisibleOnly: true, applicationServerKey: form.dataset.key };
  form.elements.subscription.value = JSON.stringify(await pushManager.subscribe(options));
  form.submit();
}

form.querySelector("button").addEventListener("click", async ({ currentTarget: button }) => {
  button.disabled = true;
  await turnOn().catch(() => show("failed"));
  button.disabled = false;
});
look().catch(() => show("unable"));
