"""The Family page, and the pages that a child sees."""

import re

import pytest

from accounts import friends
from accounts.models import User
from tests.support import clubs, tournaments
from tests.support.api import PASSWORD, start
from tests.support.family import admit, child_of

LINK = re.compile(r'(?:href|action)="(/[^"#]*)')
SURE = {"password": PASSWORD, "sure": "on"}


def test_a_guardian_does_everything_from_the_one_page(ana, bobo, browse):
    browser, club = browse(ana), clubs.found(bobo)
    page = browser.post("/family/add", {"username": "mia", "password": PASSWORD}, follow=True)
    assert "mia can now sign in" in page.text
    mia = User.objects.named("mia")
    here = f"/family/{mia.id}"

    def send(action, **fields):
        return browser.post(f"{here}/{action}", {"next": here, **fields}, follow=True).text

    assert "Nobody has this name." in send("friends/add", username="nobody")
    assert "Waiting for an answer" in send("friends/add", username="бобо")
    assert "бобо" not in send("friends/remove", username="бобо")
    assert "No club has this code." in send("clubs/add", code="wrong")
    assert "Thursday table" in send("clubs/add", code=club["join_url"])
    assert "Thursday table" not in send(f"clubs/{club['id']}/remove")
    assert "mia is in the club" in send(f"clubs/{clubs.found(ana)['id']}/add")
    new = {"new_password": "mice-chase-lions"}
    assert 'id="refused" open' in send("password", password="a wrong one", **new)
    assert "with the new password" in send("password", password=PASSWORD, **new)
    assert "The file is being made." in send("export")
    assert 'id="refused" open' in send("erase", password=PASSWORD)
    assert "account is erased" in send("erase", **SURE)
    here = f"/family/{child_of(ana, 'leo').user.id}"
    assert "leo has an ordinary account" in send("release", **SURE)
    assert not ana.user.children.exists()


def test_another_familys_page_is_not_found(ana, bobo, browse):
    assert browse(bobo).get(f"/family/{child_of(ana).user.id}").status_code == 404


def test_closed_registration_leaves_the_form_out(ana, browse, settings):
    settings.REGISTRATION = "closed"
    assert "/family/add" not in browse(ana).get("/family").text


def test_the_page_takes_no_more_queries_for_a_larger_family(
    ana, sign_up, browse, django_assert_max_num_queries
):
    browser, mia = browse(ana), child_of(ana)

    def grow(number):
        friend = sign_up(f"friend{number}")
        friends.make(mia.user, friend.user)
        child_of(ana, f"child{number}")
        admit(ana, mia, clubs.found(ana))
        clubs.found(ana)
        start(mia, friend)

    grow(0)
    browser.get("/family")
    with django_assert_max_num_queries(60) as few:
        browser.get("/family")
    most = len(few)
    for number in (1, 2, 3):
        grow(number)
    with django_assert_max_num_queries(most):
        assert "friend3" in browser.get("/family").text


def test_no_link_on_a_childs_pages_leads_to_what_it_cannot_do(ana, bobo, browse):
    mia = child_of(ana, "mia", bobo)
    admit(ana, mia, club := clubs.found(bobo))
    start(mia, bobo), mia.create()
    bobo.post(f"/matches/{start(mia, bobo, club=club['id'])['id']}/resign")
    leagues = [
        tournaments.organise(bobo, bobo, mia, club=club["id"], start=each) for each in (False, True)
    ]
    browser, seen, waiting, refused = browse(mia), {"/"}, ["/"], []
    while waiting:
        page = browser.get(here := waiting.pop())
        text = page.text if page["Content-Type"].startswith("text/html") else ""
        assert not re.search(r'name="(public|rated|email)"|value="anyone"', text), here
        for link in {each.partition("?")[0] for each in LINK.findall(text)} - seen:
            seen.add(link)
            if not link.startswith(("/static/", "/api/")):
                waiting.append(link)
        refused += [here] if page.status_code == 403 else []
    assert {"/settings/password", "/friends", "/users/ana", *(it["path"] for it in leagues)} <= seen
    assert refused == []


@pytest.mark.parametrize("path", ["/lobby", "/family", "/settings/email", "/settings/tokens"])
def test_a_page_that_is_closed_to_a_child_says_so(ana, browse, path):
    page = browse(child_of(ana)).get(path)
    assert (page.status_code, "account cannot do this" in page.text) == (403, True)


def test_a_childs_link_asks_a_visitor_to_sign_in_and_names_nobody(ana, browse):
    link = f"/join/{child_of(ana).create()['join_code']}"
    assert browse().get(link).url == f"/login?next={link}"


def test_a_childs_settings_offer_nothing_that_it_cannot_have(ana, browse):
    childs, adults = browse(child_of(ana)), browse(ana)
    for path, words in (
        ("/settings", "erase your account"),
        ("/settings/notifications", "I become an organiser"),
        ("/settings/notifications", "Someone wants to be my friend"),
        ("/settings/notifications", "A webhook is switched off"),
    ):
        assert [words in each.get(path).text for each in (childs, adults)] == [False, True], words


def test_a_request_to_a_child_is_told_from_a_friend(ana, bobo, browse):
    admit(ana, mia := child_of(ana), clubs.found(bobo))
    bobo.put("/me/friends/mia")
    assert browse(ana).get(f"/family/{mia.user.id}").text.count("Asks to be friends") == 1
