import pytest
from django.urls import reverse

from kariba_site.moderation import cases
from kariba_site.moderation.models import AuditEntry
from tests.support.api import ok, start
from tests.support.chat import say
from tests.support.oauth import App
from tests.support.staff import report


@pytest.fixture(params=["moderator", "operator"])
def me(request, hire):
    """A member of staff who has someone to leave things to."""
    hire("spare", operator=True)
    return request.getfixturevalue(request.param)


def against_person(me, player):
    return me.objection("give", player.user.id, kind="warning")


def against_match(me, match):
    forms = {"extend": {"hours": 1}, "abort": {"sure": "on"}, "annul": {"sure": "on"}, "chat": {}}
    [said] = {me.objection(route, match["id"], **form) for route, form in forms.items()}
    return said


def against_case(me, case):
    forms = {"claim": {"take_over": "on"}, "release": {}, "close": {"seen": 1}}
    [said] = {me.objection(route, case, **form) for route, form in forms.items()}
    return said


def test_nobody_acts_on_themselves(me, hire):
    assert "about you" in against_person(me, me.player)
    mute = hire("other", operator=True).give(me.player, "mute")
    assert "about you" in me.objection("lift", mute.id)
    assert "about you" in me.objection("switch", App(me.player).id, on="on")


def test_nobody_sees_or_acts_on_a_report_about_themselves(me, hire, ana):
    case = report(ana, me.player)
    assert (list(cases.queue(me.user)), me.page("case", case).status_code) == ([], 404)
    assert me.post(reverse("admin:claim", args=[case])).status_code == 404
    hire("other", operator=True).do("close", case, seen=1)
    assert case not in me.page("audit_csv").text


def test_nobody_acts_on_their_own_report_by_any_door(me, ana, bobo):
    theirs, match = report(bobo, ana), start(ana, bobo)
    mine = report(me.player, ana)
    assert "Leave it to someone else" in against_case(me, mine)
    assert "Leave it to someone else" in against_case(me, theirs)
    assert "You have reported" in against_person(me, ana)
    assert "You have reported" in against_match(me, match)
    assert not AuditEntry.objects.exists()


def test_nobody_acts_on_a_match_of_their_own_even_once_it_is_over(me, ana, bobo):
    match = start(me.player, ana, bobo)
    message = say(ana, match)["id"]
    for each in (ana, bobo):
        ok(each.post(f"/matches/{match['id']}/resign"))
    assert "match of your own" in against_match(me, match)
    assert "match of your own" in me.objection("hide", message)
    assert "match of your own" in against_case(me, report(bobo, ana, message=message))
    assert not AuditEntry.objects.exists()


def test_nobody_acts_on_someone_while_playing_them(me, ana, bobo):
    warning = me.give(ana, "warning")
    mine, theirs = start(me.player, ana), start(ana, bobo)
    assert "playing this person" in against_person(me, ana)
    assert "playing this person" in me.objection("lift", warning.id)
    assert "playing this person" in against_match(me, theirs)
    assert "playing this person" in against_case(me, report(bobo, ana))

    ok(ana.post(f"/matches/{mine['id']}/resign"))
    assert against_person(me, ana) == ""


def test_only_an_operator_acts_on_staff(moderator, operator, hire, ana):
    hire("spare", operator=True)
    colleague = hire("colleague").player
    for player in (colleague, operator.player):
        assert "Only an operator" in against_person(moderator, player)
        assert "Only an operator" in against_match(moderator, start(player, ana))
        assert "Only an operator" in against_case(moderator, report(ana, player))
    assert against_person(operator, colleague) == ""


def test_only_an_operator_grants_and_takes_away_rights(moderator, operator, ana):
    assert "Only an operator" in moderator.objection("appoint", ana.user.id, moderator="on")
    operator.do("appoint", moderator.user.id)
    assert moderator.get("/admin/", follow=True).status_code == 403
    operator.do("appoint", moderator.user.id, moderator="on")
    assert moderator.get("/admin/").status_code == 200


def test_a_suspended_moderator_is_shut_out(moderator, operator, ana):
    operator.give(moderator.player, "suspension")
    form = {"kind": "ban", "reason": "Spite."}
    assert moderator.post(reverse("admin:give", args=[ana.user.id]), form).status_code == 403
    assert not ana.user.sanctions.exists()
