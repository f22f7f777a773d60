"""A channel's connections in this process, and whose turn it is to use one."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.db.models import Case, F, Q, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.lib import fairness
from accounts.lib.compiled import Argument, Query
from accounts.models import Letter
from games.notifications import delivery, leases
from games.notifications.models import Delivery

LOOK_AHEAD = 100
ORDER = ("due_at", "created_at")
KEPT_FREE = 1 / 4  # of the connections, for people who have nothing under way

_NOW, _CHANNEL = Argument(0, Delivery, "due_at"), Argument(1, Delivery, "channel")
_letters = Letter.objects.filter(status="waiting").order_by("due_at")
_deliveries = Delivery.objects.filter(status="waiting").order_by("due_at")
_A_LETTER = Query(_letters.filter(due_at__lte=_NOW).values_list("attempts")[:1])
_A_DELIVERY = Query(
    _deliveries.filter(due_at__lte=_NOW, channel=_CHANNEL).values_list("attempts")[:1]
)
_IS_ITS_TURN = Q(
    notification__match__status="active", notification__match__turn=F("notification__turn")
)
_DELIVERIES = _deliveries.annotate(
    person=F("notification__user"),
    target=Coalesce("webhook", "subscription", "id"),
    # A "your turn" whose turn is over, as most are in a quick game.
    answered=Case(
        When(_IS_ITS_TURN, then=False),
        When(notification__type="your_turn", notification__match__isnull=False, then=True),
        default=False,
    ),
).values_list("id", "person", "target", "answered", named=True)
_LETTERS = _letters.annotate(person=F("user")).values_list("id", "person", named=True)


class Job(NamedTuple):
    id: UUID
    person: UUID | None
    target: UUID  # a webhook or a browser gets one at a time; each mail is its own target
    is_letter: bool = False


class Sender:
    """Starts a channel's attempts in turns by person, and writes down how they ended."""

    def __init__(self, channel: str) -> None:
        self.channel = channel
        self.under_way: dict[Future[None], delivery.Attempt] = {}
        self._turns = fairness.Turns()
        self._threads = ThreadPoolExecutor(settings.MOST_CONNECTIONS, channel)  # made as needed

    def start(self) -> bool:
        """Starts what is due and has room. Says whether a second look may find more at once."""
        if len(self.under_way) >= settings.CONNECTIONS[self.channel]:
            return False
        now, running = timezone.now(), [_job_of(each.rows[0]) for each in self.under_way.values()]
        due = self._due_deliveries(now, running)
        answered = [Delivery(id=row.id) for row in due if row.answered]
        cancelled = leases.cancel_untaken(answered) if answered else 0
        jobs = [Job(row.id, row.person, row.target) for row in due if not row.answered]
        chosen = self._choose([*self._due_letters(now), *jobs], running)
        taken = [
            *delivery.take_letters([job.id for job in chosen if job.is_letter]),
            *delivery.take([job.id for job in chosen if not job.is_letter], self.channel),
        ]
        for attempt in delivery.prepare(taken):
            self.under_way[self._threads.submit(attempt.send)] = attempt
        has_room_left = len(self.under_way) < len(running) + len(taken)  # some were held back
        return has_room_left or (cancelled > 0 and len(due) >= LOOK_AHEAD)

    def finish(self) -> None:
        if done := [each for each in self.under_way if each.done()]:
            delivery.finish([(self.under_way.pop(each).rows, each.exception()) for each in done])

    def _due_letters(self, now: datetime) -> list[Job]:
        if self.channel != "email" or not list(_A_LETTER.values(now)):
            return []
        rows = fairness.heads(_LETTERS.filter(due_at__lte=now), LOOK_AHEAD)
        return [Job(row.id, row.person, row.id, is_letter=True) for row in rows]

    def _due_deliveries(self, now: datetime, running: Sequence[Job]) -> list[Any]:
        if not list(_A_DELIVERY.values(now, self.channel)):
            return []
        due = _DELIVERIES.filter(channel=self.channel, due_at__lte=now).order_by(*ORDER)
        busy = [job.target for job in running]  # a slow receiver's backlog must not hide others
        return fairness.heads(due.exclude(target__in=busy), LOOK_AHEAD)

    def _choose(self, due: Sequence[Job], running: Sequence[Job]) -> list[Job]:
        most = settings.CONNECTIONS[self.channel]
        shared = most - math.ceil(most * KEPT_FREE)
        people, targets = {job.person for job in running}, {job.target for job in running}
        chosen: list[Job] = []
        for job in self._turns.order(due, attrgetter("person")):
            room = shared if job.person in people else most
            if len(running) + len(chosen) < room and job.target not in targets:
                chosen.append(job)
                people.add(job.person)
                targets.add(job.target)
                self._turns.note(job.person)
        return chosen


def _job_of(row: leases.Row) -> Job:
    if isinstance(row, Letter):
        return Job(row.id, row.user_id, row.id, is_letter=True)
    return Job(row.id, row.notification.user_id, row.webhook_id or row.subscription_id or row.id)
