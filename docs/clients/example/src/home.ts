import { type Api, ok } from "./api.js";

/** Draws the matches that are under way, with one's hand in each. */
export async function drawHome(api: Api): Promise<void> {
  const { results } = await ok(
    api.GET("/api/v1/matches", {
      params: { query: { status: ["active", "waiting"], expand: "view" } },
    }),
  );
  for (const match of results) {
    if (!("legal_moves" in match)) continue; // a match that awaits repair has no view
    const names = match.seats
      .map((seat) => (seat.username ?? seat.bot ?? "?") + (seat.is_bot ? " (bot)" : ""))
      .join(" v ");
    const state = match.legal_moves.length ? "your turn" : match.status;
    console.log(`${names}: ${state}, hand [${match.game?.hand ?? []}]`);
  }
}
