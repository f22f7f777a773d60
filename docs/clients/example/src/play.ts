import { ReadableStream } from "node:stream/web";
import { type Api, ok, type Schemas } from "./api.js";

/** Starts a match against a bot, and plays it to its end from the stream. */
export async function playABot(api: Api): Promise<void> {
  const { id } = await ok(api.POST("/api/v1/matches", { body: { bots: ["easy"] } }));
  const params = { path: { match_id: id } };

  for await (const event of events(api, id)) {
    if (event.type === "move_played") {
      console.log(`Seat ${event.seat} played ${event.count} of animal ${event.animal}`);
    } else if (event.type === "match_finished") {
      return console.log(`Finished: ${event.totals.join(" to ")}`);
    } else if (event.type === "match_aborted") {
      return console.log("Called off");
    }
    const [move] = (await ok(api.GET("/api/v1/matches/{match_id}", { params }))).legal_moves;
    if (move) {
      const { turn, animal, count } = move;
      const body = { turn, animal, count };
      await ok(api.POST("/api/v1/matches/{match_id}/moves", { params, body }));
    }
  }
}

/** Gives a match's events in order. The library reconnects, and resumes where it was. */
function events(api: Api, id: string): ReadableStream<Schemas["Event"]> {
  const source = api.stream(`/api/v1/matches/${id}/stream`);
  return new ReadableStream({
    start(queue) {
      source.onmessage = (message) => queue.enqueue(JSON.parse(message.data));
      source.onerror = (error) => source.readyState === source.CLOSED && queue.error(error);
    },
    cancel: () => source.close(),
  });
}
