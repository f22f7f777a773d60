"""Keeps a match that fails from holding up the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import DatabaseError, InterfaceError, OperationalError, transaction
from django.utils import timezone

from games.engine.errors import BrokenLog, NewerLog
from games.models import Match

logger = logging.getLogger(__name__)

POSTPONEMENT = timedelta(minutes=10)
RECHECK = timedelta(minutes=1)

_skipped_until: dict[UUID | str, datetime] = {}


def left_to_newer_release() -> list[UUID | str]:
    """The matches that this process's sweeps pass over. It is not stored: they stay untouched."""
    return [each for each, until in _skipped_until.copy().items() if until > timezone.now()]


@contextmanager
def postponed_if_bad(match_id: UUID | str) -> Iterator[None]:
    """Swallows a sweep's failure on one match, and keeps the next sweeps off it for a while."""
    try:
        yield
    except (OperationalError, InterfaceError):
        raise  # the database is at fault, and not this match
    except NewerLog as error:
        logger.error("Match %s is left as it is: %s", match_id, error)
        _skipped_until[match_id] = timezone.now() + POSTPONEMENT
    except BrokenLog as error:
        set_aside(error)
    except Exception:
        logger.exception("Match %s failed, and is postponed for %s.", match_id, POSTPONEMENT)
        with transaction.atomic():
            Match.objects.filter(pk=match_id).update(postponed_until=timezone.now() + POSTPONEMENT)


@contextmanager
def set_aside_if_broken() -> Iterator[None]:
    try:
        yield
    except BrokenLog as error:
        with suppress(DatabaseError, InterfaceError):  # the next to meet it will try again
            set_aside(error)
        raise


@contextmanager
def skipped_if_broken() -> Iterator[None]:
    with suppress(BrokenLog), set_aside_if_broken():
        yield


def set_aside(error: BrokenLog) -> None:
    """Stops a damaged match, clock and all, until `repairs` finds that it replays again."""
    if error.match_id is None or isinstance(error, NewerLog):  # aside already, or not damaged
        return
    now = timezone.now()
    with transaction.atomic():
        if Match.objects.filter(pk=str(error.match_id), set_aside_at=None).update(
            set_aside_at=now, fault=str(error), postponed_until=now + RECHECK
        ):
            logger.error("Match %s failed, and is set aside.", error.match_id, exc_info=error)
