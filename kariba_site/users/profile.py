"""Changing one's account, with what follows from that in matches."""

from typing import Any

from django.db import transaction
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.errors import invalid
from accounts.models import User
from accounts.services import profile, sign_in
from games.models import Match
from games.notifications import outbox
from games.services import bot_accounts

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
        touch_matches(user)


def become_bot(user: User) -> None:
    """Marks the account as a bot's, and its matches as changed, since its seats show the mark."""
    bot_accounts.become_bot(user)
    touch_matches(user)


def touch_matches(user: User) -> None:
    """Marks the user's matches as changed. Call it with no lock on the user: matches lock first."""
    ids = list(user.seats.values_list("match_id", flat=True))
    for start in range(0, len(ids), BATCH):
        with transaction.atomic():
            batch = Match.objects.filter(pk__in=ids[start : start + BATCH])
            list(batch.select_for_update(no_key=True).order_by("pk").values_list("pk"))
            batch.update(updated_at=Greatest("updated_at", timezone.now()))  # see `index.touch`
