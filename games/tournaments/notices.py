"""Telling a tournament's players. `games.wording.tournaments` has the words."""

from collections.abc import Mapping
from uuid import UUID

from django.utils import timezone

from accounts.lib.background import nudge
from accounts.models import User
from games.engine.payloads import Json
from games.notifications import outbox
from games.notifications.models import Notification
from games.tournaments import store
from games.tournaments.models import Tournament

INVITATIONS = ("tournament_opened", "tournament_invited")


def tell(tournament: Tournament, kind: str, facts: Mapping[UUID | None, Json]) -> None:
    """Stores one notification for each user in `facts`, in the transaction of its cause.

    Whoever has left the tournament's club hears no more of it.
    """
    if tournament.club_id:
        members = User.objects.filter(memberships__club=tournament.club_id)
        facts = {
            each: facts[each] for each in members.values_list("id", flat=True) if each in facts
        }
    now, about = timezone.now(), {"tournament": str(tournament.id)}
    alike = {"type": kind, "tournament_id": tournament.id, "at": now, "due_at": now}
    rows = [{**alike, "user_id": each, "data": about | facts[each]} for each in facts if each]
    store.insert(Notification, rows)
    nudge(outbox.TASK)


def with_organiser(
    tournament: Tournament, facts: Mapping[UUID | None, Json], own: Json, but: User | None = None
) -> dict[UUID | None, Json]:
    """Adds the organiser to `facts`, if they do not play. Whoever caused it, `but`, is left out."""
    everyone = {tournament.organiser_id: own, **facts}
    return {each: data for each, data in everyone.items() if not (but and each == but.id)}


def close_invitations(tournament: Tournament, user: User | None = None) -> None:
    """Marks as read the invitations that ask for nothing any more: the user's, or all."""
    invitations = Notification.objects.filter(tournament=tournament, type__in=INVITATIONS)
    invitations.filter(read=False, **({"user": user} if user else {})).update(read=True)
