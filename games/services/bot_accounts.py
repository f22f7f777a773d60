"""Accounts from which a program plays. `meeting_policy` says whom they may meet."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games import meeting_policy


@transaction.atomic
def become_bot(user: User) -> None:
    """Marks the account as a bot's, for good. Asking again changes nothing."""
    stored = User.objects.locked(user)  # as does taking a seat in a rated match
    if not stored.is_bot and (obstacle := why_not(stored)):
        raise Refusal("forbidden", obstacle)
    User.objects.filter(pk=user.pk).update(is_bot=True)
    user.is_bot = True


def why_not(user: User) -> str:
    """Says what keeps the account from becoming a bot's, or gives ""."""
    if user.is_child:
        return _("A child's account cannot become a bot's.")
    if user.children.exists():
        return _("An account that looks after children cannot become a bot's.")
    entries = user.tournament_entries.filter(status="playing", tournament__bots=False)
    if entries.filter(tournament__status__in=("open", "running")).exists():
        return _("Leave your tournaments that do not allow bots first.")
    rated = user.seats.filter(match__rated=True)
    if rated.exclude(status="invited").exists():
        return _("This account has had a seat in a rated match. Make a new one for your bot.")
    if rated.filter(match__status="waiting").exists():
        return _("Decline your invitations to rated matches first.")
    return ""


def listed(reader: User) -> QuerySet[User]:
    """Lists the bots' accounts that the reader can invite, and their own, by name."""
    bots = User.objects.filter(is_bot=True)
    shown = meeting_policy.invitable_by(reader, bots) | bots.filter(pk=reader.pk)
    return shown.order_by("username_key")
