"""Going away and coming back.

The change to the user commits first, with a note that their matches need a visit. Each match then
gets a transaction of its own: at once if they are few, and else from the sweep. Nobody loses time
meanwhile, since a turn gets all that it is owed before its deadline is judged.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import vacation
from accounts.lib.background import nudge
from accounts.lib.errors import invalid
from accounts.models import User
from games.engine.payloads import Json
from games.services import time_owed
from games.services.advance import advance
from games.store import index, log
from games.store.broken_matches import postponed_if_bad
from games.wording import duration

SWEEP = "clocks.sweep"
VISITED_AT_ONCE = 5  # matches


def start(user: User, starts_at: datetime | None = None, ends_at: datetime | None = None) -> None:
    """Starts or plans a vacation. A start within the last day means now.

    With no `ends_at` it lasts until the bank is empty. While away, only the end can change.
    """
    if starts_at and not -timedelta(days=1) < starts_at - timezone.now() < vacation.FARTHEST_START:
        raise invalid("starts_at", "out_of_range", _("Choose a time within the coming year."))
    with _changing(user) as now:
        starts_at = max(now, starts_at or now).astimezone(UTC)
        if ends_at:
            _check_end(user, now, starts_at, ends_at)
            ends_at = ends_at.astimezone(UTC)
        if not vacation.is_away(user, now):
            vacation.plan(user, now, starts_at, ends_at)
        elif ends_at:
            vacation.move_end(user, ends_at)


def _check_end(user: User, now: datetime, starts_at: datetime, ends_at: datetime) -> None:
    if starts_at > now and vacation.is_away(user, now):
        raise invalid("starts_at", "away", _("Plan your next vacation once you are back."))
    if ends_at.replace(microsecond=0) <= starts_at:
        raise invalid("ends_at", "out_of_range", _("A vacation must end after it begins."))
    if ends_at.replace(microsecond=0) > (latest := vacation.latest_end(user, now, starts_at)):
        held = duration(int((latest - starts_at.replace(microsecond=0)).total_seconds()))
        message = _("You have only %(time)s of vacation.") % {"time": held}
        raise invalid("ends_at", "out_of_range", message)


def end(user: User) -> None:
    with _changing(user) as now:
        vacation.end(user, now)


def visit_matches(user: User) -> None:
    for _step in visits(user):
        pass


def visits(user: User) -> Iterator[None]:
    """Brings the user's clocks in line with their vacation, and yields after each match."""
    now = timezone.now()
    # Every match, not only those where it is their turn: a move may be making it so right now.
    for match_id in user.seats.filter(ended_at=None).values_list("match", flat=True):
        with postponed_if_bad(match_id), log.locked(match_id) as table:
            advance(table, time_owed.for_vacation(table, timezone.now()))
            index.touch(table.match)  # the view shows who is away
        yield
    ahead = [each for each in (user.vacation_from, user.vacation_until) if each and each > now]
    unchanged = User.objects.filter(pk=user.pk, vacation_visit_at=user.vacation_visit_at)
    with transaction.atomic():
        unchanged.update(vacation_visit_at=min(ahead, default=None))


@contextmanager
def _changing(user: User) -> Iterator[datetime]:
    with transaction.atomic():
        user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
        now = timezone.now()
        yield now
        user.vacation_visit_at = now
        user.save(update_fields=[*vacation.COLUMNS, "vacation_visit_at"])
    if user.seats.filter(ended_at=None).count() <= VISITED_AT_ONCE:
        visit_matches(user)
    else:
        nudge(SWEEP)


def vacation_view(user: User) -> Json:
    now = timezone.now()
    shown = vacation.is_away(user, now) or vacation.is_planned(user, now)
    return {
        "active": vacation.is_away(user, now),
        "remaining_seconds": int(vacation.bank(user, now).total_seconds()),
        "starts_at": user.vacation_from if shown else None,
        "ends_at": user.vacation_until if shown else None,
    }
