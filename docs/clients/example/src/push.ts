import { createECDH, randomBytes, randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { decrypt } from "http_ece";
import { type Api, ok, type Schemas } from "./api.js";
import { listen } from "./loopback.js";

/** Subscribes to pushes. A port of this machine stands in for a phone's push service. */
export async function hearPushes(api: Api, show: (push: Schemas["PushPayload"]) => void) {
  const privateKey = createECDH("prime256v1");
  const keys = {
    p256dh: privateKey.generateKeys("base64url"),
    auth: randomBytes(16).toString("base64url"),
  };
  const service = await listen(async (request, response) => {
    try {
      const plain = decrypt(await buffer(request), { privateKey, authSecret: keys.auth });
      show(JSON.parse(plain.toString()));
      response.writeHead(201).end();
    } catch {
      response.writeHead(400).end(); // it was not encrypted for us
    }
  });
  const endpoint = `${service}/${randomUUID()}`;
  await ok(api.POST("/api/v1/me/push-subscriptions", { body: { endpoint, keys } }));
}
