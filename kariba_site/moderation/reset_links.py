"""An operator's way to let a player back in who has no address to send a reset link to."""

from django.db import transaction

from accounts.emails import links
from accounts.lib.errors import Refusal
from accounts.models import User
from kariba_site.moderation import audit, staff


def objection(by: User, user: User) -> str | None:
    """Says why `by` may not have a link for this account. Whoever holds one can take it over."""
    if not by.is_superuser:
        return "Only an operator issues a reset link."
    if user.is_superuser:
        return "An operator's password is reset on the server, with `kariba changepassword`."
    if user.email_verified:
        return "They have an address, and can ask for a link themselves."
    if not user.is_active:
        return "This account is being erased."
    return staff.objection(by, user)


@transaction.atomic
def issue(by: User, user: User, reason: str) -> str:
    """Gives a link that sets the password once. It is not stored, and skips no second factor."""
    if why_not := objection(by, user):
        raise Refusal("forbidden", why_not)
    audit.record(by, "reset_link", reason, user=user)
    return links.to_reset_without_mail(user)
