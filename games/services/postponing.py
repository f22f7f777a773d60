"""One bad match must not hold up the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone

from games.log import MatchId
from games.models import Match

logger = logging.getLogger(__name__)

POSTPONEMENT = timedelta(minutes=10)


@contextmanager
def postponed_if_bad(match_id: MatchId) -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError):
        raise  # the database is at fault, and not this match
    except Exception:
        logger.exception("Match %s failed, and is postponed for %s.", match_id, POSTPONEMENT)
        with transaction.atomic():
            Match.objects.filter(pk=match_id).update(postponed_until=timezone.now() + POSTPONEMENT)
