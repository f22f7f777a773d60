"""The sizes of the rate limits, and enforcing them. All processes share counts in the database."""

import logging
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.timesince import timeuntil
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts.lib.errors import Refusal
from accounts.models import Tally
from accounts.ratelimit import counters

logger = logging.getLogger(__name__)

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
BATCH = 50  # requests that a process counts in memory before it tells the others


class Limit(NamedTuple):
    most: int
    period: timedelta  # it starts with the first use


LIMITS = {
    "requests": Limit(1200, MINUTE),
    "anonymous_requests": Limit(600, MINUTE),
    "sign_in": Limit(10, 5 * MINUTE),
    # An address runs out long before a name does, so one stranger locks nobody out.
    "sign_in_address": Limit(50, 15 * MINUTE),
    "sign_in_name": Limit(200, 15 * MINUTE),
    "second_factor": Limit(10, 15 * MINUTE),
    "passwords": Limit(10, 5 * MINUTE),
    "codes": Limit(20, 10 * MINUTE),
    "codes_address": Limit(60, 10 * MINUTE),
    "sign_ups": Limit(50, HOUR),
    "resets": Limit(5, HOUR),
    "resets_address": Limit(20, HOUR),
    "reset_keys": Limit(20, 10 * MINUTE),
    "emails": Limit(10, HOUR),
    "names": Limit(5, DAY),
    "app_registrations": Limit(30, HOUR),
    "credentials": Limit(60, HOUR),
    "matches": Limit(120, HOUR),
    "tournaments": Limit(30, DAY),
    "invitations": Limit(120, HOUR),
    "friend_requests": Limit(120, HOUR),
    "friend_links": Limit(20, HOUR),
    "searches": Limit(120, MINUTE),
    "clubs": Limit(20, HOUR),
    "club_joins": Limit(60, HOUR),
    "club_changes": Limit(240, HOUR),
    "standings": Limit(120, MINUTE),
    "seats": Limit(240, HOUR),
    "more_time": Limit(60, HOUR),
    "abort_offers": Limit(60, HOUR),
    "plans": Limit(120, MINUTE),
    "vacations": Limit(30, DAY),
    "messages": Limit(30, MINUTE),
    "reports": Limit(20, HOUR),
    "webhooks": Limit(60, HOUR),
    "analyses": Limit(20, HOUR),
    "exports": Limit(10, HOUR),
    "export_downloads": Limit(30, HOUR),
}

# How an attempt ended: with its refusal, or with None if it worked.
Outcome = Refusal | None


def worked(outcome: Outcome) -> bool:
    return outcome is None


class Hit(NamedTuple):
    """One use of the limit `name` by `key`, if the attempt ends in a way that `counts`."""

    name: str
    key: object
    counts: Callable[[Outcome], bool] = worked

    @property
    def limit(self) -> Limit:
        return LIMITS[self.name]

    @property
    def digest(self) -> str:
        """What the counter is stored under. A key may be a password typed in the wrong field."""
        key = str(self.key).encode(errors="replace")
        return salted_hmac(f"limit {self.name}", key, algorithm="sha256").hexdigest()


def spend(name: str, key: object) -> None:
    """Counts one use, or refuses with `rate_limited`."""
    if settings.RATE_LIMITS:
        _take([Hit(name, key)])


@contextmanager
def spending(charges: Sequence[Hit]) -> Iterator[None]:
    """Counts the hits before its block and refunds some after, so parallel guesses gain nothing."""
    if not (settings.RATE_LIMITS and charges):
        yield
        return
    taken = _take(charges)
    try:
        yield
    except Refusal as refusal:
        _refund([counter for hit, counter in taken if not hit.counts(refusal)])
        raise
    except Exception:
        _refund([counter for _, counter in taken])
        raise
    _refund([counter for hit, counter in taken if not hit.counts(None)])


def _take(hits: Sequence[Hit]) -> list[tuple[Hit, Tally]]:
    by_digest, now = {hit.digest: hit for hit in hits}, timezone.now()
    # Looking first spares the writers' lock from a flood of refused requests.
    running = [counter for counter in counters.read(by_digest) if counter.ends_at > now]
    _refuse_if_over([(by_digest[counter.pk], counter) for counter in running], wanted=1)
    with transaction.atomic(durable=True):  # a caller's rollback would take the count with it
        added = counters.add(1, {digest: each.limit.period for digest, each in by_digest.items()})
        taken = [(by_digest[counter.pk], counter) for counter in added]
        _refuse_if_over(taken, wanted=0)
    return taken


def _refund(taken: Sequence[Tally]) -> None:
    if taken:
        with _logging_failure(), transaction.atomic():
            counters.take_one_off(taken)


@contextmanager
def _logging_failure() -> Iterator[None]:
    """Logs a database error, since counting must not turn a good answer into a failure."""
    try:
        yield
    except DatabaseFailure as error:
        logger.warning("A rate limit could not be counted: %s", error)


def _refuse_if_over(counts: Sequence[tuple[Hit, Tally]], wanted: int) -> None:
    over = [(t.ends_at, hit.name) for hit, t in counts if t.used + wanted > hit.limit.most]
    if over:
        raise _refusal(*max(over))


def _refusal(until: datetime, name: str) -> Refusal:
    seconds = max(1, math.ceil((until - timezone.now()).total_seconds()))
    return Refusal("rate_limited", _in_words(name, seconds), retry_after=seconds)


def _in_words(name: str, seconds: int) -> str:
    if seconds > 60:
        now = timezone.now()
        wait = timeuntil(now + timedelta(minutes=math.ceil(seconds / 60)), now)
        words = _("Too many attempts (%(limit)s). Try again in %(time)s.")
        return words % {"limit": name, "time": wait}
    return ngettext(
        "Too many attempts (%(limit)s). Try again in %(seconds)d second.",
        "Too many attempts (%(limit)s). Try again in %(seconds)d seconds.",
        seconds,
    ) % {"limit": name, "seconds": seconds}


class BatchedCounter:
    """Counts a limit on every request in memory, so that only a full batch costs a write."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lock = threading.Lock()
        self.unsaved: Counter[object] = Counter()
        self.blocked: dict[object, datetime] = {}
        self.cleared_at = timezone.now()

    def spend(self, key: object) -> None:
        if settings.RATE_LIMITS and self._fills_a_batch(key):
            with _logging_failure():
                self._save(Hit(self.name, key))

    def _fills_a_batch(self, key: object) -> bool:
        now = timezone.now()
        with self.lock:
            self._clear_if_stale(now)
            if self.blocked.get(key, now) > now:
                raise _refusal(self.blocked[key], self.name)
            self.unsaved[key] = (self.unsaved[key] + 1) % BATCH
            return not self.unsaved[key]

    def _clear_if_stale(self, now: datetime) -> None:
        if abs(now - self.cleared_at) >= LIMITS[self.name].period:
            self.unsaved.clear()
            latest = now + LIMITS[self.name].period  # anything later dates from a fast clock
            self.blocked = {key: end for key, end in self.blocked.items() if now < end <= latest}
            self.cleared_at = now

    def _save(self, hit: Hit) -> None:
        with transaction.atomic(durable=True):
            [counter] = counters.add(BATCH, {hit.digest: hit.limit.period})
        if counter.used >= hit.limit.most:
            with self.lock:
                self.blocked[hit.key] = counter.ends_at
