// The two sounds of a live match, and the switch for them, which this device remembers.

const KEY = "kariba-sound";
const toggle = document.getElementById("sound"); // only a player of a live match has one

let audio;

// A browser lets a page sound only once it has been touched.
function wake() {
  if (!toggle.checked || navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  return audio.resume();
}

function note(hertz, delay, seconds) {
  if (!toggle?.checked || audio?.state !== "running") return;
  const start = audio.currentTime + delay;
  const tone = new OscillatorNode(audio, { type: "triangle", frequency: hertz });
  const volume = new GainNode(audio, { gain: 0 });
  volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.25, start + 0.01);
  volume.gain.exponentialRampToValueAtTime(0.001, start + seconds);
  tone.connect(volume).connect(audio.destination);
  tone.start(start);
  tone.stop(start + seconds);
}

export function chime() {
  note(523, 0, 0.3);
  note(784, 0.12, 0.45);
}

export function tick() {
  note(1047, 0, 0.06);
}

// Storage may be refused. The switch then lasts as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

if (toggle && window.AudioContext) {
  toggle.checked = withStorage((storage) => storage.getItem(KEY)) !== "off";
  toggle.closest("label").hidden = false;
  toggle.addEventListener("change", async () => {
    withStorage((storage) => storage.setItem(KEY, toggle.checked ? "on" : "off"));
    await wake();
    chime();
  });
  for (const type of ["click", "keydown"]) document.addEventListener(type, wake);
  wake();
}
