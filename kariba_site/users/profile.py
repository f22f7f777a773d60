"""Changing one's account, with what follows from that in matches."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import background, fairness
from accounts.lib.errors import invalid
from accounts.models import User
from accounts.services import profile, sign_in
from games.models import Match
from games.notifications import outbox
from games.services import bot_accounts

TASK = "deliveries.looks"
BATCH = 100


def update(
    user: User,
    *,
    email: str | None = None,
    password: str = "",
    code: str | None = "",
    just_signed_in: bool = False,
    **changes: Any,
) -> None:
    """Makes the `changes` that `accounts.services.profile.update` takes.

    A new address needs the password, since it can reset the password.
    """
    if email is not None and email.lower() != user.email.lower():
        if password:
            sign_in.confirm_identity(user, password, code)
        elif not just_signed_in:
            raise invalid("password", "required", _("Give your password to change your address."))
    elif email == user.email:
        email = None
    zone = user.time_zone
    with transaction.atomic():
        profile.update(user, email=email, **changes)
        if user.time_zone != zone:
            outbox.reschedule_reminders(user)
    if changes.get("username") or changes.get("animal"):  # also the same, so a retry finishes
        _mark_matches_changed(user)


def become_bot(user: User) -> None:
    """Marks the account as a bot's, and its matches as changed, since its seats show the mark."""
    bot_accounts.become_bot(user)
    _mark_matches_changed(user)


def touch_matches(user: User) -> None:
    """Marks the user's matches as changed. Call it with no lock on the user: matches lock first."""
    for _step in _touches(user):
        pass


@background.on_one_thread
def sweep() -> bool:
    """Marks the matches of all whose looks have changed, in turns. It leaves no work."""
    fairness.interleave(lambda: User.objects.filter(looks_changed_at__isnull=False), _catch_up)
    return False


def _mark_matches_changed(user: User) -> None:
    """Marks the user's matches as changed: at once if they are few, and else by the sweep."""
    if not user.seats.all()[BATCH:].exists():
        touch_matches(user)
        return
    with transaction.atomic():
        User.objects.filter(pk=user.pk).update(looks_changed_at=timezone.now())
        background.nudge(TASK)


def _catch_up(user: User) -> Iterator[None]:
    yield from _touches(user)
    unchanged = User.objects.filter(pk=user.pk, looks_changed_at=user.looks_changed_at)
    with transaction.atomic():
        unchanged.update(looks_changed_at=None)


def _touches(user: User) -> Iterator[None]:
    """Marks a batch of matches at a time, the live ones first."""
    seats = user.seats.order_by(F("ended_at").desc(nulls_first=True))
    ids = list(seats.values_list("match_id", flat=True))
    for start in range(0, len(ids), BATCH):
        with transaction.atomic():
            batch = Match.objects.filter(pk__in=ids[start : start + BATCH])
            list(batch.select_for_update(no_key=True).order_by("pk").values_list("pk"))
            batch.update(updated_at=Greatest("updated_at", timezone.now()))  # see `index.touch`
        yield
