"""Letting time pass for a service that is up, or down."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone

from games.clocks import heartbeat
from games.clocks.sweep import sweep
from games.models import Heartbeat

START = datetime(2027, 1, 7, 12, tzinfo=UTC)


class Clock:
    """Stands still at `START` until a test moves it."""

    def __init__(self, time_machine):
        self.time_machine = time_machine
        time_machine.move_to(START, tick=False)
        heartbeat.beat("web")
        heartbeat.beat("sweep")

    def skip(self, up=("web", "sweep"), **length):
        """Time passes while the parts named in `up` run, but nothing is swept."""
        self.time_machine.shift(timedelta(**length))
        Heartbeat.objects.filter(part__in=up).update(at=timezone.now())

    def wait(self, **length):
        self.skip(**length)
        sweep()

    def outage(self, **length):
        self.skip(up=(), **length)
        heartbeat.beat("web")
        sweep()

    def step(self, seconds, *, seen=True):
        """The clock is set forward or back, and no time passes. Unless `seen`, no part runs."""
        self.time_machine.shift(timedelta(seconds=seconds))
        if seen:
            heartbeat.beat("web")
            sweep()


def deadline_of(view):
    return datetime.fromisoformat(view["deadline"])
