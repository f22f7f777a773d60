"""What the rows of matches say, and what stands above them."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games import wording
from games.services import rulings
from games.store import log
from tests.support.api import fields_at_fault, ok, play_out, start


def row_of(client, match, path="/"):
    return re.search(rf'<a id="match-{match["id"]}".*?</a>', client.get(path).text, re.DOTALL)[0]


def test_a_row_shows_the_waterhole_the_score_the_last_move_and_whose_turn(browse, ana, bobo):
    match = start(ana, bobo)
    view = ana.view(match)
    while view["to_move"] == 0 or len(set(view["game"]["scores"])) == 1:
        view = (ana, bobo)[view["to_move"]].move(match)
    game, row = view["game"], row_of(browse(bobo), match)
    piles = [wording.cards(*pile) for pile in enumerate(game["waterhole"], 1) if pile[1]]
    last = game["recent_moves"][-1]
    assert f'aria-label="{", ".join(piles)}"' in row
    assert "{1}–{0}".format(*game["scores"]) in row
    assert f"ana played {wording.cards(last['animal'], last['count'])}." in row
    assert "Your turn" in row
    theirs = row_of(browse(ana), match)
    assert ("You played" in theirs, "Your turn" in theirs) == (True, False)


def test_among_three_a_row_names_who_is_to_move(browse, ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    assert "Turn: <bdi>ana</bdi>" in row_of(browse(stranger), match)


def test_a_row_says_that_a_match_goes_on_without_you(browse, ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    ok(ana.post(f"/matches/{match['id']}/resign"))
    own, theirs = row_of(browse(ana), match), row_of(browse(bobo), match)
    assert "<strong>You resigned.</strong> The others play on." in own
    assert ("time-left" in own, "time-left" in theirs) == (False, True)
    assert "The others play on." not in theirs


def test_a_match_that_was_called_off_is_not_shown_as_rated(browse, ana, bobo):
    match = start(ana, bobo, rated=True, first_seat=None)
    assert "Rated" in row_of(browse(ana), match)
    for player in (ana, bobo):
        ok(player.post(f"/matches/{match['id']}/abort"))
    assert "Rated" not in row_of(browse(ana), match)


def test_an_annulled_match_is_not_shown_as_rated(browse, ana, bobo):
    match = start(ana, bobo, rated=True, first_seat=None)
    play_out(match, ana, bobo)
    assert "Rated" in row_of(browse(ana), match)
    with log.locked(match["id"]) as table:
        rulings.annul(table)
    assert "Rated" not in row_of(browse(ana), match)


def test_thirty_matches_are_paged_and_cost_what_one_does(browse, ana, bobo):
    client, ids, counts = browse(ana), [], []
    for more in (1, 29):
        ids += [start(ana, bobo)["id"] for _ in range(more)]
        with CaptureQueriesContext(connection) as queries:
            client.get("/")
        counts.append(len(queries))
        assert not any("games_event" in query["sql"] for query in queries)
    assert counts[1] <= counts[0]  # a page that is full of live matches looks for no past ones
    pages = [re.findall(r'id="match-(.*?)"', client.get(f"/?page={at}").text) for at in (1, 2)]
    assert [len(page) for page in pages] == [20, 10]
    assert pages[0] + pages[1] == ids


def test_lists_say_why_and_when_a_match_ended(clock, browse, ana, bobo, stranger):
    resigned, played = (start(ana, bobo, visibility="public") for _ in range(2))
    late = start(ana, bobo, visibility="public", on_timeout="forfeit")
    ok(bobo.post(f"/matches/{resigned['id']}/resign"))
    play_out(played, ana, bobo)
    clock.wait(days=3)
    clock.wait(days=3)
    ok(bobo.patch("/me", {"username": "renamed"}))
    assert "You ran out of time." in row_of(browse(ana), late)
    assert "ana ran out of time." in row_of(browse(stranger), late, "/users/ana")
    assert "Cards chased: " in row_of(browse(ana), played)
    for path in ("/", "/users/renamed"):
        row = row_of(browse(ana), resigned, path)
        assert "renamed resigned." in row
        assert "7 Jan 2027" in row


def test_a_row_warns_of_the_last_miss(clock, browse, ana, bobo):
    match, warned = start(ana, bobo), []
    for _ in range(2):
        clock.wait(days=2, minutes=1)
        bobo.move(match)
        warned.append("One more miss" in row_of(browse(ana), match))
    assert warned == [False, True]


def test_home_shows_a_vacation_and_ends_it(clock, browse, ana, bobo):
    match, client = start(ana, bobo), browse(ana)
    assert "I am back" not in client.get("/").text
    client.post("/settings/vacation", {"first_day": "2027-01-07"})
    assert "On vacation" in row_of(browse(bobo), match)
    action = re.search(r'action="([^"]*vacation[^"]*)"', client.get("/").text)[1]
    answer = client.post(action, {"next": "/"}, follow=True)
    assert answer.redirect_chain == [("/", 302)]
    assert "I am back" not in answer.text


def test_a_row_warns_that_a_vacation_does_not_stop_short_turns(clock, browse, ana, bobo):
    match, client = start(ana, bobo, turn_seconds=3600), browse(ana)
    warning = "A vacation does not stop this clock"
    assert warning not in row_of(client, match)
    client.post("/settings/vacation", {"first_day": "2027-01-07"})
    row = row_of(client, match)
    assert warning in row
    assert "On vacation" not in row


def test_home_counts_what_is_unread(browse, ana, bobo):
    client = browse(ana)
    assert "unread in your inbox" not in client.get("/").text
    for _ in range(2):
        bobo.create(invite=["ana"])
    assert "2 unread in your inbox" in client.get("/").text


def test_a_person_has_one_animal_everywhere_and_may_choose_it(browse, ana, bobo):
    play_out(start(ana, bobo, rated=True, first_seat=None), ana, bobo)
    match, waiting = start(ana, bobo), ana.create(visibility="public")
    chosen = ok(ana.get("/me"))["animal"] % 8 + 1
    ok(bobo.patch("/me", {"animal": chosen % 8 + 1}))
    form = {"username": "ana", "language": "en", "time_zone": "UTC", "animal": chosen}
    assert browse(ana).post("/settings/profile", form).status_code == 302
    assert ok(ana.get("/me/export"))["account"]["animal"] == chosen
    assert ok(bobo.get("/users/ana"))["animal"] == chosen
    view = bobo.view(match)
    assert view["seats"][0]["animal"] == chosen
    assert view["updated_at"] > match["updated_at"]
    for path in ("/", "/lobby", "/users/ana", "/leaderboard", f"/matches/{waiting['id']}"):
        assert f'class="face a{chosen}"' in browse(bobo).get(path).text, path


@pytest.mark.parametrize("animal", [0, 9, "3", None])
def test_only_one_of_the_eight_animals_can_be_chosen(ana, animal):
    assert fields_at_fault(ana.patch("/me", {"animal": animal})) == ["animal"]


def test_a_row_says_who_declined_also_once_it_is_called_off(browse, ana, bobo):
    match, client = ana.create(invite=[bobo.user.username]), browse(ana)
    ok(bobo.post(f"/matches/{match['id']}/leave", {"reason": "too_fast"}))
    told = f"{bobo.user.username} declined your invitation. The clock is too fast for them."
    assert told in row_of(client, match)
    ok(ana.post(f"/matches/{match['id']}/leave"))
    assert told in row_of(client, match)


def test_a_row_says_who_declined_a_rematch(browse, ana, bobo):
    path = f"/matches/{start(ana, bobo)['id']}"
    ok(bobo.post(f"{path}/resign"))
    again = ok(ana.post(f"{path}/rematch"))
    ok(bobo.post(f"/matches/{again['id']}/leave"))
    assert f"{bobo.user.username} declined the rematch." in row_of(browse(ana), again)


def test_a_row_tells_of_a_departure_to_the_host_alone_and_until_more_happens(
    browse, ana, bobo, stranger, sign_up
):
    match = ana.create(players=4, visibility="public", invite=[bobo.user.username])
    stranger.join(match)
    ok(bobo.post(f"/matches/{match['id']}/leave"))
    assert "declined" in row_of(browse(ana), match)
    assert "declined" not in row_of(browse(stranger), match)
    sign_up("dana").join(match)
    assert "declined" not in row_of(browse(ana), match)


def test_a_match_that_nobody_joined_no_longer_waits(browse, ana):
    match = ana.create()
    assert "Nobody else yet" in row_of(browse(ana), match)
    ok(ana.post(f"/matches/{match['id']}/leave"))
    assert "No opponent" in row_of(browse(ana), match)


def test_a_row_says_whose_place_it_gives(browse, ana, bobo):
    match = start(ana, bobo, visibility="public")
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    assert re.search(r"You:</span>\s*<span[^>]*>First place", row_of(browse(ana), match))
    theirs = row_of(browse(bobo), match, "/users/ana")
    assert re.search(r"ana</bdi>:</span>\s*<span[^>]*>First place", theirs)


def test_the_last_minute_is_not_zero_minutes(clock, browse, ana, bobo):
    match = start(ana, bobo, turn_seconds=600)
    clock.skip(seconds=570)
    assert "Under a minute left" in row_of(browse(ana), match)


def test_a_row_shows_an_open_offer_to_abort_to_those_who_play(browse, ana, bobo, stranger):
    match = start(ana, bobo, visibility="public")
    ok(bobo.post(f"/matches/{match['id']}/abort"))
    assert "An offer to call it off waits" in row_of(browse(ana), match)
    assert "You offered to call it off" in row_of(browse(bobo), match)
    assert "offer" not in row_of(browse(stranger), match, "/watch")
    ok(ana.post(f"/matches/{match['id']}/abort/decline"))
    assert "offer" not in row_of(browse(ana), match)


def test_a_row_tells_a_rematch_from_another_invitation(browse, ana, bobo):
    path = f"/matches/{start(ana, bobo)['id']}"
    ok(bobo.post(f"{path}/resign"))
    again, other = ok(ana.post(f"{path}/rematch")), ana.create(invite=[bobo.user.username])
    assert ["Rematch" in row_of(browse(bobo), each) for each in (again, other)] == [True, False]


def test_home_opens_with_an_unread_loss_on_time(clock, browse, ana, bobo):
    start(ana, bobo, turn_seconds=600, on_timeout="forfeit")
    clock.wait(seconds=601)
    page = browse(ana).get("/").text
    told = page.partition('id="last-result"')[2].partition("</p>")[0]
    assert "Your match against бобо is over" in told
    assert ("ran out of time" in told, "All is calm" in page) == (True, False)
    ok(ana.post("/me/notifications/read"))
    assert "All is calm" in browse(ana).get("/").text


def test_home_is_not_called_calm_with_other_news_unread(browse, ana, bobo):
    ok(ana.post(f"/matches/{start(ana, bobo)['id']}/resign"))
    ok(ana.post("/me/notifications/read"))
    assert bobo.put(f"/me/friends/{ana.user.username}").status_code < 300
    page = browse(ana).get("/").text
    assert ("there is news in your inbox" in page, "All is calm" in page) == (True, False)
