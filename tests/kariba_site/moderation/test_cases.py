from django.db import connection
from django.test.utils import CaptureQueriesContext

from kariba_site.moderation import cases
from kariba_site.moderation.models import AuditEntry, Report
from tests.support.api import PASSWORD, ok, start
from tests.support.chat import say
from tests.support.notices import types
from tests.support.staff import report


def test_reports_about_one_person_in_one_match_are_one_case(moderator, ana, bobo, stranger, clock):
    match = start(ana, bobo, stranger)
    together = {report(each, bobo, match=match["id"]) for each in (ana, stranger)}
    clock.skip(minutes=1)
    apart = report(ana, bobo)

    first, second = cases.queue(moderator.user)
    assert (first["reports"], second["reports"]) == (2, 1)
    assert str(first["report_id"]) in together
    assert f"/admin/reports/{apart}/" in moderator.page("index").text


def test_a_claim_is_seen_and_respected_until_released_or_taken_over(moderator, hire, ana, bobo):
    other, case = hire("other"), report(ana, bobo)
    moderator.do("claim", case)
    report(ana, bobo, reason="spam")  # it joins the claimed case

    assert [each["claimant"] for each in cases.queue(other.user)] == ["mod"]
    for route in ("claim", "release", "close"):
        assert "mod has claimed" in other.objection(route, case, seen=2)
    assert "mod has claimed" in other.objection("give", bobo.user.id, kind="ban", report=case)
    other.do("claim", case, take_over="on")
    assert "other has claimed" in moderator.objection("claim", case)
    other.do("release", case)
    moderator.do("claim", case)


def test_each_reporter_hears_once_that_it_was_dealt_with(moderator, ana, bobo, stranger):
    case, *_ = (report(each, bobo) for each in (ana, ana, stranger))
    moderator.do("close", case, seen=3)
    assert "has been closed" in moderator.objection("close", case, seen=3)
    assert (types(ana), types(stranger), types(bobo)) == (["report_closed"], ["report_closed"], [])
    assert list(cases.queue(moderator.user)) == []


def test_a_report_that_came_in_meanwhile_is_not_closed_unread(moderator, ana, bobo, stranger):
    case = report(ana, bobo)
    report(stranger, bobo)
    assert "Another report" in moderator.objection("close", case, seen=1)
    assert not Report.objects.filter(status="closed").exists()


def test_a_report_after_the_closing_is_a_new_case(moderator, ana, bobo):
    case = report(ana, bobo)
    moderator.do("claim", case)
    moderator.do("close", case, seen=1)
    report(ana, bobo)
    [new] = cases.queue(moderator.user)
    assert (new["reports"], new["claimant"]) == (1, None)


def test_the_copy_is_read_freely_and_judged_after_both_are_erased(moderator, ana, bobo):
    case = report(ana, bobo, message=say(bobo, start(ana, bobo), "you warthog")["id"])
    for each in (ana, bobo):
        ok(each.post("/me/deletion", {"password": PASSWORD}), 204)

    assert "you warthog" in moderator.page("case", case).text
    assert not AuditEntry.objects.exists()
    moderator.do("close", case, seen=1, reason="бобо has gone")
    entry = AuditEntry.objects.get()
    assert (entry.user, entry.reason) == (bobo.user.id, f"<{bobo.user.id}> has gone")


def test_more_reporters_cost_no_more_queries(
    moderator, ana, bobo, sign_up, django_assert_max_num_queries
):
    case = report(ana, bobo)
    with CaptureQueriesContext(connection) as few:
        moderator.page("case", case)
    most, others = len(few), [sign_up(f"other{number}") for number in range(4)]
    for other in others:
        report(other, bobo)
    moderator.give(others[2], "note", reason="Reports everyone.")
    made, received = report(others[3], others[0]), report(ana, others[1])

    with django_assert_max_num_queries(most):
        page = moderator.page("case", case).text
    histories = page.split("Reporter: ")[1:]
    assert ["Reports everyone." in each for each in histories] == [0, 0, 0, 1, 0]
    assert [made in each for each in histories] == [0, 1, 0, 0, 1]
    assert [received in each for each in histories] == [1, 0, 1, 0, 0]
