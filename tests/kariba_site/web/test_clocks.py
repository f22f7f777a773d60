"""The clock on the pages: paces, its one sentence, the reserve, stops and a vacation's end."""

import html
import re
from datetime import UTC, datetime

import pytest

from games import wording
from games.models import Match
from kariba_site.web.home import paces
from kariba_site.web.room import invitations
from tests.support.api import ok, start
from tests.support.clock import START

HOUR, DAY = 3600, 86400
BRISK = {"turn_seconds": 4 * HOUR, "reserve_seconds": DAY, "pauses": ["nights"]}
CLOCKS = {
    "now": {"turn_seconds": 60, "reserve_seconds": 300, "pauses": []},
    "brisk": BRISK,
    "easygoing": {"turn_seconds": 2 * DAY, "reserve_seconds": 0, "pauses": []},
}
DETAILS = {"turn_seconds": HOUR, "reserve_seconds": 3 * DAY, "pauses": ["nights", "weekends"]}
SENTENCE = (
    "4 hours for a turn, plus 1 day in reserve for the match, "
    "and the clock stops at night (22:00 to 08:00) in each player's time zone."
)
UTC_NOTE = "your nights and weekends would go by UTC"


def read(client, path):
    return html.unescape(client.get(path).text).replace("\xa0", " ")


def id_in(answer):
    return answer["Location"].removeprefix("/matches/")


def move_to(player, zone):
    ok(player.patch("/me", {"time_zone": zone}))


@pytest.mark.parametrize(("pace", "clock"), [*CLOCKS.items(), ("own", DETAILS)])
def test_the_details_count_only_for_ones_own_clock(browse, ana, pace, clock):
    answer = browse(ana).post("/new-match", {"against": "friend", "pace": pace, **DETAILS})
    assert ana.view({"id": id_in(answer)})["settings"].items() >= clock.items()


@pytest.mark.parametrize(
    ("least", "lengths"),
    [
        (60, {"now": "15 minutes", "brisk": "4 days", "easygoing": "4 weeks"}),
        (600, {"now": "3 hours", "brisk": "4 days", "easygoing": "4 weeks"}),
        (8 * HOUR, {"brisk": "9 days", "easygoing": "4 weeks"}),
        (5 * DAY, {"easygoing": "11 weeks"}),
    ],
)
def test_paces_keep_to_the_sites_least_turn(browse, ana, settings, least, lengths):
    settings.MIN_TURN_SECONDS = least
    page, offered = read(browse(ana), "/"), paces.offered()
    assert list(offered) == list(lengths)
    for key, length in lengths.items():
        assert f"{offered[key].name}: about {length} a game" in page
        assert browse(ana).post("/new-match", {"against": "bot", "pace": key}).status_code == 302


@pytest.mark.parametrize("pace", CLOCKS)
def test_a_pace_is_rated_unless_it_says_otherwise(browse, ana, pace):
    browse(ana).post("/new-match", {"against": "friend", "pace": pace, "rated": "on"})
    assert Match.objects.exists() == paces.offered()[pace].may_be_rated == (pace != "now")


@pytest.mark.parametrize("path", ["/lobby", "/new-match"])
@pytest.mark.parametrize("pace", CLOCKS)
def test_finding_at_a_pace_takes_that_very_clock(browse, ana, bobo, stranger, pace, path):
    nearly = [{"pauses": ["weekends"]}, {"reserve_seconds": HOUR}]
    others = [bobo.create(visibility="public", **CLOCKS[pace] | each)["id"] for each in nearly]
    form = {"find": "", "against": "anyone", "pace": pace}
    opened = id_in(browse(ana).post(path, form))
    assert ana.view({"id": opened})["settings"].items() >= CLOCKS[pace].items()
    shown = read(browse(stranger), f"/lobby?pace={pace}")
    assert [each in shown for each in (opened, *others)] == [True, False, False]
    assert id_in(browse(stranger).post(path, form)) == opened


@pytest.mark.parametrize(
    ("reserve", "pauses", "words"),
    [
        (0, [], "36 hours for a turn."),
        (90, [], "36 hours for a turn, plus 90 seconds in reserve for the match."),
        (0, ["weekends"], "36 hours for a turn, and the clock stops at weekends in each"),
        (0, ["weekends", "nights"], "(22:00 to 08:00) and at weekends in each"),
    ],
)
def test_the_sentence_has_each_part_of_the_clock(reserve, pauses, words):
    settings = {"turn_seconds": 36 * HOUR, "reserve_seconds": reserve, "pauses": pauses}
    assert words in wording.clock(settings)


def test_the_whole_clock_is_stated_before_and_after_joining(browse, ana, bobo, stranger):
    match = ana.create(visibility="public", players=3, invite=["бобо"], **BRISK)
    table = f"/matches/{match['id']}"
    places = [(None, f"/join/{match['join_code']}"), (stranger, "/lobby"), (ana, table)]
    for player, path in [*places, (bobo, "/"), (bobo, "/inbox"), (bobo, table)]:
        but_the_paces = re.sub(r"(?s)<fieldset.*</fieldset>", "", read(browse(player), path))
        assert SENTENCE in but_the_paces, path
    bobo.join(match), stranger.join(match)
    assert SENTENCE in read(browse(bobo), table)


def test_a_player_in_utc_is_warned_before_joining_a_clock_that_pauses(browse, ana, bobo):
    plain, pausing = ana.create(), ana.create(invite=["бобо"], players=3, **BRISK)
    assert UTC_NOTE not in read(browse(bobo), f"/join/{plain['join_code']}")
    path = f"/matches/{pausing['id']}"
    assert UTC_NOTE in read(browse(bobo), path)
    assert UTC_NOTE in browse(bobo).get("/", headers={"HX-Request": "true"}).text
    move_to(bobo, "Asia/Kolkata")
    assert UTC_NOTE not in read(browse(bobo), path)
    bobo.join(pausing)
    move_to(bobo, "Europe/Sofia")
    assert "Yours in this match is Asia/Kolkata." in read(browse(bobo), path)
    assert "Kolkata" not in read(browse(ana), path)


@pytest.mark.parametrize(("zone", "is_seated"), [("UTC", False), ("Europe/Sofia", True)])
def test_signing_in_by_a_link_does_not_skip_that_warning(rf, ana, bobo, zone, is_seated):
    link = f"/join/{ana.create(**BRISK)['join_code']}"
    move_to(bobo, zone)
    bobo.user.refresh_from_db()
    request = rf.post("/login")
    request.user = bobo.user
    assert (invitations.after_sign_in(request, link) != link) == is_seated


def test_the_table_counts_the_turn_and_then_the_reserve(clock, browse, ana, bobo):
    match = start(ana, bobo, turn_seconds=4 * HOUR, reserve_seconds=DAY)
    path = f"/matches/{match['id']}"
    assert re.search(r"4 hours left</time>\s*<small[^>]*>\+ 1 day in", read(browse(ana), path))
    clock.wait(hours=6)
    assert re.search(r"22 hours left</time>\s*<small>Using the", read(browse(ana), path))
    ana.move(match)
    assert "<bdi>ana</bdi> (22 hours), <bdi>You</bdi> (1 day)" in read(browse(bobo), path)


@pytest.mark.parametrize(
    ("pause", "hours", "words"),
    [
        ("nights", 9, "for the night, until Friday 8 Jan, 11:30."),
        ("weekends", 40, "for the weekend, until Monday 11 Jan, 03:30."),
    ],
)
def test_table_and_home_say_until_when_a_clock_stands_in_the_readers_zone(
    clock, browse, ana, bobo, pause, hours, words
):
    assert datetime(2027, 1, 7, 12, tzinfo=UTC) == START  # a Thursday
    move_to(ana, "Europe/Sofia"), move_to(bobo, "Asia/Kolkata")
    match = start(ana, bobo, pauses=[pause])
    paths = ("/", f"/matches/{match['id']}")
    assert not any("The clock is stopped" in read(browse(bobo), path) for path in paths)
    clock.wait(hours=hours)
    for path in paths:
        assert f"The clock is stopped {words}" in read(browse(bobo), path)
    assert "You can still move." in read(browse(ana), paths[1])


def test_a_vacation_ends_after_its_last_day_which_can_change(clock, browse, ana, bobo):
    move_to(ana, "Europe/Sofia")
    match, client = start(ana, bobo), browse(ana)
    client.post("/settings/vacation", {"first_day": "2027-01-07", "ends_at": "2027-01-10"})
    for path in ("/", "/settings/vacation"):
        assert "it ends on 10 Jan 2027<" in read(client, path)
    for path in ("/", f"/matches/{match['id']}"):
        assert "for a vacation, until Sunday 10 Jan, 22:00." in read(browse(bobo), path)
    client.post("/settings/vacation", {"ends_at": "2027-01-08"})
    assert ok(ana.get("/me/vacation"))["ends_at"].startswith("2027-01-08T22:00")


@pytest.mark.parametrize("last", ["0001-01-01", "2027-01-08", "2027-03-01", "9999-12-31", "soon"])
def test_a_last_day_that_cannot_be_is_marked(clock, browse, ana, last):
    page = browse(ana).post("/settings/vacation", {"first_day": "2027-01-09", "ends_at": last})
    assert list(page.context["form"].errors) == ["ends_at"]
