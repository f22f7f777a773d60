"""Whether a player can hear of their turn while they are away, and what to offer if not."""

from django.http import HttpResponse

from accounts import preferences
from accounts.emails import addresses
from accounts.models import User
from games.engine.payloads import Json
from games.models import LONG_TURNS, Match, Seat
from kariba_site.web.pages import POST, Request, back, page

DECLINED = "declined_notices"  # a key of the user's preferences


def of(user: User) -> Json:
    """Says which note the player needs, if any: see `web/home/_reach.html`."""
    if user.email:
        if user.email_verified:
            return {}
        return {"unconfirmed": True, "mail": addresses.last_verification_mail(user)}
    if user.preferences.get(DECLINED):
        return {}
    if address := addresses.disowned(user):
        return {"disowned": address}
    return {"offer": True} if _waits_for_someone(user) and not _has_a_channel(user) else {}


def _waits_for_someone(user: User) -> bool:
    """Whether they are in a slow match with a person. A bot answers before they have left."""
    slow = Match.objects.filter(LONG_TURNS, status="active", seats__user=user)
    return Seat.objects.filter(match__in=slow, user__isnull=False).exclude(user=user).exists()


def _has_a_channel(user: User) -> bool:
    return user.push_subscriptions.exists() or user.webhooks.filter(active=True).exists()


@page(POST, operation="change_preferences")
def decline(request: Request) -> HttpResponse:
    preferences.change(request.user, {DECLINED: True})
    return back(request)
