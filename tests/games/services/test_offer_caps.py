import pytest

from games.models import Match, Seat
from games.services import offer_caps
from tests.support.api import faults, ok, start

PUBLIC = {"visibility": "public"}


@pytest.fixture
def few_invitations(monkeypatch):
    monkeypatch.setattr(offer_caps, "FOR_NEW_ACCOUNTS", offer_caps.Caps(offers=10, invitations=2))


def test_offers_stop_at_the_limit_that_the_server_states_which_grows_with_age(clock, ana):
    limits = ok(ana.get("/server"))["limits"]
    for most in (limits["new_account_max_open_offers"], limits["max_open_offers"]):
        while Match.objects.count() < most:
            ana.create(**PUBLIC)
        assert faults(ana.post("/matches", PUBLIC)) == {"visibility": ["too_many"]}
        assert Match.objects.count() == most
        clock.skip(seconds=limits["new_account_seconds"])


def test_only_public_matches_that_one_hosts_and_that_still_wait_are_offers(ana, bobo):
    ana.join(bobo.create(players=3, **PUBLIC))
    offers = [ana.create(**PUBLIC) for _ in range(offer_caps.FOR_NEW_ACCOUNTS.offers)]
    ana.create()
    ana.create(bots=["easy"], **PUBLIC)
    assert faults(ana.post("/matches/find", {"players": 4})) == {"visibility": ["too_many"]}
    bobo.join(offers[0])
    ana.create(**PUBLIC)


@pytest.mark.usefixtures("few_invitations")
def test_every_way_to_invite_stops_at_the_cap_until_a_guest_answers(ana, bobo, stranger):
    over, empty = start(ana, bobo), ana.create()
    ok(bobo.post(f"/matches/{over['id']}/resign"))
    first = ana.create(players=3, invite=["бобо", "stranger"])
    ways = [
        ("/matches", {"invite": ["бобо"]}),
        (f"/matches/{empty['id']}/invite", {"username": "бобо"}),
        (f"/matches/{over['id']}/rematch", {}),
    ]
    for path, body in ways:
        assert list(faults(ana.post(path, body)).values()) == [["too_many"]]
    assert (Match.objects.count(), Seat.objects.filter(status="invited").count()) == (3, 2)
    stranger.join(first)
    ana.create(invite=["бобо"])


@pytest.mark.usefixtures("few_invitations", "no_rate_limits")
def test_a_site_without_rate_limits_has_no_caps(ana, bobo):
    for _ in range(offer_caps.FOR_NEW_ACCOUNTS.offers + 1):
        ana.create(players=3, invite=["бобо"], **PUBLIC)
    assert Seat.objects.filter(status="invited").count() == 11
