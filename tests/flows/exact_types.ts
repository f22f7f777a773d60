// Compiled with the example app. tsc fails for a line that is marked as an error and is none.
import type { Api, Schemas } from "./api.js";

export function requestsLeaveOutWhatHasADefault(api: Api) {
  const params = { path: { match_id: "id" } };
  api.POST("/api/v1/matches", { body: { bots: ["hard"] } });
  api.POST("/api/v1/matches/{match_id}/moves", { params, body: { turn: 1, animal: 2, count: 3 } });
  api.POST("/api/v1/me/webhooks", { body: { url: "https://a.example", types: ["your_turn"] } });
  // @ts-expect-error: no such level
  api.POST("/api/v1/matches", { body: { bots: ["hrad"] } });
  // @ts-expect-error: a move needs its turn
  api.POST("/api/v1/matches/{match_id}/moves", { params, body: { animal: 2, count: 3 } });
  // @ts-expect-error: no such status
  api.GET("/api/v1/matches", { params: { query: { status: ["actve"] } } });
}

export function enumsKnowTheirValues(match: Schemas["Match"]) {
  // @ts-expect-error: no such status
  return match.status === "active" || match.status === "actve";
}

export function anEventsTypeNarrowsIt(event: Schemas["Event"]): number[] {
  if (event.type === "match_finished") return event.winners;
  if (event.type !== "move_played") return [];
  // @ts-expect-error: a move has no winners
  return event.winners ?? [event.animal];
}

export function aMessagesTypeNarrowsIt(message: Schemas["MatchStreamMessage"]): string {
  if (message.type === "chat") return message.text;
  // @ts-expect-error: an event has no text
  return message.text;
}

export function aWebhooksTypeNarrowsIt(payload: Schemas["WebhookPayload"]): string {
  if (payload.type === "your_turn") return payload.data.match;
  // @ts-expect-error: some are about no match
  return payload.data.match;
}
