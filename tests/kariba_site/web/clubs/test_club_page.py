"""A club's page, and what its organisers do there."""

import re
import uuid
from datetime import UTC, datetime

import pytest

from accounts.models import User
from games import club_access
from games.clubs import services
from games.clubs.models import Club, Membership
from games.models import Match, Seat
from tests.support.api import ok, start
from tests.support.clubs import copy
from tests.support.queries import statements
from tests.support.tournaments import organise


def won_by(winner, loser, club):
    match = start(winner, loser, club=str(club.id))
    ok(loser.post(f"/matches/{match['id']}/resign"))
    return match


def points(page):
    return [(row["username"], row["points"]) for row in page.context["standings"]]


def test_a_table_is_opened_joined_and_then_watched(club, ana, bobo, stranger, browse):
    services.join(stranger.user, club.id, club.join_code)
    table = browse(ana).post(f"{club.url}/new-table", {"pace": "own", "public": "on"}).url
    assert Match.objects.values_list("club", "visibility").get() == (club.id, "private")
    assert f'action="{table}/join"' in browse(bobo).get(f"{club.url}/tables").text
    browse(bobo).post(f"{table}/join")

    watcher = browse(stranger)
    page = watcher.get(club.url)
    assert (len(page.context["waiting"]["rows"]), len(page.context["active"]["rows"])) == (0, 1)
    assert f'href="{table}"' in page.text
    assert "The Waterhole" in watcher.get(table).text


def test_a_table_that_is_refused_keeps_its_form(club, ana, browse):
    page = browse(ana).post(f"{club.url}/new-table", {"invite": "nobody", "games": 3})
    assert list(page.context["form"].errors) == ["invite"]
    assert 'value="3" selected' in page.text


def test_a_match_carries_its_clubs_name_for_members(club, ana, bobo, browse):
    table = f"/matches/{start(ana, bobo, club=str(club.id))['id']}"
    assert all("The Waterhole" in browse(bobo).get(url).text for url in ("/", table))
    services.leave(bobo.user, club.id)
    assert all("The Waterhole" not in browse(bobo).get(url).text for url in ("/", table))


def test_home_says_nothing_of_clubs_outside_its_menu(ana, browse):
    assert "club" not in browse(ana).get("/").text.partition("<main")[2].lower()


def test_a_month_begins_in_the_readers_time_zone(club, ana, bobo, browse, time_machine):
    time_machine.move_to(datetime(2027, 1, 31, 23, tzinfo=UTC))
    won_by(ana, bobo, club)
    time_machine.move_to(datetime(2027, 2, 1, 12, tzinfo=UTC))
    won_by(bobo, ana, club), won_by(bobo, ana, club)
    assert points(browse(ana).get(club.url)) == [("бобо", 2), ("ana", 0)]
    assert points(browse(ana).get(club.url, {"period": "all"})) == [("бобо", 2), ("ana", 1)]
    User.objects.update(time_zone="Europe/Sofia")
    assert points(browse(ana).get(f"{club.url}/standings")) == [("бобо", 2), ("ana", 1)]


def test_reading_the_page_reads_its_notice_so_that_the_next_is_told(club, ana, bobo, browse):
    for notice in ("Sunday at six", "Monday at seven"):
        browse(ana).post(f"{club.url}/notice", {"notice": notice})
        assert f'href="{club.url}"' in browse(bobo).get("/inbox").text
        assert notice in browse(bobo).get(club.url).text
    assert list(bobo.user.notifications.values_list("read", flat=True)) == [True, True]


@pytest.mark.parametrize("visibility", ["private", "public"])
def test_the_inbox_links_only_to_what_a_former_member_can_open(ana, bobo, browse, visibility):
    club = services.create(ana.user, "Sundays", visibility=visibility)
    services.join(bobo.user, club.id, club.join_code)
    services.change(ana.user, club.id, notice="Sunday at six")
    tournament = organise(ana, club=str(club.id))["path"]

    def links():
        return set(re.findall(r'<a id="notice-.*?" href="(.*?)"', browse(bobo).get("/inbox").text))

    assert links() == {f"/clubs/{club.id}", tournament}
    services.remove(ana.user, club.id, bobo.user.username)
    assert links() == {"/clubs", *([f"/clubs/{club.id}"] if visibility == "public" else [])}
    assert {browse(bobo).get(each).status_code for each in links()} == {200}


def test_an_organiser_edits_and_replaces_the_code(club, ana, browse):
    browser = browse(ana)
    browser.post(f"{club.url}/manage", {"name": "Lions", "about": "", "visibility": "public"})
    browser.post(f"{club.url}/code")
    stored = Club.objects.get()
    assert (stored.name, stored.about, stored.visibility) == ("Lions", "", "public")
    assert stored.join_code in browser.get(f"{club.url}/manage").text
    assert browse().get(club.link).status_code == 404


def test_an_organiser_looks_after_the_members(club, ana, bobo, browse):
    def do(action, name="бобо"):
        said = browse(ana).post(f"{club.url}/{action}", {"username": name}, follow=True).text
        return club_access.role_in(bobo.user, club.id), said

    def comes_back():
        browse(bobo).post(club.link)
        return club_access.role_in(bobo.user, club.id) == "member"

    assert "Appoint another one first" in do("dismiss", "ana")[1]
    assert [do(each)[0] for each in ("appoint", "dismiss", "remove")] == [
        "organiser",
        "member",
        None,
    ]
    assert comes_back()
    do("bar")
    assert not comes_back()
    assert "бобо" in browse(ana).get(f"{club.url}/bars").text
    do("unbar")
    assert comes_back()


def test_the_last_organiser_is_warned_before_leaving(club, ana, bobo, browse):
    assert "only organiser" not in browse(bobo).get(f"{club.url}/leave").text
    assert "only organiser" in browse(ana).get(f"{club.url}/leave").text
    browse(ana).post(f"{club.url}/leave")
    assert club_access.role_in(bobo.user, club.id) == "organiser"


def test_every_page_keeps_a_clubs_texts_as_text(ana, bobo, stranger, browse):
    markup = "\"'><xss>"
    club = services.create(ana.user, markup, markup, "public")
    services.join(bobo.user, club.id)
    services.change(ana.user, club.id, notice=markup)
    table = f"/matches/{won_by(ana, bobo, club)['id']}"
    inner = ("", "/members", "/standings", "/matches/finished", "/manage", "/leave", "/close")
    visits = [(ana, f"/clubs/{club.id}{each}") for each in inner]
    visits += [(bobo, each) for each in ("/", "/clubs", "/inbox", table)]
    visits += [(stranger, "/clubs"), (None, f"/clubs/join/{club.join_code}")]
    for player, url in visits:
        page = browse(player).get(url).text
        assert ("<xss" in page, "&lt;xss" in page) == (False, True), url


def grow(club, model_match, members, matches):
    """Adds members, and copies of a finished match between them, as rows."""
    names = [f"member{number}" for number in range(members)]
    users = User.objects.bulk_create(User(username=name, username_key=name) for name in names)
    Membership.objects.bulk_create(Membership(club=club, user=user) for user in users)
    ids = [uuid.UUID(int=number + 1) for number in range(matches)]
    copy(
        Match.objects.get(pk=model_match["id"]), id=ids, join_code=[each.hex[-16:] for each in ids]
    )
    for seat in Seat.objects.filter(match=model_match["id"]):
        places = (each + seat.number * (1 + each // members) for each in range(matches))
        copy(seat, match=ids, user=[users[place % members].id for place in places])


@pytest.mark.usefixtures("no_rate_limits")  # whose queries depend on the minute
def test_the_pages_take_as_many_queries_with_500_members_and_20000_matches(club, ana, bobo, browse):
    def queries():
        counts = []
        for page in ("", "/standings?period=all", "/members", "/matches/finished"):
            with statements() as made:
                assert browser.get(club.url + page).status_code == 200
            counts.append(len(made))
        return counts

    def add_tables():
        start(ana, bobo, club=str(club.id))
        bobo.create(club=str(club.id))

    finished, browser = won_by(bobo, ana, club), browse(ana)
    add_tables()
    browser.get(club.url)
    few = queries()
    grow(club, finished, members=498, matches=20_000)
    for _ in range(6):
        add_tables()
    assert queries() == few

    page = browser.get(club.url, {"period": "all"})
    assert "500 members" in page.text
    assert points(page)[10:] == [("ana", 0)]  # one's own row follows the first ten
    assert len(page.content) < 60_000
