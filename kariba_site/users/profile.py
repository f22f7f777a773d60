"""Changing one's account, with what follows from that in matches."""

from django.db import transaction
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import services
from accounts.lib.errors import invalid
from accounts.models import User
from games.models import Match
from games.notifications import outbox

BATCH = 100


def change(user: User, changes: dict[str, str], *, just_signed_in: bool = False) -> None:
    """`changes` may hold the `password` and `code` that prove who is asking."""
    changes = dict(changes)
    password, code = changes.pop("password", ""), changes.pop("code", "")
    address = changes.get("email", user.email)
    if address.lower() != user.email.lower():  # whoever sets the address can reset the password
        if password:
            services.confirm_identity(user, password, code)
        elif not just_signed_in:
            raise invalid("password", "required", _("Give your password to change your address."))
    elif address == user.email:
        changes.pop("email", None)
    zone = user.time_zone
    with transaction.atomic():
        services.update_profile(user, **changes)
        if user.time_zone != zone:
            outbox.reschedule_reminders(user)
    if "username" in changes:  # also the same name, so that a retry finishes the work
        touch_matches(user)


def touch_matches(user: User) -> None:
    """After the name has committed: a move holds its match's lock while it waits for the user's."""
    ids = list(user.seats.values_list("match_id", flat=True))
    for start in range(0, len(ids), BATCH):
        with transaction.atomic():
            batch = Match.objects.filter(pk__in=ids[start : start + BATCH])
            list(batch.select_for_update(no_key=True).order_by("pk").values_list("pk"))
            batch.update(updated_at=Greatest("updated_at", timezone.now()))  # see `index.touch`
