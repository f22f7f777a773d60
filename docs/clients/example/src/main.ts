import { createInterface } from "node:readline";
import { connect } from "./api.js";
import { drawHome } from "./home.js";
import { playABot } from "./play.js";
import { hearPushes } from "./push.js";
import { signIn } from "./sign-in.js";

const server = new URL(process.argv[2]!);
const api = connect(server, await signIn(server));

await hearPushes(api, (push) => console.log(`Push (${push.type}): ${push.title}`)).catch(
  (error: Error) => console.log(`No pushes: ${error.message}`),
);

const changes = api.stream("/api/v1/me/stream");
changes.onerror = (error) => error.code === 401 && console.log("Signed out");
await new Promise((opened) => (changes.onopen = opened));

const PROMPT = "Type home or play.";
console.log(PROMPT);
for await (const command of createInterface({ input: process.stdin })) {
  await (command === "play" ? playABot(api) : drawHome(api)).catch((error: Error) =>
    console.log(`Failed: ${error.message}`),
  );
  console.log(PROMPT);
}
process.exit();
