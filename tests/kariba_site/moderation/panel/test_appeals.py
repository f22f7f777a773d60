"""Deciding an appeal: its evidence, and who decides."""

import pytest

from kariba_site.moderation import cases, reports
from kariba_site.moderation.models import Report
from tests.support.api import start
from tests.support.chat import say
from tests.support.staff import report


@pytest.fixture
def ban(moderator, ana):
    return moderator.give(ana, "ban")


def appealed(sanction):
    cases.appeal(sanction.user, sanction.id, "It was my sister.")
    return Report.objects.get(appeal_of=sanction).id


@pytest.mark.parametrize("from_the_case", [True, False])
def test_an_appeals_page_has_the_evidence(moderator, ana, bobo, clock, from_the_case):
    reports.close(Report.objects.get(pk=report(bobo, ana, text="Long ago.")))
    clock.skip(days=2)
    match = start(ana, bobo)
    say(bobo, match, "well played")
    case = report(bobo, ana, message=say(ana, match, "you warthog")["id"], text="She is rude.")
    mute = moderator.give(ana, "mute", report=case if from_the_case else "", note="Third time.")
    moderator.do("close", case, seen=1)

    page = moderator.page("case", appealed(mute)).text
    for part in ("well played", "you warthog", "She is rude.", "Third time.", match["id"]):
        assert part in page
    assert "Long ago." not in page


def test_an_appeal_shows_a_hidden_message_that_nobody_reported(moderator, ana, bobo):
    match = start(ana, bobo)
    say(bobo, match, "between us")
    moderator.do("hide", say(ana, match, "you warthog")["id"])
    page = moderator.page("case", appealed(ana.user.sanctions.get())).text
    assert ("you warthog" in page, match["id"] in page, "between us" in page) == (True, True, False)


def test_someone_else_decides_an_appeal_if_there_is_anyone(moderator, hire, ban):
    case, other = appealed(ban), hire("other")
    assert "You gave this sanction" in moderator.page("case", case).text
    for route in ("claim", "close"):
        assert "You gave this sanction" in moderator.objection(route, case, seen=1)
    assert "Reject the appeal" in other.page("case", case).text
    other.do("close", case, seen=1, answer="It was you.")
    ban.refresh_from_db()
    assert (ban.appeal_answer, ban.appeal_closed_at is None) == ("It was you.", False)
    assert "Appeal rejected: ban with no end" in other.page("audit").text


def test_whoever_gave_a_sanction_may_concede_the_appeal(moderator, hire, ban):
    case = appealed(ban)
    hire("other")
    moderator.do("lift", ban.id)
    moderator.do("close", case, seen=1)
    assert "Appeal granted" in moderator.page("audit").text
