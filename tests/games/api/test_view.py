import pytest

from accounts.models import User
from tests.support.api import ok, play_out, refusal, start


def fetch(player, match, etag=""):
    return player.get(f"/matches/{match['id']}", {"If-None-Match": etag})


def test_only_the_seat_to_move_has_legal_moves(ana, bobo):
    match = start(ana, bobo)
    hand = match["game"]["hand"]
    offered = [(move["animal"], move["count"]) for move in match["legal_moves"]]
    assert offered == [(card, hand[: at + 1].count(card)) for at, card in enumerate(hand)]
    assert bobo.view(match)["legal_moves"] == []


def test_a_finished_match_shows_results_ranks_and_winners(ana, bobo):
    view = play_out(start(ana, bobo, games=2), ana, bobo)
    first, second = (result["scores"] for result in view["results"])
    totals = [first[0] + second[0], first[1] + second[1]]
    assert [seat["total"] for seat in view["seats"]] == totals
    assert view["winners"] == [seat for seat in (0, 1) if totals[seat] == max(totals)]
    assert [seat["rank"] for seat in view["seats"]] == [1 + (n < max(totals)) for n in totals]
    assert (view["status"], view["legal_moves"]) == ("finished", [])
    assert view["to_move"] is view["deadline"] is None


@pytest.mark.parametrize("header", ["{}", "W/{}", '"other", {}'])
def test_an_etag_that_fits_gives_304(ana, header):
    match = ana.create()
    etag = fetch(ana, match)["ETag"]
    response = fetch(ana, match, header.format(etag))
    assert (response.status_code, response.content, response["ETag"]) == (304, b"", etag)


def test_an_etag_stops_fitting_after_a_move(ana, bobo):
    match = start(ana, bobo)
    etag = fetch(bobo, match)["ETag"]
    ana.move(match)
    assert ok(fetch(bobo, match, etag))["turn"] == 2


def test_an_etag_stops_fitting_after_a_change_that_is_not_in_the_log(ana, bobo):
    match = start(ana, bobo)
    etag = fetch(ana, match)["ETag"]
    User.objects.filter(pk=bobo.user.pk).update(username="bobo")
    assert ok(fetch(ana, match, etag))["seats"][1]["username"] == "bobo"


def test_an_etag_fits_nobody_else(ana, bobo, stranger):
    match = start(ana, bobo)
    etag = fetch(ana, match)["ETag"]
    assert ok(fetch(bobo, match, etag))["you"] == 1
    assert refusal(fetch(stranger, match, "*")) == (404, "not_found")


def test_an_id_of_the_wrong_form_is_not_found(ana):
    assert refusal(ana.get("/matches/1")) == (404, "not_found")
