"""Checks whether a user is suspended or muted. Both are on their row, so it costs no query."""

from datetime import UTC, datetime
from typing import Literal

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User

Restriction = Literal["suspended", "muted"]

FOR_GOOD = datetime(9000, 1, 1, tzinfo=UTC)


def applies(user: User, restriction: Restriction) -> bool:
    until: datetime | None = getattr(user, f"{restriction}_until")
    return until is not None and until > timezone.now()


def applies_to(person: str, restriction: Restriction) -> Q:
    """`applies` as a filter, for rows whose field `person` is a user."""
    return Q((f"{person}__{restriction}_until__gt", timezone.now()))


def in_words(user: User, restriction: Restriction) -> str:
    """Tells the user what they may not do, and the moderator's reason."""
    sentences = {
        "suspended": _("Your account is suspended: %(reason)s"),
        "muted": _("You may not chat or write to others for now: %(reason)s"),
    }
    return sentences[restriction] % {"reason": getattr(user, f"{restriction}_reason")}


def require_not(user: User, restriction: Restriction) -> None:
    if not applies(user, restriction):
        return
    reason, until = getattr(user, f"{restriction}_reason"), getattr(user, f"{restriction}_until")
    detail = in_words(user, restriction)
    raise Refusal(restriction, detail, reason=reason, until=None if until == FOR_GOOD else until)
