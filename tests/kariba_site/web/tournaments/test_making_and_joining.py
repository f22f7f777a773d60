"""Making a tournament on the pages, its link, and leaving it."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from accounts.models import User
from games.tournaments.lengths import ROUND_SECONDS
from games.tournaments.models import Entry, Tournament
from tests.support import clubs
from tests.support.api import PASSWORD, ok
from tests.support.forms import form_on
from tests.support.tournaments import active, organise

WEEK = {"name": "Winter <b>league</b>", "round_seconds": ROUND_SECONDS["week"]}


def test_a_name_and_a_length_make_one_that_says_what_it_asks(ana, browse):
    page = browse(ana).post("/tournaments/new", WEEK, follow=True).text
    made = Tournament.objects.get()
    assert (made.format, made.visibility, made.entries.count()) == ("round_robin", "private", 0)
    assert "Winter &lt;b&gt;league" in page
    assert "<b>league" not in page
    assert f"It lasts 6 days {made.longest_seconds // 3600 % 24} hours at most." in page
    assert "Expect about 4 moves a day with 2 players, and 69 with 20." in page


def test_the_options_count_and_the_preview_agrees(ana, browse):
    User.objects.filter(pk=ana.user.pk).update(time_zone="Asia/Tokyo")
    start = (timezone.now() + timedelta(days=3)).replace(second=0, microsecond=0)
    typed = start.astimezone(ZoneInfo("Asia/Tokyo")).strftime("%Y-%m-%dT%H:%M")
    form = WEEK | {"format": "swiss", "rounds": 4, "players": 3, "public": "on", "repeat": "on"}
    preview = browse(ana).get("/tournaments/new/demands", form).text
    page = browse(ana).post("/tournaments/new", form | {"starts_at": typed}, follow=True).text
    made = Tournament.objects.get()
    assert (made.rounds, made.settings.players, made.repeat) == (4, 3, True)
    assert (made.visibility, made.settings.visibility, made.starts_at) == (
        "public",
        "public",
        start,
    )
    assert "It lasts 27 days" in preview
    assert preview in page


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"name": "x" * 61}, "60"),
        ({"round_seconds": ROUND_SECONDS["evening"], "games": 9}, "No clock fits"),
        ({"round_seconds": ROUND_SECONDS["evening"], "rated": "on"}, "Rated matches need a longer"),
        ({"rated": "on", "bots": "on"}, "A rated match has no bots."),
        ({"starts_at": "0001-01-01T00:00"}, "within the coming year"),
        ({"rounds": "99"}, "valid choice"),
    ],
)
def test_a_bad_choice_is_named_and_nothing_is_made(ana, browse, bad, words):
    page = browse(ana).post("/tournaments/new", WEEK | bad).text
    assert "The tournament was not made." in page
    assert words in page
    assert not Tournament.objects.exists()


def test_only_its_organisers_make_a_clubs_and_only_members_see_it(ana, bobo, stranger, browse):
    club = clubs.found(ana, bobo, visibility="public")
    listed = f"/tournaments/club/{club['id']}"
    for player in (bobo, stranger, ana):
        browse(player).post(f"{listed}/new", WEEK | {"public": "on"})
    made = Tournament.objects.get()
    assert (made.organiser, made.visibility) == (ana.user, "club")
    for url in (club["path"], listed, "/tournaments", "/tournaments?list=open"):
        assert str(made.id) in browse(bobo).get(url).text
        assert str(made.id) not in browse(stranger).get(url).text
    assert f"{listed}/new" not in browse(bobo).get(club["path"]).text
    link = f"/tournaments/join/{made.join_code}"
    assert f"/login?next={link}" in browse().get(link).text
    assert "Winter" not in browse(stranger).get(link).text


def test_the_link_lets_a_newcomer_register_and_leads_back_to_the_terms(ana, browse, settings):
    settings.REGISTRATION = "invite"
    made, browser = organise(ana), browse()
    link, join = f"/tournaments/join/{made['join_code']}", f"{made['path']}/join"
    assert f"/signup?next={link}" in browser.get(link).text
    form = {"username": "newcomer", "password": PASSWORD, "next": link}
    page = browser.post("/signup", form, follow=True)
    assert "Expect about 1 move a day" in page.text
    assert not Entry.objects.exists()
    assert browser.post(join, form_on(page, join) | {"entropy": "mine"}).url == made["path"]
    assert Entry.objects.get().entropy == "mine"
    assert browser.get(link).url == made["path"]

    ok(ana.post(f"{made['path']}/cancel"))
    browse().post("/signup", form | {"username": "latecomer"})
    assert User.objects.named("latecomer") is None


def test_its_code_can_be_typed_where_a_matchs_is(ana, bobo, browse):
    code = organise(ana)["join_code"]
    page = browse(bobo).get("/join", {"code": code.lower()}, follow=True)
    assert page.wsgi_request.path == f"/tournaments/join/{code}"


def test_nobody_resigns_by_leaving_without_the_warning(ana, bobo, browse):
    made, browser = organise(ana, ana, bobo), browse(bobo)
    leave = f"{made['path']}/leave"
    before_the_start = form_on(browser.get(leave), leave)
    ok(ana.post(f"{made['path']}/start"))
    warning = browser.post(leave, before_the_start)
    assert "You resign all your running matches" in warning.text
    assert len(active(made)) == 1
    browser.post(leave, form_on(warning, leave))
    assert active(made) == []


def test_an_evenings_swiss_counts_the_moves_of_all_its_rounds(ana, browse):
    chosen = {"format": "swiss", "round_seconds": ROUND_SECONDS["evening"]}
    made = organise(ana, **chosen)
    assert made["moves_a_day"] == 66
    assert "about 66 moves" in browse(ana).get(made["path"]).text
    assert "about 66 moves" in browse(ana).get("/tournaments/new/demands", chosen).text


def test_a_small_club_is_not_warned_of_twenty_players(ana, bobo, browse):
    club = clubs.found(ana, bobo)
    made = organise(ana, club=club["id"], round_seconds=ROUND_SECONDS["week"])
    assert "with 2 players, and 19 with 6." in browse(bobo).get(made["path"]).text


def test_the_start_names_its_zone_since_a_visitors_is_unknown(ana, bobo, browse, client):
    start = (timezone.now() + timedelta(days=3)).replace(hour=10, minute=0)
    link = f"/tournaments/join/{organise(ana, starts_at=start.isoformat())['join_code']}"
    User.objects.filter(pk=bobo.user.pk).update(time_zone="Asia/Tokyo")
    assert "10:00 UTC" in client.get(link).text
    assert "19:00 JST" in browse(bobo).get(link).text


def test_the_lobby_offers_listed_ones_that_are_still_to_join(ana, bobo, browse):
    offered = organise(ana, visibility="public")
    organise(ana)
    organise(ana, bobo, visibility="public")
    organise(ana, club=clubs.found(ana)["id"])
    page = browse(bobo).get("/lobby")
    assert [str(each) for each in page.context["tournaments"]] == [offered["id"]]
    assert f'href="{offered["path"]}"' in page.text
