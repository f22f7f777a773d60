"""A plain model of a clock that stands still: it looks at each minute in turn."""

from datetime import timedelta
from zoneinfo import ZoneInfo

MINUTE = timedelta(minutes=1)


class Model:
    def __init__(self, zone, pauses, stops):
        self.zone, self.pauses, self.stops = ZoneInfo(zone), pauses, stops

    def runs(self, minute):
        for start, end in self.stops:
            if start <= minute < end:
                return False
        local = minute.astimezone(self.zone)
        return not (
            ("nights" in self.pauses and not 8 <= local.hour < 22)
            or ("weekends" in self.pauses and local.isoweekday() in (6, 7))
        )

    def running(self, start, end):
        return sum(self.runs(start + n * MINUTE) for n in range((end - start) // MINUTE)) * MINUTE

    def after(self, moment, running):
        while running:
            if self.runs(moment):
                running -= MINUTE
            moment += MINUTE
        return moment
