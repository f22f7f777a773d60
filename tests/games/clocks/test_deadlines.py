from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from games.models import Event, Match
from tests.support.api import ok, start

# Europe's clocks go forward during the turn that starts here.
NOON = datetime(2021, 3, 27, 12, tzinfo=UTC)
TURN = timedelta(days=2)


@pytest.fixture
def clock():
    with time_machine.travel(NOON, tick=False) as traveller:
        yield traveller


def deadlines(view):
    """As shown, as indexed and as logged."""
    logged = Event.objects.filter(match=view["id"]).latest("seq").deadline
    indexed = Match.objects.get(pk=view["id"]).deadline
    return {datetime.fromisoformat(view["deadline"]), indexed, logged}


def test_the_first_turn_is_timed_from_the_start(clock, ana, bobo):
    match = ana.create()
    clock.shift(timedelta(hours=1))
    view = bobo.join(match)
    assert deadlines(view) == {NOON + timedelta(hours=1) + TURN}
    assert view["deadline"].endswith("Z")


@pytest.mark.parametrize("wait", [timedelta(hours=5), TURN * 2])
def test_a_move_even_a_late_one_gives_the_next_seat_a_whole_turn(clock, ana, bobo, wait):
    match = start(ana, bobo)
    clock.shift(wait)
    assert deadlines(ana.move(match)) == {NOON + wait + TURN}


def test_a_retry_does_not_restart_the_clock(clock, ana, bobo):
    match = start(ana, bobo)
    ana.move(match)
    clock.shift(timedelta(hours=1))
    view = ok(ana.post(f"/matches/{match['id']}/moves", match["legal_moves"][0]))
    assert deadlines(view) == {NOON + TURN}
