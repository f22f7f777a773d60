import { EventSource } from "eventsource";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];
export type Api = ReturnType<typeof connect>;

export function connect(server: URL, fetch: typeof globalThis.fetch) {
  return {
    ...createClient<paths>({ baseUrl: server.origin, fetch }),
    stream: (path: string) => new EventSource(new URL(path, server), { fetch }),
  };
}

/** Gives the body of an answer, or throws its problem's words. */
export async function ok<T>(call: Promise<{ data?: T; error?: Schemas["Problem"] }>): Promise<T> {
  const { data, error } = await call;
  if (data === undefined) throw new Error(error?.detail);
  return data;
}
