import json
import re

import pytest

from games.engine import record_check, record_reader
from games.replays import Replay
from games.services import rulings
from games.store import log
from tests.support.api import ok, play_out, start


def url(match, rest="replay"):
    return f"/matches/{match['id']}/{rest}"


def hands_on(response):
    """The face-up cards beside each seat's name."""
    assert response.status_code == 200
    hands = re.findall(r'<span class="replay-hand".*', response.text)
    return [[int(animal) for animal in re.findall(r'"card a(\d)"', hand)] for hand in hands]


def hands_of(match, *players):
    return [player.view(match)["game"]["hand"] for player in players]


def resign(player, match):
    ok(player.post(url(match, "resign")))


@pytest.fixture
def finished(ana, bobo):
    match = start(ana, bobo, games=1)
    play_out(match, ana, bobo)
    return match


def test_every_frame_is_the_table_as_the_players_had_it(ana, bobo):
    match, tables = start(ana, bobo, games=1, variant="open_play"), []
    while True:
        view = ana.view(match)
        tables.append({**view["game"], "hand": None, "hands": hands_of(match, ana, bobo)})
        if view["to_move"] is None:
            break
        [ana, bobo][view["to_move"]].move(match)
    replay = Replay(ana.user, match["id"])
    assert [replay.frame(index) for index in range(len(replay.steps))] == tables
    assert replay.steps[-1].totals == [seat["total"] for seat in view["seats"]]


@pytest.mark.parametrize("rest", ["replay", "replay/frame"])
def test_only_games_that_were_played_out_show_every_hand(ana, bobo, stranger, browse, rest):
    match = start(ana, bobo, games=2, visibility="public")
    first = hands_of(match, ana, bobo)
    while (view := ana.view(match))["game"]["number"] == 1:
        [ana, bobo][view["to_move"]].move(match)
    anas, bobos = hands_of(match, ana, bobo)
    resign(bobo, match)
    for viewer, seen in [(ana, [anas, []]), (bobo, [[], bobos]), (stranger, [[], []])]:
        whole, cut = (browse(viewer).get(url(match, f"{rest}?game={game}")) for game in (1, 2))
        assert (hands_on(whole), hands_on(cut)) == (first, seen)
        assert "cut short" not in whole.text
        assert "бобо resigned.</bdi> This game was cut short" in cut.text
        assert "no-store" in cut["Cache-Control"]


def test_the_links_lead_through_every_move_without_javascript(finished, ana, browse):
    client, address, visited = browse(ana), "?game=1", []
    while address not in visited:
        visited.append(address)
        page = client.get(url(finished) + address).text
        address = re.search(r'data-go="later" href="(.*?)"', page)[1]
    assert visited[1:] == [f"?turn={turn}" for turn in range(1, ana.view(finished)["turn"])]
    assert "Game 1 ended" in page


def test_a_match_that_was_stopped_says_by_whom(ana, bobo, browse):
    agreed, ruled = start(ana, bobo), start(ana, bobo)
    for player in (ana, bobo):
        ok(player.post(url(agreed, "abort")))
    with log.locked(ruled["id"]) as table:
        rulings.abort(table)
    assert "The players agreed to stop." in browse(ana).get(url(agreed)).text
    assert "A moderator stopped the match." in browse(ana).get(url(ruled)).text


def test_an_annulled_match_replays_with_no_winner(finished, ana, browse):
    assert "Winner" in browse(ana).get(url(finished)).text
    with log.locked(finished["id"]) as table:
        rulings.annul(table)
    page = browse(ana).get(url(finished)).text
    assert "annulled this match" in page
    assert "Winner" not in page


def test_a_match_that_never_began_has_nothing_to_replay(ana, browse):
    match = ana.create()
    with log.locked(match["id"]) as table:
        rulings.abort(table)
    assert "nothing to replay" in browse(ana).get(url(match)).text
    assert browse(ana).get(url(match, "replay/frame")).status_code == 404


def test_a_running_match_shows_nothing(ana, bobo, browse):
    match, client = start(ana, bobo), browse(ana)
    assert client.get(url(match))["Location"] == f"/matches/{match['id']}"
    assert client.get(url(match, "replay/frame")).status_code == 409
    assert client.get(url(match, "record")).status_code == 409


def test_a_private_match_is_for_its_players(finished, stranger, browse):
    for rest in ("replay", "replay/frame", "record"):
        assert browse(stranger).get(url(finished, rest)).status_code == 404
        assert browse().get(url(finished, rest))["Location"].startswith("/login")


def test_a_move_that_was_never_made_is_not_found(finished, ana, browse):
    for query in ("turn=999", "turn=-1", "turn=x", "turn=%00", "game=2", "turn=" + "9" * 5000):
        assert browse(ana).get(url(finished, f"replay?{query}")).status_code == 404


def test_the_download_is_the_record_that_the_api_gives(finished, ana, browse):
    response = browse(ana).get(url(finished, "record"))
    assert response["Content-Disposition"] == f'attachment; filename="kariba-{finished["id"]}.json"'
    assert json.loads(response.content) == ok(ana.get(url(finished, "record")))
    assert record_check.check(record_reader.read(response.text)).winners


def test_the_chart_ends_at_the_totals(finished, ana, browse):
    chart = browse(ana).get(url(finished)).context["chart"]
    totals = [(seat["username"], seat["total"]) for seat in ana.view(finished)["seats"]]
    assert [(line.label, line.last) for line in chart.lines] == totals
