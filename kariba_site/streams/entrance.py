"""Shares the poller's thread out by person, where one can make it work: in opening streams.

A new stream is sent all that it has missed, which may be a long log or news of many matches.
"""

import time
from collections.abc import Collection
from uuid import UUID

from django.conf import settings

from kariba_site.server.lanes import SHARE
from kariba_site.streams.stream import Stream

LONGEST_REST_SECONDS = 0.5  # so that all of a person's streams open before their first heartbeat


class Entrance:
    def __init__(self) -> None:
        self.waiting: dict[Stream, None] = {}  # oldest first
        self.rests_until: dict[UUID, float] = {}

    def add(self, stream: Stream) -> None:
        self.waiting[stream] = None

    def remove(self, stream: Stream) -> None:
        self.waiting.pop(stream, None)

    def next_ones(self) -> list[Stream]:
        """Takes one stream of each person who is not resting. With rate limits off, takes all."""
        streams, now = list(self.waiting), time.monotonic()
        self.rests_until = {who: end for who, end in self.rests_until.items() if end > now}
        if settings.RATE_LIMITS:
            oldest = {each.admission.user_id: each for each in reversed(streams)}
            streams = [each for who, each in oldest.items() if who not in self.rests_until]
        for stream in streams:
            self.remove(stream)
        return streams

    def charge(self, streams: Collection[Stream], seconds: float) -> None:
        """Has their readers rest, for the time that it took to open these together."""
        end = time.monotonic() + min(seconds / len(streams) / SHARE, LONGEST_REST_SECONDS)
        self.rests_until |= {stream.admission.user_id: end for stream in streams}
