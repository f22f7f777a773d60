from datetime import timedelta

from games.notifications.models import Notification
from kariba_site.moderation import tasks
from tests.support.api import ok
from tests.support.notices import deliver_after, verify
from tests.support.smtp import text_of
from tests.support.staff import report


def told(moderator):
    """Sweeps, and gives the times of the moderator's notices."""
    tasks.sweep_moderation()
    theirs = Notification.objects.filter(user=moderator.user, type="cases_waiting")
    return list(theirs.order_by("at").values_list("at", flat=True))


def test_what_comes_within_the_hour_is_told_once_at_its_end(clock, moderator, ana, bobo):
    assert told(moderator) == []
    report(ana, bobo)
    [first] = told(moderator)
    clock.skip(minutes=5)
    report(bobo, ana), report(ana, bobo)
    clock.skip(minutes=54, seconds=59)
    assert told(moderator) == [first]
    clock.skip(seconds=1)
    assert told(moderator) == [first, first + timedelta(hours=1)]
    clock.skip(days=1)
    assert len(told(moderator)) == 2


def test_what_was_closed_in_the_meantime_is_not_told(clock, moderator, ana, bobo):
    report(ana, bobo)
    told(moderator)
    clock.skip(minutes=5)
    moderator.do("close", report(bobo, ana), seen=1)
    clock.skip(hours=1)
    assert len(told(moderator)) == 1


def test_an_appeal_is_work_too(moderator, operator, ana):
    sanction = moderator.give(ana, "warning")
    assert ana.post(f"/me/sanctions/{sanction.id}/appeal", {"text": "Unfair"}).status_code < 300
    assert len(told(operator)) == 1


def test_nobody_hears_of_a_report_by_or_about_them(hire, moderator, operator, ana):
    other = hire("other")
    report(other.player, moderator.player)
    assert [len(told(each)) for each in (moderator, other, operator, ana)] == [0, 0, 1, 0]


def test_the_only_member_of_staff_hears_even_of_a_report_about_them(operator, ana):
    report(ana, operator.player)
    assert len(told(operator)) == 1


def test_the_mail_has_a_link_and_nothing_private(clock, moderator, ana, stranger, smtp):
    verify(moderator.player)
    report(ana, stranger, text="a private matter")
    told(moderator)
    deliver_after(clock, seconds=1)
    [mail] = smtp.to(f"{moderator.user.id}@example.org", "Reports or appeals are waiting")
    said = text_of(mail, "plain") + moderator.player.get("/me/notifications").text
    assert "/admin/" in text_of(mail, "plain")
    assert [each for each in ("stranger", "a private matter", "abuse") if each in said] == []


def test_only_staff_are_offered_the_switch(moderator, ana):
    assert "cases_waiting" in ok(moderator.player.get("/me/preferences"))["channels"]
    assert "cases_waiting" not in ok(ana.get("/me/preferences"))["channels"]
    assert "cases_waiting" in moderator.get("/settings/notifications").text
