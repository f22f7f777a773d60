"""Founding a club, and getting in by its link: signed in or not, new here or not."""

import pytest

from accounts.models import User
from games import club_access
from games.clubs import limits, services
from games.clubs.models import Club
from games.engine.settings import Settings
from games.services import creation
from tests.support.api import PASSWORD, faults, ok
from tests.support.forms import browser_of, form_on, tap_twice


def role(name, club):
    return club_access.role_in(User.objects.named(name), club.id)


def sign_up_by(browser, link, name="newcomer"):
    form = {"username": name, "password": PASSWORD, "next": link}
    return browser.post("/signup", form, follow=True)


def register(visitor, code):
    return visitor.post("/auth/register", {"username": "new", "password": PASSWORD, "code": code})


def test_founding_leads_to_the_link_and_a_double_tap_founds_one_club(ana):
    browser = browser_of(ana)
    form = form_on(browser.get("/clubs/new"), "/clubs/new")
    _, again = tap_twice(browser, "/clubs/new", form | {"name": "Mice", "visibility": "private"})
    assert f"/clubs/join/{Club.objects.get().join_code}" in browser.get(again["Location"]).text


@pytest.mark.parametrize("name", [" ", "x" * 61, "a\nb"])
def test_a_bad_name_is_named_and_the_rest_is_kept(ana, browse, name):
    page = browse(ana).post("/clubs/new", {"name": name, "about": "Kept", "visibility": "public"})
    assert list(page.context["form"].errors) == ["name"]
    assert "Kept" in page.text
    assert not Club.objects.exists()


def test_the_list_has_my_clubs_and_the_public_ones_once_each(club, bobo, stranger, browse):
    services.create(stranger.user, "Hidden")
    services.create(stranger.user, "Open house", visibility="public")
    services.create(bobo.user, "My open house", visibility="public")
    shown = browse(bobo).get("/clubs").context
    assert {each["name"] for each in shown["mine"]} == {"The Waterhole", "My open house"}
    assert [each["name"] for each in shown["public"]] == ["Open house"]


def test_opening_a_link_joins_nobody_until_they_tap(club, stranger, browse):
    browser = browse(stranger)
    assert "The Waterhole" in browser.get(club.link).text
    assert role("stranger", club) is None
    assert browser.post(club.link).url == browser.get(club.link).url == club.url
    assert role("stranger", club) == "member"


def test_a_link_shows_neither_members_nor_the_notice(club, ana, browse):
    services.change(ana.user, club.id, notice="The key is under the mat.")
    page = browse().get(club.link).text
    assert "We play on Sundays." in page
    assert "бобо" not in page
    assert "under the mat" not in page


def test_a_link_survives_signing_in(club, stranger, browse):
    browser = browse()
    assert f"/login?next={club.link}" in browser.get(club.link).text
    form = {"username": "stranger", "password": PASSWORD, "next": club.link}
    assert browser.post("/login", form).url == club.url
    assert role("stranger", club) == "member"


@pytest.mark.parametrize("registration", ["open", "invite"])
def test_a_link_survives_signing_up_and_is_an_invitation(club, browse, settings, registration):
    settings.REGISTRATION = registration
    browser = browse()
    assert 'name="code"' not in browser.get("/signup", {"next": club.link}).text
    assert sign_up_by(browser, club.link).wsgi_request.path == club.url
    assert role("newcomer", club) == "member"


def test_the_api_takes_a_clubs_code_as_an_invitation(club, visitor, settings):
    settings.REGISTRATION = "invite"
    ok(register(visitor, club.join_code.lower().replace("-", " ")), 201)


def test_a_closed_site_takes_nobody_by_a_link(club, browse, visitor, settings):
    settings.REGISTRATION = "closed"
    assert "/signup" not in browse().get(club.link).text
    sign_up_by(browse(), club.link)
    assert register(visitor, club.join_code).status_code == 403
    assert User.objects.count() == 2


@pytest.mark.parametrize("state", ["closed", "full", "replaced"])
def test_a_link_that_cannot_be_used_invites_nobody(
    club, ana, browse, visitor, settings, monkeypatch, state
):
    settings.REGISTRATION = "invite"
    if state == "full":
        monkeypatch.setattr(limits, "MEMBERS", 2)
    else:
        (services.close if state == "closed" else services.replace_code)(ana.user, club.id)
    page = browse().get(club.link)
    assert page.status_code == (200 if state == "full" else 404)
    assert "/signup" not in page.text
    assert "wrong, used up or too old" in sign_up_by(browse(), club.link).text
    assert faults(register(visitor, club.join_code)) == {"code": ["unknown"]}


def test_the_code_of_a_clubs_table_invites_no_newcomer(club, ana, visitor, settings):
    settings.REGISTRATION = "invite"
    table = creation.create(ana.user, Settings(), club=club.id)
    assert faults(register(visitor, table.match.join_code)) == {"code": ["unknown"]}


def test_someone_barred_signs_in_and_is_told(club, ana, browse):
    services.bar(ana.user, club.id, "бобо")
    form = {"username": "бобо", "password": PASSWORD, "next": club.link}
    assert "cannot join this club" in browse().post("/login", form, follow=True).text
    assert role("бобо", club) is None


def test_a_clubs_code_can_be_typed_where_a_matchs_is(club, browse):
    typed = club.join_code.lower().replace("-", " ")
    assert browse().get("/join", {"code": typed}).url == club.link


def test_wrong_codes_are_limited(club, browse):
    browser = browse()
    statuses = (browser.get(f"/clubs/join/WRONG{number}").status_code for number in range(200))
    assert 429 in statuses


def test_a_child_is_offered_nothing_that_it_cannot_do(club, ana, sign_up, browse):
    other = services.create(ana.user, "Open house", visibility="public")
    child = sign_up("kid")
    User.objects.filter(pk=child.user.pk).update(guardian=ana.user)
    browser = browse(child)
    assert "Show this link to your parent" in browser.get(club.link).text
    browser.post(club.link)
    assert role("kid", club) is None

    services.admit_child(ana.user, User.objects.named("kid"), club.id)
    pages = browser.get("/clubs").text + browser.get(club.url).text
    assert "Open a table" in pages
    for left_out in ("/clubs/new", str(other.id), "/leave", 'name="rated"', club.join_code):
        assert left_out not in pages
    assert browser.post(f"{club.url}/new-table").url.startswith("/matches/")
