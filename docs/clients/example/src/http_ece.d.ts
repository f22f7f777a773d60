// The library has no types of its own.
declare module "http_ece" {
  import type { ECDH } from "node:crypto";

  export function decrypt(body: Buffer, keys: { privateKey: ECDH; authSecret: string }): Buffer;
}
