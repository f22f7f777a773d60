"""One bad match must not hold up the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from games.engine.errors import BrokenLog
from games.models import Match
from games.store.log import MatchId

logger = logging.getLogger(__name__)

POSTPONEMENT = timedelta(minutes=10)
RECHECK = timedelta(minutes=1)


@contextmanager
def postponed_if_bad(match_id: MatchId) -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError):
        raise  # the database is at fault, and not this match
    except BrokenLog as error:
        set_aside(error)
    except Exception:
        logger.exception("Match %s failed, and is postponed for %s.", match_id, POSTPONEMENT)
        with transaction.atomic():
            Match.objects.filter(pk=match_id).update(postponed_until=timezone.now() + POSTPONEMENT)


@contextmanager
def skipped_if_broken() -> Iterator[None]:
    try:
        yield
    except BrokenLog as error:
        set_aside(error)


def set_aside(error: BrokenLog) -> None:
    """Nothing happens in the match until `repairs` finds that it replays again."""
    if error.match_id is None:  # it is aside already
        return
    now = timezone.now()
    with transaction.atomic():
        if Match.objects.filter(pk=str(error.match_id), set_aside_at=None).update(
            set_aside_at=now, fault=str(error), postponed_until=now + RECHECK
        ):
            logger.error("Match %s failed, and is set aside.", error.match_id, exc_info=error)
