from datetime import timedelta

from django.utils import timezone

from accounts.emails import account_mail
from accounts.models import IdempotencyKey, Letter, Tally
from accounts.ratelimit import counters
from games.models import Match
from games.notifications import outbox
from games.notifications.models import Delivery, Notification
from kariba_site import tasks
from kariba_site.ops import pruning
from kariba_site.streams.changes import Changes
from tests.support.api import ok, start
from tests.support.clock import START

MONTH = 30 * 24 * 3600


def put_right(clock):
    clock.step(-MONTH)
    for _ in range(2):  # a task may run twice
        tasks.follow_clock_steps()
    clock.wait(seconds=0)


def test_what_waits_keeps_the_time_that_it_had_left(clock, ana, bobo):
    clock.step(MONTH)
    soon = timezone.now() + timedelta(seconds=30)
    notice = outbox.tell(ana.user, "sanction_lifted")
    Delivery.objects.create(notification=notice, channel="email", due_at=soon)
    Letter.objects.create(user=ana.user, kind=account_mail.VERIFY, due_at=soon)
    counters.add(1, {"a": timedelta(seconds=30)})
    match = start(ana, bobo)
    Match.objects.update(postponed_until=soon)
    put_right(clock)

    soon = START + timedelta(seconds=30)
    assert Notification.objects.values_list("at", "due_at").get(pk=notice.pk) == (START, START)
    assert Delivery.objects.get().due_at == Letter.objects.get().due_at == soon
    assert Tally.objects.get(pk="a").ends_at == Match.objects.get().postponed_until == soon
    clock.wait(seconds=30)
    reminder = Notification.objects.get(type="deadline_near")
    assert START < reminder.due_at < Match.objects.get(pk=match["id"]).deadline
    assert reminder.due_at < START + timedelta(seconds=MONTH)


def test_who_went_away_under_a_fast_clock_stays_away(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=24 * 3600, on_timeout="forfeit")
    clock.step(MONTH)
    ok(ana.post("/me/vacation", {}))
    put_right(clock)
    clock.wait(days=29)
    view = ana.view(match)
    assert (view["status"], view["seats"][0]["on_vacation"]) == ("active", True)


def test_who_came_back_under_a_fast_clock_stays_back(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=24 * 3600, on_timeout="forfeit")
    clock.step(MONTH)
    ok(ana.post("/me/vacation", {}))
    clock.wait(seconds=60)
    ok(ana.delete("/me/vacation"))
    put_right(clock)
    assert not ana.view(match)["seats"][0]["on_vacation"]
    clock.wait(hours=23)
    assert ana.view(match)["status"] == "active"
    clock.wait(hours=2)
    assert ana.view(match)["status"] == "finished"


def test_a_jump_deletes_nothing_until_it_has_stood_for_a_day(clock, ana):
    IdempotencyKey.objects.create(user=ana.user)
    clock.step(2 * MONTH, seen=False)
    pruning.prune()
    clock.step(0)
    clock.wait(hours=23)
    pruning.prune()
    assert IdempotencyKey.objects.exists()
    clock.wait(hours=1)
    pruning.prune()
    assert not IdempotencyKey.objects.exists()


def test_streams_hear_of_a_move_just_after_a_step_back(clock, ana, bobo):
    match = start(ana, bobo)
    clock.step(MONTH)
    changes = Changes()
    clock.step(-MONTH, seen=False)
    ana.move(match)
    assert [str(each) for each in changes.recent()] == [match["id"]]


def test_a_sweep_from_the_future_does_not_make_the_site_ready(clock, client):
    clock.step(-3600, seen=False)
    assert client.get("/readyz").json()["cause"] == "sweep"
    clock.wait(seconds=0, up=())
    assert client.get("/readyz").status_code == 200
