"""Where everyone has a conflict of interest, whoever has the least decides."""

from accounts.models import User
from kariba_site.moderation import audit, cases, work_notices
from kariba_site.moderation.models import AuditEntry, Report
from tests.support.api import ok, start
from tests.support.chat import say
from tests.support.notices import types
from tests.support.staff import report


def marked():
    entries = AuditEntry.objects.filter(detail__contains=audit.DESPITE_CONFLICT)
    return list(entries.order_by("id").values_list("action", flat=True))


def test_a_moderator_closes_a_report_about_the_only_operator(moderator, operator, ana):
    case = report(ana, operator.player)
    assert operator.page("case", case).status_code == 404
    assert "You can close the case, but not sanction" in moderator.page("case", case).text
    assert "Only an operator" in moderator.objection("give", operator.user.id, kind="ban")
    moderator.do("close", case, seen=1)
    assert (types(ana), marked()) == (["report_closed"], ["close"])


def test_the_only_member_of_staff_closes_a_report_about_themselves_blind(operator, stranger):
    name, case = stranger.user.username, report(stranger, operator.player, text="Too strict.")
    assert case in operator.page("index").text
    assert "Too strict." in operator.page("case", case).text
    assert "about you" in operator.objection("give", operator.user.id, kind="note", report=case)
    operator.do("close", case, seen=1, reason=f"Was it {name}?")

    assert (types(stranger), marked()) == (["report_closed"], ["close"])
    assert f"Was it {name}?" in operator.page("audit").text
    for page in (("case", case), ("person", operator.user.id), ("closed",), ("audit_csv",)):
        assert str(stranger.user.id) not in operator.page(*page).text
    assert name not in operator.page("case", case).text
    assert case not in operator.page("person", stranger.user.id).text


def test_an_operator_dismisses_a_moderator_whom_they_are_playing(moderator, operator, hire):
    hire("spare", operator=True)
    start(moderator.player, operator.player)
    assert "Dismiss as moderator" in operator.page("person", moderator.user.id).text
    operator.do("appoint", moderator.user.id)
    assert moderator.get("/admin/", follow=True).status_code == 403
    assert marked() == ["dismiss"]


def test_the_only_member_of_staff_does_everything_in_their_own_match(operator, ana, bobo):
    match = start(operator.player, ana)
    message = say(ana, match)["id"]
    case = report(operator.player, ana, message=message)
    operator.do("claim", case)
    operator.do("hide", message, report=case)
    mute = operator.give(ana, "mute", report=case)
    operator.do("close", case, seen=1)
    ok(ana.post(f"/me/sanctions/{mute.id}/appeal", {"text": "No."}))
    operator.do("close", Report.objects.get(appeal_of=mute).id, seen=1)
    operator.do("lift", mute.id)
    operator.do("extend", match["id"], hours=1)
    operator.do("abort", match["id"], sure="on")
    operator.give(bobo, "warning")
    assert " ".join(marked()) == "claim hidden_message mute close close lift extend abort"


def test_a_colleague_counts_only_if_they_can_act_and_have_less_conflict(moderator, operator, ana):
    start(operator.player, ana)
    case = Report.objects.get(pk=report(moderator.player, ana))
    assert cases.objection(moderator.user, case) == "You have reported this person."
    assert cases.objection(operator.user, case) is None

    User.objects.filter(pk=operator.user.pk).update(is_active=False)
    assert cases.objection(moderator.user, case) is None


def test_a_suspended_colleague_is_nobody_to_leave_it_to(moderator, operator, ana):
    start(operator.player, ana)
    assert "playing this person" in operator.objection("give", ana.user.id, kind="warning")
    operator.give(moderator.player, "suspension")
    operator.give(ana, "warning")


def test_between_equal_conflicts_the_operator_decides(moderator, operator):
    match = start(moderator.player, operator.player)
    assert "match of your own" in moderator.objection("abort", match["id"], sure="on")
    operator.do("abort", match["id"], sure="on")


def test_the_only_member_of_staff_hears_of_a_report_about_themselves(operator, ana):
    report(ana, operator.player)
    work_notices.sweep()
    assert types(operator.player) == [work_notices.TYPE]
