from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from kariba_site.moderation import activity
from kariba_site.moderation.models import DailyActivity
from kariba_site.ops import pruning
from tests.support.api import start
from tests.support.staff import report


def figures():
    return [(it.players, it.moves, it.sign_ups, it.reports) for it in activity.recent()]


def test_each_day_counts_people_and_not_bots_or_stand_ins(clock, sign_up):
    ana, bobo = sign_up("ana"), sign_up("bobo")
    match, practice = start(ana, bobo), ana.create(bots=["easy"], first_seat=0)
    ana.move(match), bobo.move(match), ana.move(practice)
    report(ana, bobo)
    clock.wait(days=2, seconds=1)  # a stand-in moves for ana
    bobo.move(match)
    activity.count()
    assert figures() == [(0, 0, 0, 0)] * 27 + [(2, 3, 2, 1), (0, 0, 0, 0), (1, 1, 0, 0)]


def test_a_seats_moves_of_one_day_leave_the_database_as_one_row(clock, ana, bobo):
    match = start(ana, bobo)
    for _ in range(3):
        ana.move(match), bobo.move(match)
    today = timezone.now().date()
    rows = activity._moves_by_people(activity._start(today))
    assert set(rows) == {(today, ana.user.id, 3), (today, bobo.user.id, 3)}


def test_a_day_is_counted_until_it_has_ended_and_then_left(clock, sign_up):
    activity.count()
    late = sign_up("late")
    activity.count()
    assert figures()[-1] == (0, 0, 0, 0)  # too soon to count again
    clock.skip(days=1)
    activity.count()
    late.user.delete()
    clock.skip(hours=1)
    activity.count()
    assert figures()[-2:] == [(0, 0, 1, 0), (0, 0, 0, 0)]
    pruning.prune()
    assert DailyActivity.objects.count() == 30


def test_the_front_page_reads_no_events_and_tells_the_oldest_case(clock, moderator, ana, bobo):
    assert "The worker is counting" in moderator.page("index").text
    report(ana, bobo)
    clock.skip(hours=3)
    report(bobo, ana)
    activity.count()
    with CaptureQueriesContext(connection) as queries:
        page = moderator.page("index").text
    assert [each for each in queries if "games_event" in each["sql"]] == []
    assert "has waited <b>3\xa0hours" in page
    assert f'aria-label="Reports by day: {"0, " * 29}2"' in page
    assert page.count("<rect") == 4 * 30
