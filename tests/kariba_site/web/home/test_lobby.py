import re

import pytest

from games.models import Match
from tests.support.api import ok, start


def find(client, **filters):
    return client.post("/lobby", {"find": "", **filters})["Location"].removeprefix("/matches/")


def listed(player):
    return [each["id"] for each in player.every("/lobby")]


@pytest.mark.parametrize(
    ("filters", "fits", "unfit"),
    [
        ({"players": 3}, {"players": 3}, {}),
        ({"games": 1}, {}, {"games": 9}),
        ({"variant": "standard"}, {}, {"variant": "open_play"}),
        ({"on_timeout": "forfeit"}, {"on_timeout": "forfeit"}, {}),
        ({"pace": "quick"}, {"turn_seconds": 3600}, {}),
        ({"pace": "slow"}, {"turn_seconds": 86400}, {"turn_seconds": 3600}),
        ({"stakes": "rated"}, {"rated": True}, {}),
        ({"stakes": "unrated"}, {}, {"rated": True}),
    ],
)
def test_finding_heeds_each_filter(browse, ana, bobo, stranger, filters, fits, unfit):
    other = bobo.create(visibility="public", **unfit)
    opened = find(browse(ana), **filters)
    assert opened != other["id"]
    shown = browse(stranger).post("/lobby", filters, follow=True).text
    assert (opened in shown, other["id"] in shown) == (True, False)
    ok(ana.post(f"/matches/{opened}/leave"))
    wanted = bobo.create(visibility="public", **fits)
    assert find(browse(ana), **filters) == wanted["id"]


def test_with_no_filter_any_listed_match_will_do(browse, ana, bobo):
    match = bobo.create(visibility="public", turn_seconds=86400, games=3)
    assert find(browse(ana)) == match["id"]


@pytest.mark.parametrize(
    ("filters", "least", "words"),
    [
        ({"stakes": "rated"}, 60, "turns of 12 hours or more"),
        ({}, 86400, "no turns of under 12 hours"),
        ({"games": "x"}, 60, "Select a valid choice"),
    ],
)
def test_filters_that_nothing_fits_are_explained(browse, ana, settings, filters, least, words):
    settings.MIN_TURN_SECONDS = least
    page = browse(ana).post("/lobby", {"find": "", "pace": "quick", **filters}).text
    assert words in page
    assert re.search(r'value="quick"[^>]* checked', page)
    assert not Match.objects.exists()


@pytest.mark.parametrize("on_timeout", ["forfeit", "autoplay"])
@pytest.mark.parametrize("way_back", ["page", "api"])
def test_a_vanished_hosts_offers_wait_for_their_return(
    clock, browse, ana, bobo, stranger, on_timeout, way_back
):
    offer, tab = ana.create(visibility="public"), browse(ana)
    start(ana, bobo, on_timeout=on_timeout)
    assert listed(stranger) == [offer["id"]]
    clock.wait(days=2, minutes=1)
    for forgotten_tab in (tab.get, tab.post):
        for path in ("/", "/turns", "/ticket"):
            forgotten_tab(path, headers={"HX-Request": "true"})
    assert listed(ana) == [offer["id"]]
    assert listed(stranger) == []
    assert find(browse(stranger)) != offer["id"]
    if way_back == "page":
        tab.get("/")
    else:
        ana.create()
    assert offer["id"] in listed(bobo)


def test_the_option_for_a_stand_in_names_the_third_miss(browse, ana):
    for path in ("/", "/new-match", "/lobby"):
        assert "the third missed turn in a row loses the match" in browse(ana).get(path).text
