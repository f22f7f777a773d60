"""Who may see a match, and who may act in it."""

from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games import meeting_policy
from games.engine.rules import CREATOR
from games.store.log import no_such_match
from games.store.table import Table


def viewer_seat(table: Table, user: User) -> int | None:
    """Gives the user's seat, or None for a watcher. A private match is refused as not found."""
    seat = table.seat_of(user)
    if seat is None and table.state.settings.visibility != "public":
        raise no_such_match()
    if meeting_policy.is_withheld_offer(table, user):
        raise no_such_match()
    return seat


def own_seat(table: Table, user: User) -> int:
    seat = viewer_seat(table, user)
    if seat is None:
        raise Refusal("forbidden", _("You are watching this match, and have no seat in it."))
    return seat


def require_host(table: Table, user: User) -> None:
    if own_seat(table, user) != CREATOR:
        raise Refusal("forbidden", _("Only the match's creator can do this."))
