import pytest

from games.store.verify import verify
from tests.support.api import ok, refusal, start


def path(match):
    return f"/matches/{match['id']}/abort"


def offers(view):
    return [seat["wants_abort"] for seat in view["seats"]]


def test_all_players_together_abort_with_no_result(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    ok(ana.post(path(match)))
    view = ok(bobo.post(path(match)))
    assert (view["status"], offers(view)) == ("active", [True, True, False])
    view = ok(stranger.post(path(match)))
    assert (view["status"], view["winners"], view["deadline"]) == ("aborted", [], None)
    assert ok(stranger.post(path(match))) == view


def test_an_offer_outlasts_ones_own_move_but_not_the_others(ana, bobo):
    match = start(ana, bobo)
    ok(ana.post(path(match)))
    assert offers(ana.move(match)) == [True, False]
    assert offers(bobo.move(match)) == [False, False]


def test_an_offer_can_be_taken_back(ana, bobo):
    match = start(ana, bobo)
    ok(ana.post(path(match)))
    ok(ana.delete(path(match)))
    assert ok(bobo.post(path(match)))["status"] == "active"


def test_bots_always_agree(ana):
    assert ok(ana.post(path(ana.create(bots=["easy"]))))["status"] == "aborted"


def test_a_player_who_resigned_has_no_say(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    ok(ana.post(f"/matches/{match['id']}/resign"))
    assert refusal(ana.post(path(match))) == (409, "match_not_active")
    assert refusal(ana.post(f"{path(match)}/decline")) == (409, "match_not_active")


def test_declining_ends_every_offer_once(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    ok(ana.post(path(match)))
    ok(bobo.post(path(match)))
    view = ok(stranger.post(f"{path(match)}/decline"))
    assert (view["status"], offers(view)) == ("active", [False, False, False])
    assert ok(stranger.post(f"{path(match)}/decline")) == view
    assert (ana.events(match)[-1]["type"], ana.events(match)[-1]["seat"]) == ("abort_declined", 2)
    assert verify(match["id"]) == []


@pytest.mark.parametrize(
    ("reason", "seat", "act"),
    [
        ("declined", 2, lambda match, players: ok(players[2].post(f"{path(match)}/decline"))),
        ("withdrawn", 1, lambda match, players: ok(players[1].delete(path(match)))),
        ("played_on", 0, lambda match, players: players[0].move(match)),
        ("forfeit", 2, lambda match, players: players[2].post(f"/matches/{match['id']}/resign")),
    ],
)
def test_a_view_says_why_an_offer_lapsed_until_one_plays_on(ana, bobo, stranger, reason, seat, act):
    match = start(ana, bobo, stranger)
    ok(bobo.post(path(match)))
    act(match, (ana, bobo, stranger))
    if ana.view(match)["to_move"] == 0:
        ana.move(match)
    assert bobo.view(match)["abort_lapse"] == {"reason": reason, "seat": seat}
    assert bobo.move(match)["abort_lapse"] is None


def test_a_new_offer_puts_an_end_to_the_news_of_the_last(ana, bobo):
    match = start(ana, bobo)
    ok(ana.post(path(match)))
    ok(bobo.post(f"{path(match)}/decline"))
    assert ok(ana.post(path(match)))["abort_lapse"] is None
