"""The rows in which rate limits are counted. Writers lock them in the order of their digests."""

from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from functools import cache

from django.utils import timezone

from accounts.lib import compiled
from accounts.lib.compiled import Argument, Query
from accounts.models import Tally

_IS_OVER = "accounts_tally.ends_at <= %s OR accounts_tally.used = 0"
_COUNT_ON = f"""
    ON CONFLICT (digest) DO UPDATE SET
    used = excluded.used + CASE WHEN {_IS_OVER} THEN 0 ELSE accounts_tally.used END,
    ends_at = CASE WHEN {_IS_OVER} THEN excluded.ends_at ELSE accounts_tally.ends_at END
"""
_TAKE_ONE_OFF = """
    UPDATE accounts_tally SET used = used - 1 WHERE digest = %s AND ends_at = %s AND used > 0
"""


def read(digests: Collection[str]) -> list[Tally]:
    return _by_digests(len(digests)).rows(*digests) if digests else []


def add(uses: int, periods: Mapping[str, timedelta]) -> list[Tally]:
    """Adds to each digest's counter, or starts its period. Call it in a transaction."""
    now = timezone.now()
    rows = [{"digest": at, "used": uses, "ends_at": now + periods[at]} for at in sorted(periods)]
    compiled.insert(Tally, rows, _COUNT_ON, now, now)
    return read(periods)


def take_one_off(tallies: Iterable[Tally]) -> None:
    for counter in sorted(tallies, key=lambda each: each.digest):
        compiled.execute(_TAKE_ONE_OFF, counter.digest, counter.ends_at)


@cache
def _by_digests(count: int) -> Query[Tally]:
    return Query(Tally.objects.filter(pk__in=[Argument(n, Tally, "digest") for n in range(count)]))
