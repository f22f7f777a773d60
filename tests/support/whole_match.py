"""One match that needs every part of a real site: web, the three workers, beat and mail."""

from tests.support.server import PASSWORD, wait_for
from tests.support.smtp import key_in, text_of

ADDRESS = "ana@example.org"
TURN_SECONDS = 5


def play_against_hard(site, smtp, games):
    """Lets the first turn time out, and plays the rest. Gives the player and the last view."""
    player = site.player()
    change = {"email": ADDRESS, "password": PASSWORD}
    site.http.patch("/api/v1/me", json=change, headers=player.headers).raise_for_status()
    key = key_in(smtp.wait_for(ADDRESS))
    player.post("/auth/verify-email", {"key": key}).raise_for_status()

    match = player.create(bots=["hard"], games=games, first_seat=0, turn_seconds=TURN_SECONDS)
    wait_for(lambda: player.view(match)["turn"] > 1)

    def unless_the_bot_thinks():
        view = player.view(match)
        return view["to_move"] != 1 and view

    while (view := wait_for(unless_the_bot_thinks))["status"] == "active":
        answer = player.move(match, view["legal_moves"][-1])
        assert answer.status_code in (201, 409), answer.text  # 409: it timed out meanwhile

    assert view["status"] == "finished"
    assert len(player.events(match, "game_finished")) == games
    assert player.events(match, "move_played")[0]["auto"]
    wait_for(lambda: any(f"/matches/{match['id']}" in text_of(mail) for mail in smtp.to(ADDRESS)))
    return player, view
