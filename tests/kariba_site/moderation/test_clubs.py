"""Reporting a club, and what moderators do about one."""

import pytest

from games.clubs import services
from games.clubs.models import Club
from games.models import Match
from kariba_site.moderation import audit
from kariba_site.moderation.models import AuditEntry, Report
from tests.support.api import faults, ok, refusal
from tests.support.forms import browser_of, form_on

SURE = {"sure": "on"}


@pytest.fixture
def club(ana, bobo):
    club = services.create(ana.user, "Rude name", "Rude words")
    services.join(bobo.user, club.id, club.join_code)
    return club


def report(player, club, **more):
    return player.post("/reports", {"club": str(club.id), "reason": "name", **more})


def told(player):
    return ok(player.get("/me/notifications"))["results"]


def test_a_report_keeps_the_texts_as_they_were(club, ana, bobo, moderator):
    receipt = ok(report(bobo, club, text="Look at it"), 201)
    assert (receipt["club"], receipt["username"]) == (str(club.id), None)
    services.change(ana.user, club.id, name="Polite name", about="")
    assert "Polite name" in moderator.page("index").text
    page = moderator.page("case", receipt["id"]).text
    for shown in ("Rude name", "Rude words", "Polite name", "Look at it", "Close the club"):
        assert shown in page

    Club.objects.all().delete()
    assert "Rude name" in moderator.page("case", receipt["id"]).text
    moderator.do("close", receipt["id"], seen=1)
    assert [each["type"] for each in told(bobo)] == ["report_closed"]
    assert AuditEntry.objects.values_list("user", "club").get() == (None, club.id)


def test_a_private_club_is_reported_only_by_someone_who_knows_it(club, ana, bobo, stranger):
    assert refusal(report(stranger, club)) == (404, "not_found")
    own = services.create(stranger.user, "Another")
    assert refusal(report(stranger, club, code=own.join_code)) == (404, "not_found")
    ok(report(stranger, club, code=club.join_code), 201)
    services.bar(ana.user, club.id, "бобо")
    ok(report(bobo, club), 201)


def test_a_report_names_a_player_or_a_club(club, bobo):
    assert faults(report(bobo, club, username="ana")) == {"club": ["unfit"]}
    assert faults(bobo.post("/reports", {"reason": "name"})) == {"username": ["required"]}


def test_the_links_page_leads_to_a_report(club, stranger):
    browser, path = browser_of(stranger), f"/clubs/{club.id}/report"
    url = f"{path}?code={club.join_code}"
    assert url in browser.get(f"/clubs/join/{club.join_code}").text
    browser.post(url, form_on(browser.get(url), path) | {"reason": "spam"})
    assert Report.objects.values_list("club", "reporter").get() == (club.id, stranger.user.id)


def test_closing_tells_all_and_the_organisers_why(
    club, ana, bobo, moderator, django_capture_on_commit_callbacks
):
    ana.create(club=str(club.id))
    assert "Sure" in moderator.objection("close_club", club.id)
    with django_capture_on_commit_callbacks(execute=True):
        moderator.do("close_club", club.id, reason="A front for spam.", **SURE)
    assert Club.objects.get().closed_at
    assert Match.objects.get().status == "aborted"
    [to_ana], [to_bobo] = (
        [each for each in told(player) if each["type"] == "club_closed"] for player in (ana, bobo)
    )
    assert "A front for spam." in to_ana["lines"]
    assert "spam" not in str(to_bobo)
    assert moderator.objection("close_club", club.id, **SURE)
    [line] = audit.lines(AuditEntry.objects.all())
    assert (line.action, line.club_name) == ("Close a club", "Rude name")
    assert "A front for spam." in moderator.page("audit", club=club.id).text


@pytest.mark.parametrize(("form", "about"), [({}, "Rude words"), ({"clear": "on"}, "")])
def test_a_forced_rename_tells_the_organisers_why(club, ana, bobo, moderator, form, about):
    moderator.do("rename_club", club.id, reason="No insults, ana.", **SURE, **form)
    assert Club.objects.values_list("name", "about").get() == (club.neutral_name, about)
    assert "No insults, ana." in told(ana)[0]["lines"]
    assert told(bobo) == []
    assert AuditEntry.objects.get().reason == f"No insults, <{ana.user.id}>."


def test_the_list_finds_a_club_by_name_or_member(club, stranger, moderator):
    other = services.create(stranger.user, "Жирафи")
    for query, found in (({"q": "rude"}, club), ({"q": "жир"}, other), ({"player": "бобо"}, club)):
        assert moderator.page("clubs", **query).context["rows"] == [found]


@pytest.mark.parametrize("action", ["close_club", "rename_club"])
def test_a_member_leaves_it_to_a_colleague_but_acts_if_alone(club, moderator, hire, action):
    services.join(moderator.user, club.id, club.join_code)
    colleague = hire("other")
    assert "You are in this club" in moderator.objection(action, club.id, **SURE)
    assert not AuditEntry.objects.exists()
    colleague.user.groups.clear()
    moderator.do(action, club.id, **SURE)
    assert audit.DESPITE_CONFLICT in AuditEntry.objects.get().detail


def test_whoever_reported_a_club_leaves_it_to_a_colleague(club, moderator, hire):
    hire("other")
    case = ok(report(moderator.player, club, code=club.join_code), 201)["id"]
    assert "You have reported" in moderator.objection("close_club", club.id, **SURE)
    assert "You have reported" in moderator.objection("claim", case)


def test_a_case_that_another_holds_is_taken_over_first(club, bobo, moderator, hire):
    case = ok(report(bobo, club), 201)["id"]
    hire("other").do("claim", case)
    assert "has claimed this" in moderator.objection("close_club", club.id, report=case, **SURE)
    moderator.do("close_club", club.id, report=case, take_over="1", **SURE)


def test_an_organiser_on_the_staff_never_learns_who_reported(club, ana, bobo, moderator, operator):
    services.join(moderator.user, club.id, club.join_code)
    services.appoint(ana.user, club.id, "mod")
    case = ok(report(bobo, club), 201)["id"]
    operator.do("close", case, seen=1, reason="The reporter was right.")
    for _ in ("as an organiser", "after leaving"):
        assert moderator.page("case", case).status_code == 404
        assert list(moderator.page("club", club.id).context["reports"]) == []
        assert "was right" not in moderator.page("audit").text
        if club.memberships.filter(user=moderator.user).exists():
            services.leave(moderator.user, club.id)
    assert "was right" in operator.page("audit").text


def test_a_lone_operator_closes_a_case_about_their_club_blindly(bobo, operator):
    club = services.create(operator.user, "Mine", visibility="public")
    case = ok(report(bobo, club), 201)["id"]
    assert "бобо" not in operator.page("case", case).text
    operator.do("close", case, seen=1)
    assert audit.DESPITE_CONFLICT in AuditEntry.objects.get().detail
