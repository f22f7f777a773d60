import json
from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command

from games.engine import record
from games.models import Event
from games.store import log
from tests.support.api import ok, play_out, refusal, start


def replayed(response, folder):
    assert response.status_code == 200, response.content
    (file := folder / "record.json").write_bytes(response.content)
    call_command("replay", str(file), "--json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


@pytest.mark.parametrize(("seats", "games", "variant"), [(2, 3, "standard"), (4, 2, "open_play")])
def test_replay_accepts_the_record_and_agrees_with_the_view(
    sign_up, tmp_path, seats, games, variant
):
    names = ["ana", "бобо", "cleo", "dov"][:seats]
    players = [sign_up(name) for name in names]
    match = start(*players, games=games, variant=variant, first_seat=None, entropy=" e\u0301🦓")
    view = play_out(match, *players)
    response = players[1].get(f"/matches/{match['id']}/record")
    assert replayed(response, tmp_path) == {
        "scores": [result["scores"] for result in view["results"]],
        "totals": [seat["total"] for seat in view["seats"]],
        "winners": view["winners"],
    }
    assert response.json()["players"] == names
    assert [game["commitment"] for game in response.json()["games"]] == match["commitments"]


def test_there_is_no_record_until_the_match_is_over(ana, bobo):
    view = start(ana, bobo, games=2)
    while not view["results"]:
        view = (ana, bobo)[view["to_move"]].move(view)
    for match in (ana.create(), view):
        assert refusal(ana.get(f"/matches/{match['id']}/record")) == (409, "match_not_finished")


def test_an_aborted_match_has_a_record_with_no_game_or_winner(ana, tmp_path):
    match = ana.create()
    ok(ana.post(f"/matches/{match['id']}/leave"))
    result = replayed(ana.get(f"/matches/{match['id']}/record"), tmp_path)
    assert result == {"scores": [], "totals": [0, 0], "winners": []}


def test_the_deck_and_the_rules_version_come_from_the_log(ana, bobo, monkeypatch):
    play_out(match := start(ana, bobo), ana, bobo)
    dealt = Event.objects.get(type="game_started").payload
    monkeypatch.setattr("games.engine.shuffle.ALL_CARDS", ())  # a later release's own shuffle
    monkeypatch.setattr("games.engine.game.RULES_VERSION", 2)
    [game] = ok(ana.get(f"/matches/{match['id']}/record"))["games"]
    assert (game["deck"], game.get("rules_version", 1)) == (dealt["deck"], 1)
    state = log.load(match["id"]).state
    later = replace(state, deals=(replace(state.deals[0], rules_version=2),))
    assert record.write(later, [None, None])["games"][0]["rules_version"] == 2
